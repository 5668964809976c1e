package main

// #include "border.h"
import "C"

import (
	"unsafe"

	"github.com/tandem/tandem"
)

func unsupported(what string) error { return errorf(C.TANDEM_ERROR_UNSUPPORTED, "only %s", what) }

// request is for a call that asks something of a running match.
func request(of id, ask func(*session) error) result {
	return sessions.call(of, func(s *session) error { return blameArguments(ask(s)) })
}

//export goSessionSubmit
func goSessionSubmit(of id, player C.int32_t, data unsafe.Pointer, length C.size_t) result {
	return withData(&sessions, of, "command", data, length, func(s *session, command []byte) error { return s.Submit(tandem.Player(player), command) })
}

//export goSessionSubmitAt
func goSessionSubmitAt(of id, player C.int32_t, frame C.int64_t, data unsafe.Pointer, length C.size_t) result {
	return withData(&sessions, of, "command", data, length, func(s *session, command []byte) error {
		return s.SubmitAt(tandem.Player(player), tandem.Frame(frame), command)
	})
}

//export goSessionPlay
func goSessionPlay(of id, player C.int32_t, first *C.tandem_bytes, count C.int32_t) result {
	return request(of, func(s *session) error {
		if s.planner == nil {
			return unsupported("a match in turns takes orders")
		}
		theirs, err := borrow("orders", first, count, tandem.MaxWaitingCommands)
		orders := make([][]byte, len(theirs))
		for i := 0; i < len(theirs) && err == nil; i++ {
			orders[i], err = borrowBytes("order", &theirs[i])
		}
		if err != nil {
			return err
		}
		return s.planner.Play(tandem.Player(player), orders...)
	})
}

//export goSessionSend
func goSessionSend(of id, player C.int32_t, data unsafe.Pointer, length C.size_t) result {
	return withData(&sessions, of, "message", data, length, func(s *session, message []byte) error {
		if s.server == nil {
			return unsupported("a server sends messages")
		}
		return s.server.Send(tandem.Player(player), message)
	})
}

//export goSessionPause
func goSessionPause(of id) result { return request(of, (*session).Pause) }

//export goSessionResume
func goSessionResume(of id) result { return request(of, (*session).Resume) }

//export goSessionFinish
func goSessionFinish(of id) result {
	return request(of, func(s *session) error {
		if finisher, ok := s.running.(interface{ Finish() error }); ok {
			return finisher.Finish()
		}
		return unsupported("a peer or a server finishes a match")
	})
}

//export goSessionKick
func goSessionKick(of id, player C.int32_t) result {
	return request(of, func(s *session) error { return s.Kick(tandem.Player(player)) })
}

//export goSessionLeave
func goSessionLeave(of id) result {
	return request(of, func(s *session) error {
		s.Leave()
		return nil
	})
}

//export goSessionSetDelay
func goSessionSetDelay(of id, least, most C.int32_t) result {
	return request(of, func(s *session) error {
		if s.peer == nil {
			return unsupported("a peer changes its delay")
		}
		return s.peer.SetDelay(delayOf(least, most))
	})
}

//export goSessionSave
func goSessionSave(of id, path *C.char) result {
	return request(of, func(s *session) error {
		saver, ok := s.running.(interface{ Snapshot() tandem.Snapshot })
		switch {
		case !ok:
			return unsupported("a peer or a server saves a match")
		case s.game.failure != nil:
			return s.game.failure
		case C.GoString(path) == "":
			return badArgument("the path is empty")
		}
		return save(C.GoString(path), saver.Snapshot())
	})
}
