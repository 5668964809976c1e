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

	err               error    // the final one
	last              *outcome // as of then
	opened            bool     // its handle was given out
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

// halted is why the session must not be updated, or nil.
func (s *session) halted(now time.Time) error {
	switch {
	case s.err != nil:
		return s.err
	case s.game.failure != nil:
		return s.game.failure
	case s.network != nil && s.network.round != nil:
		return s.network.round.Update(now) // the lobby may have lost its room
	}
	return nil
}

// updated takes what an Update has left, also one that the game has cut short.
func (s *session) updated(err error) error {
	s.events, s.effects = s.Events(), s.Effects()
	if s.client != nil {
		s.messages = s.client.Messages()
	}
	for i := range s.events {
		kind := s.events[i].Kind
		s.started, s.finished, s.local = s.started || kind == tandem.Started, s.finished || kind == tandem.Finished, 0
	}
	if err != nil || s.game.failure != nil { // a client catches the game's panics itself
		s.end(cmp.Or(s.game.failure, err))
	}
	return s.err
}

// end tells the others at once, also if it was a callback that failed.
func (s *session) end(cause error) {
	if s.err == nil {
		s.err = cause
		if s.network != nil && s.network.round != nil {
			s.network.round.end(cause)
		}
		_ = s.stop() // close reports it
		s.keepOutcome()
		s.err = cmp.Or(s.game.failure, s.err)
	}
}

// keepOutcome frees the game for another session, or to verify this one.
func (s *session) keepOutcome() {
	defer func() {
		if s.game.failure != nil {
			_ = recover() // the failure is the session's result
		}
	}()
	if s.game.failure == nil {
		s.last = new(s.result())
	}
}

// stop closes the session proper, which asks the game for its last state.
func (s *session) stop() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err = panicError(cause); s.game.failure != nil {
				err = errors.Join(err, s.Close()) // now without the game
			}
		}
	}()
	return s.Close()
}

func (s *session) close() (err error) {
	if s.opened { // else it has sent nothing, and must not tell a lobby that it has given up
		err = s.stop()
	}
	if s.network != nil {
		if s.network.round != nil && s.opened {
			s.network.round.end(tandem.ErrEnded)
		}
		s.network.release()
	}
	err = cmp.Or(err, s.recording.close())
	s.game.free()
	endLoans(&s.event, &s.message, &s.ranks)
	return err
}

// timeOf turns a time on the caller's clock into one on ours, by which packets are stamped.
func (s *session) timeOf(theirs int64) time.Time {
	if s.ours.IsZero() {
		s.theirs, s.ours = theirs, time.Now()
	}
	return s.ours.Add(time.Duration(theirs - s.theirs))
}

// goSessionUpdate does without guard and call. The processor mispredicts each return that follows
// a callback, so their closures would cost as much as the crossing itself.
//
//export goSessionUpdate
func goSessionUpdate(of id, timed C.int32_t, theirs C.int64_t) (code result) {
	s, err := sessions.enter(of)
	if err != nil {
		return report(err)
	}
	returned := false
	defer func() {
		if !returned {
			cause := recover()
			code = guard(func() error { return s.updated(panicError(cause)) })
		}
		s.Unlock()
	}()
	var now time.Time
	if timed != 0 {
		now = s.timeOf(int64(theirs))
	} else {
		now = time.Now()
	}
	if err = s.halted(now); err == nil {
		err = s.updated(s.Update(now))
	} else {
		s.events, s.effects, s.messages = nil, nil, nil
		s.end(err)
	}
	if returned = true; err == nil {
		return C.TANDEM_OK
	}
	return report(err)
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
