package main

// #include "border.h"
import "C"

import (
	"cmp"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/rollback"
)

var sessions = kind[*session]{name: "session"}

// running is what a peer, a server and a client have in common.
type running interface {
	Update(now time.Time) error
	Close() error
	Frame() tandem.Frame
	Confirmed() tandem.Frame
	Fraction() float64
	Players() []tandem.Player
	Events() []tandem.Event
	Effects() []tandem.EffectEvent
	Submit(p tandem.Player, command []byte) error
	SubmitAt(p tandem.Player, f tandem.Frame, command []byte) error
	Pause() error
	Resume() error
	Kick(p tandem.Player) error
	Leave()
}

// planner is a session that can play in turns.
type planner interface {
	Play(p tandem.Player, orders ...[]byte) error
	ToMove(p tandem.Player) bool
	TimeLeft() (time.Duration, bool)
}

// session is a tandem_session.
type session struct {
	turnstile
	running
	// It is one of these three.
	peer    *rollback.Session
	server  *authority.Server
	client  *authority.Client
	planner planner // or nil

	game      *game
	network   *network         // nil offline
	carrier   tandem.Transport // likewise
	recording recording

	err               error // the final one
	started, finished bool
	local             uint64 // a peer's players
	// A time on the caller's clock, and the same on ours.
	theirs int64
	ours   time.Time

	news
	messages       [][]byte
	message, ranks loan
}

// news is what the last update or step has left to be read.
type news struct {
	events  []tandem.Event
	effects []tandem.EffectEvent
	event   loan
}

func (s *session) update(now time.Time) error {
	if s.events, s.effects, s.messages = nil, nil, nil; s.err != nil {
		return s.err
	}
	err := s.advance(now)
	s.events, s.effects = s.Events(), s.Effects()
	if s.client != nil {
		s.messages = s.client.Messages()
	}
	for i := range s.events {
		kind := s.events[i].Kind
		s.started, s.finished, s.local = s.started || kind == tandem.Started, s.finished || kind == tandem.Finished, 0
	}
	if err != nil {
		s.end(err)
	}
	return s.err
}

func (s *session) advance(now time.Time) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
		err = cmp.Or(s.game.failure, err) // a client catches the game's panics itself
	}()
	if s.game.failure != nil {
		return nil
	}
	if s.network != nil && s.network.round != nil && s.network.round.over() {
		return s.network.round.Update(now)
	}
	return s.Update(now)
}

// end tells the others at once, also if it was a callback that failed.
func (s *session) end(cause error) {
	if s.err == nil {
		s.err = cause
		if s.network != nil && s.network.round != nil {
			s.network.round.end(cause)
		}
		_ = s.stop() // close reports it
	}
}

// stop closes the session proper, which asks the game for its last state.
func (s *session) stop() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err = panicError(cause); s.game.failure != nil {
				err = errors.Join(err, s.running.Close()) // now without the game
			}
		}
	}()
	return s.running.Close()
}

func (s *session) close() (err error) {
	if s.running != nil {
		err = s.stop()
	}
	if s.network != nil {
		if s.network.round != nil && s.running != nil {
			s.network.round.end(tandem.ErrEnded)
		}
		s.network.release()
	}
	err = cmp.Or(err, s.recording.close(!s.game.unsaved))
	s.game.free()
	endLoans(&s.event, &s.message, &s.ranks)
	return err
}

//export goSessionUpdate
func goSessionUpdate(of id) result {
	return sessions.call(of, func(s *session) error { return s.update(time.Now()) })
}

//export goSessionUpdateAt
func goSessionUpdateAt(of id, now C.int64_t) result {
	return sessions.call(of, func(s *session) error {
		if s.ours.IsZero() { // packets are stamped by our clock
			s.theirs, s.ours = int64(now), time.Now()
		}
		return s.update(s.ours.Add(time.Duration(int64(now) - s.theirs)))
	})
}

//export goSessionClose
func goSessionClose(of id) result { return sessions.close(of) }

func (n *news) fillEvent(out *C.tandem_event) error {
	return fill("event", out, func() (C.tandem_event, error) {
		e, err := next(&n.events)
		if err != nil {
			return C.tandem_event{}, err
		}
		return C.tandem_event{
			kind: C.int32_t(e.Kind), frame: C.int64_t(e.Frame), peer: C.int32_t(e.Peer), player: C.int32_t(e.Player),
			reason: C.int32_t(e.Reason), error: resultOf(e.Err), text: n.event.renew().text(oneLine(e.String())),
		}, nil
	})
}

func (n *news) fillEffect(out *C.tandem_effect_event) error {
	return fill("effect", out, func() (C.tandem_effect_event, error) {
		e, err := next(&n.effects)
		return C.tandem_effect_event{status: C.int32_t(e.Status), frame: C.int64_t(e.Frame), effect: C.tandem_effect{
			kind: C.int32_t(e.Kind), id: C.int32_t(e.ID), args: [3]C.int32_t{C.int32_t(e.Args[0]), C.int32_t(e.Args[1]), C.int32_t(e.Args[2])},
		}}, err
	})
}

//export goSessionNextEvent
func goSessionNextEvent(of id, out *C.tandem_event) result {
	return sessions.call(of, func(s *session) error { return s.fillEvent(out) })
}

//export goSessionNextEffect
func goSessionNextEffect(of id, out *C.tandem_effect_event) result {
	return sessions.call(of, func(s *session) error { return s.fillEffect(out) })
}

//export goSessionNextMessage
func goSessionNextMessage(of id, out *C.tandem_bytes) result {
	return sessions.call(of, func(s *session) error {
		return put("message", out, func() (C.tandem_bytes, error) {
			message, err := next(&s.messages)
			return s.message.renew().bytes(message), err
		})
	})
}
