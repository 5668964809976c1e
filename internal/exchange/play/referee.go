package play

import (
	"time"

	"github.com/tandem/tandem"
)

// Referee is the seam for turns. It stands between the logs and Step, and needs a mode
// that never goes back. It is as deterministic as the game, and touches nothing but its
// own state, so a repair can run frames through it again.
type Referee interface {
	// Vacate comes before Rule on the frame from which a seat's holder is absent.
	Vacate(p tandem.Player, reason tandem.Reason)
	// Rule rewrites a frame's inputs into those that the game is to see, and reports
	// whether it is to see them. It calls emit with the events of the frame.
	Rule(f tandem.Frame, inputs []tandem.Input, paused bool, emit func(tandem.Event)) bool
	// Waiting reports whether the game stands still until someone acts.
	Waiting() bool
	// AppendTurn and LoadTurn save and restore the referee's own state.
	AppendTurn(dst []byte) []byte
	LoadTurn(src []byte) error
}

// Planner is this peer's own share of a turn: its players' orders, and its clock.
type Planner interface {
	// Submit takes a command in the session's place.
	Submit(p tandem.Player, command []byte) error
	// Tend follows each Update's frames, of which so many are still owed, and queues what
	// the turn now needs from this peer.
	Tend(elapsed time.Duration, owed tandem.Frame, paused bool)
	// Overtime is how long ago the turn's time ran out, or 0.
	Overtime() time.Duration
	// Unplayed counts the orders that were accepted for a turn which has not ended.
	Unplayed() int
}

// Queue takes commands for the local seats, with no referee between.
type Queue interface {
	Seats() []tandem.Player
	// Plays returns why this peer can submit nothing for p, or nil.
	Plays(p tandem.Player) error
	Enqueue(p tandem.Player, command []byte) error
	// WaitingOf counts a local seat's commands that have no frame yet.
	WaitingOf(p tandem.Player) (commands, bytes int)
}

// Waiting reports whether a turn waits for orders.
func (r *Runner) Waiting() bool { return r.cfg.Referee != nil && r.cfg.Referee.Waiting() }

func (r *Runner) rule(f tandem.Frame, paused bool) bool {
	emit := r.cfg.Journal.Emit
	if repairing := f < r.cfg.Logs.Confirmed(); repairing {
		emit = func(tandem.Event) {}
	}
	return r.cfg.Referee.Rule(f, r.inputs, paused, emit)
}
