package play

import "github.com/tandem/tandem"

// Referee is the seam for turns. It stands between the logs and Step, is as
// deterministic as the game, and needs a mode that never goes back.
type Referee interface {
	// Rule rewrites a frame's inputs into those that the game is to see, and reports
	// whether it is to see them. It calls emit with the events of the frame.
	Rule(f tandem.Frame, inputs []tandem.Input, paused bool, emit func(tandem.Event)) bool
	// Waiting reports whether the game stands still until someone acts.
	Waiting() bool
	// Submit takes a command in the session's place.
	Submit(p tandem.Player, command []byte) error
	// AppendTurn and LoadTurn save and restore the referee's own state.
	AppendTurn(dst []byte) []byte
	LoadTurn(src []byte) error
}

// Queue takes commands for the local seats, with no referee between.
type Queue interface {
	// Plays returns why this peer can submit nothing for p, or nil.
	Plays(p tandem.Player) error
	Enqueue(p tandem.Player, command []byte) error
	// Waiting counts the commands that have no frame yet.
	Waiting() (commands, bytes int)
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
