package main

// #include "border.h"
import "C"

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/bindings/internal/handle"
	"github.com/tandem/tandem/bindings/internal/standin"
)

type id = C.uintptr_t

var sessions handle.Table[*session]

type session struct {
	standin.Session
	game
	calls int // that are under way, one inside another's callback
}

// guard keeps a panic on this side.
func guard(call func() standin.Code) (code C.int) {
	defer func() {
		if cause := recover(); cause != nil {
			warn(fmt.Sprint("a fault in Tandem: ", cause))
			code = C.int(standin.GeneralFailure)
		}
	}()
	return C.int(call())
}

// with runs a call on a session. One that a callback closes is freed when the outermost call returns.
func with(of id, call func(*session) standin.Code) C.int {
	return guard(func() standin.Code {
		s, open := sessions.Get(uintptr(of))
		if !open {
			return standin.InvalidSession
		}
		s.calls++
		defer func() {
			if s.calls--; s.calls == 0 && s.closed {
				s.Close()
				C.free(unsafe.Pointer(s.callbacks))
			}
		}()
		return call(s)
	})
}

// start hands out the session that begin makes.
func start(out *id, callbacks *C.GGPOSessionCallbacks, name *C.char, players, inputSize C.int, begin func(standin.Config) (standin.Session, error)) C.int {
	return guard(func() standin.Code {
		if out == nil || callbacks == nil {
			return standin.InvalidRequest
		}
		s := new(session)
		settings, err := standin.ReadSettings(getenv)
		if err == nil {
			text := C.GoString(name)
			s.Session, err = begin(standin.Config{
				Game: &s.game, Name: text[:min(len(text), tandem.MaxName)], Players: int(players), InputSize: int(inputSize), Settings: settings,
				Stateless: callbacks.save_game_state == nil,
			})
		}
		if err != nil {
			if warn(err.Error()); errors.Is(err, errCallbacks) || errors.As(err, new(*tandem.LimitError)) {
				return standin.InvalidRequest
			}
			return standin.GeneralFailure
		}
		s.callbacks = (*C.GGPOSessionCallbacks)(C.CBytes(unsafe.Slice((*byte)(unsafe.Pointer(callbacks)), unsafe.Sizeof(*callbacks))))
		C.border_begin(s.callbacks, name)
		*out = id(sessions.Add(s))
		return standin.OK
	})
}

var errCallbacks = errors.New("the callbacks save_game_state, load_game_state and advance_frame must be set")

func canRollBack(c *C.GGPOSessionCallbacks) bool {
	return c.save_game_state != nil && c.load_game_state != nil && c.advance_frame != nil
}

//export goStartSession
func goStartSession(out *id, callbacks *C.GGPOSessionCallbacks, name *C.char, players, inputSize C.int, port C.ushort) C.int {
	return start(out, callbacks, name, players, inputSize, func(cfg standin.Config) (standin.Session, error) {
		if !canRollBack(callbacks) {
			return nil, errCallbacks
		}
		return standin.Start(cfg, uint16(port))
	})
}

//export goStartSyncTest
func goStartSyncTest(out *id, callbacks *C.GGPOSessionCallbacks, name *C.char, players, inputSize, frames C.int) C.int {
	return start(out, callbacks, name, players, inputSize, func(cfg standin.Config) (standin.Session, error) {
		if !canRollBack(callbacks) {
			return nil, errCallbacks
		}
		return standin.SyncTest(cfg, int(frames))
	})
}

//export goStartSpectating
func goStartSpectating(out *id, callbacks *C.GGPOSessionCallbacks, name *C.char, players, inputSize C.int, port C.ushort, host *C.char, hostPort C.ushort) C.int {
	return start(out, callbacks, name, players, inputSize, func(cfg standin.Config) (standin.Session, error) {
		return standin.Spectate(cfg, uint16(port), C.GoString(host), uint16(hostPort))
	})
}

//export goClose
func goClose(of id) C.int {
	return with(of, func(s *session) standin.Code {
		sessions.Remove(uintptr(of))
		s.closed = true
		return standin.OK
	})
}

//export goAddPlayer
func goAddPlayer(of id, kind, number C.int, host *C.char, port C.ushort, out *C.int) C.int {
	return with(of, func(s *session) standin.Code {
		player, code := s.AddPlayer(standin.Player{Type: standin.PlayerType(kind), Number: int(number), Host: C.GoString(host), Port: uint16(port)})
		if code == standin.OK && out != nil {
			*out = C.int(player)
		}
		return code
	})
}

//export goSetFrameDelay
func goSetFrameDelay(of id, player, frames C.int) C.int {
	return with(of, func(s *session) standin.Code { return s.SetFrameDelay(standin.Handle(player), int(frames)) })
}

//export goSetTimeout
func goSetTimeout(of id, ms C.int) C.int {
	return with(of, func(s *session) standin.Code { return s.SetDisconnectTimeout(time.Duration(ms) * time.Millisecond) })
}

//export goSetNotifyStart
func goSetNotifyStart(of id, ms C.int) C.int {
	return with(of, func(s *session) standin.Code { return s.SetDisconnectNotifyStart(time.Duration(ms) * time.Millisecond) })
}

//export goIdle
func goIdle(of id, timeout C.int) C.int {
	return with(of, func(s *session) standin.Code {
		code := s.Idle()
		if timeout > 0 && s.calls == 1 { // games spin on this call
			time.Sleep(time.Millisecond)
		}
		return code
	})
}

//export goAddLocalInput
func goAddLocalInput(of id, player C.int, values unsafe.Pointer, size C.int) C.int {
	return with(of, func(s *session) standin.Code {
		if values == nil || size < 0 {
			return standin.InvalidRequest
		}
		return s.AddLocalInput(standin.Handle(player), unsafe.Slice((*byte)(values), size))
	})
}

//export goSynchronize
func goSynchronize(of id, values unsafe.Pointer, size C.int, out *C.int) C.int {
	return with(of, func(s *session) standin.Code {
		if values == nil || size < 0 {
			return standin.InvalidRequest
		}
		disconnected, code := s.Synchronize(unsafe.Slice((*byte)(values), size))
		if code == standin.OK && out != nil {
			*out = C.int(disconnected)
		}
		return code
	})
}

//export goAdvance
func goAdvance(of id) C.int {
	return with(of, func(s *session) standin.Code { return s.Session.Advance() })
}

//export goDisconnect
func goDisconnect(of id, player C.int) C.int {
	return with(of, func(s *session) standin.Code { return s.Disconnect(standin.Handle(player)) })
}

//export goStats
func goStats(of id, player C.int, out *C.GGPONetworkStats) C.int {
	return with(of, func(s *session) standin.Code {
		if out == nil {
			return standin.InvalidRequest
		}
		stats, code := s.Stats(standin.Handle(player))
		network, times := &out.network, &out.timesync
		network.send_queue_len, network.recv_queue_len = C.int(stats.SendQueue), C.int(stats.ReceiveQueue)
		network.ping, network.kbps_sent = C.int(stats.Ping), C.int(stats.KilobitsSent)
		times.local_frames_behind, times.remote_frames_behind = C.int(stats.LocalFramesBehind), C.int(stats.RemoteFramesBehind)
		return code
	})
}

//export goDesync
func goDesync(of id, out *C.int) C.int {
	return with(of, func(s *session) standin.Code {
		if out == nil {
			return standin.InvalidRequest
		}
		*out = C.int(s.Desync())
		return standin.OK
	})
}
