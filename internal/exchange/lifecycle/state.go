// Package lifecycle says what a session is, and how far it has come.
package lifecycle

import (
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Role is what a session does in the match.
type Role uint8

const (
	Player    Role = iota // has seats and a game
	Joiner                // follows a host until it is given seats
	Spectator             // follows a host
	Relay                 // has neither seats nor a game
)

// Follows reports whether the role takes every input from one host.
func (r Role) Follows() bool { return r == Joiner || r == Spectator }

// Phase is a session's stage, in the order in which they come.
type Phase uint8

const (
	Connecting Phase = iota // waiting for hellos, or for a host's stream
	Priming                 // waiting for every seat's first input
	Running
	Parting // saying goodbye
	Ended
)

// NoLimit is the Limit of a session whose last frame is not known yet.
const NoLimit = tandem.Frame(wire.MaxFrame)

// partingTime is how long goodbyes are repeated.
const partingTime = 250 * time.Millisecond

// MaxTransferWait is the most by which a transfer that advances puts off a deadline, so
// that a peer which trickles cannot hold a session for ever.
const MaxTransferWait = 10 * time.Minute

// ErrNoSeat is a follower's answer to what only a player may do.
var ErrNoSeat = errors.New("this peer has no seat")

// State is a session's role, phase and way out. The only change of role is from
// Joiner to Player, the limit only falls, and the first error is the last.
type State struct {
	role      Role
	phase     Phase
	err       error
	limit     tandem.Frame
	dropAfter time.Duration

	leaving  bool
	finished bool
	atLimit  bool
	deadline time.Duration // of the present step of leaving
	leftAt   time.Duration
	unsent   int
}

// New returns a session that is connecting. dropAfter scales its patience when it leaves.
func New(role Role, dropAfter time.Duration) *State {
	return &State{role: role, limit: NoLimit, dropAfter: dropAfter}
}

// Role is the present one.
func (s *State) Role() Role { return s.role }

// Seat makes a Joiner a Player.
func (s *State) Seat() {
	if s.role == Joiner {
		s.role = Player
	}
}

// Phase is the present one.
func (s *State) Phase() Phase { return s.phase }

// Prime notes that every link has been greeted.
func (s *State) Prime() { s.phase = Priming }

// Run notes that frames may run.
func (s *State) Run() { s.phase = Running }

// Limit is the number of frames after which the session stops.
func (s *State) Limit() tandem.Frame { return s.limit }

// StopAt lowers the limit.
func (s *State) StopAt(limit tandem.Frame) { s.limit = min(s.limit, limit) }

// Leave begins an orderly exit, unless one has begun.
func (s *State) Leave(now time.Duration) {
	if !s.leaving {
		s.leaving, s.leftAt, s.deadline = true, now, now+3*s.dropAfter
	}
}

// Leaving reports whether an exit has begun, by Leave or by Finish.
func (s *State) Leaving() bool { return s.leaving }

// LeftAt is when it began.
func (s *State) LeftAt() time.Duration { return s.leftAt }

// Finish is Leave when the whole match ends, after so many frames.
func (s *State) Finish(now time.Duration, frames tandem.Frame) {
	s.finished = true
	s.StopAt(frames)
	s.Leave(now)
}

// Finished reports whether the whole match is over.
func (s *State) Finished() bool { return s.finished }

// GiveUpCommands notes how many commands could not get out before the exit.
func (s *State) GiveUpCommands(count int) { s.unsent = count }

// ReachLimit notes that every frame before the limit is confirmed.
func (s *State) ReachLimit(now time.Duration) { s.atLimit, s.deadline = true, now+2*s.dropAfter }

// AtLimit reports whether ReachLimit was called.
func (s *State) AtLimit() bool { return s.atLimit }

// BeginParting begins the goodbyes.
func (s *State) BeginParting(now time.Duration) { s.phase, s.deadline = Parting, now+partingTime }

// Overdue reports whether the present step of leaving has taken too long.
func (s *State) Overdue(now time.Duration) bool { return now >= s.deadline }

// Stuck is Overdue, unless a transfer advanced a short while ago.
func (s *State) Stuck(now, advancedAt time.Duration) bool {
	return s.Overdue(now) && (now >= advancedAt+2*s.dropAfter || now >= s.deadline+MaxTransferWait)
}

// Depart completes an orderly exit, with [tandem.ErrEnded].
func (s *State) Depart() {
	if s.unsent > 0 {
		s.Fail(fmt.Errorf("%w, with %d commands that did not get through", tandem.ErrEnded, s.unsent))
	}
	s.Fail(tandem.ErrEnded)
}

// Fail ends the session when this Update is done.
func (s *State) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err is why the session ends, or nil.
func (s *State) Err() error { return s.err }

// End notes that the session has shut down.
func (s *State) End() { s.phase = Ended }

// MayPlay returns why the session can put nothing more into the match, or nil.
func (s *State) MayPlay() error {
	switch {
	case s.err != nil:
		return s.err
	case s.leaving:
		return tandem.ErrEnded
	case s.role != Player:
		return ErrNoSeat
	}
	return nil
}
