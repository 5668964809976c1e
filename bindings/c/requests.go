package main

// #include "border.h"
import "C"

import (
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
)

func unsupported(what string) error { return errorf(C.TANDEM_ERROR_UNSUPPORTED, "only %s", what) }

// request is for a call that asks something of a running match.
func request(of id, ask func(*session) error) result {
	return sessions.call(of, func(s *session) error { return s.refusal(ask) })
}

func requestWithData(of id, what string, first unsafe.Pointer, length C.size_t, ask func(*session, []byte) error) result {
	return withData(&sessions, of, what, first, length, func(s *session, data []byte) error {
		return s.refusal(func(s *session) error { return ask(s, data) })
	})
}

// refusal makes an error of a request that comes too late or too early. TANDEM_ENDED would be good news.
func (s *session) refusal(ask func(*session) error) error {
	err := s.err
	if err == nil {
		err = ask(s)
	}
	code := resultOf(err)
	if s.err != nil || code == C.TANDEM_ENDED || code == C.TANDEM_ERROR_OTHER && s.phase() == authority.Connecting && len(s.Players()) == 0 {
		return codedError{C.TANDEM_ERROR_NOT_NOW, err}
	}
	return blameArguments(err)
}

//export goSessionSubmit
func goSessionSubmit(of id, player C.int32_t, data unsafe.Pointer, length C.size_t) result {
	return requestWithData(of, "command", data, length, func(s *session, command []byte) error { return s.Submit(tandem.Player(player), command) })
}

//export goSessionSubmitAt
func goSessionSubmitAt(of id, player C.int32_t, frame C.int64_t, data unsafe.Pointer, length C.size_t) result {
	return requestWithData(of, "command", data, length, func(s *session, command []byte) error {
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
	return requestWithData(of, "message", data, length, func(s *session, message []byte) error {
		if s.server == nil {
			return unsupported("a server sends messages")
		}
		return blame(C.TANDEM_ERROR_NOT_NOW, s.server.Send(tandem.Player(player), message)) // the seat has no client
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
	return sessions.call(of, func(s *session) error {
		if s.err == nil {
			s.Leave()
		}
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
	return sessions.call(of, func(s *session) error {
		saver, ok := s.running.(interface{ Snapshot() tandem.Snapshot })
		switch {
		case !ok:
			return unsupported("a peer or a server saves a match")
		case s.game.failure != nil:
			return s.game.failure
		case C.GoString(path) == "":
			return badArgument("the path is empty")
		}
		if s.last != nil && s.server != nil { // the game may be another's by now
			return blameArguments(save(C.GoString(path), s.last.final))
		}
		return blameArguments(save(C.GoString(path), saver.Snapshot()))
	})
}
