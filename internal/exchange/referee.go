package exchange

import (
	"strings"
	"time"

	"github.com/tandem/tandem"
)

// Referee is a game's wrapper that stands between the logs and Step, to take turns.
// It is as deterministic as the game, and needs a mode that never goes back.
type Referee interface {
	// Rules starts with "turn", and says all else on which peers must agree.
	Rules() string
	// Rule rewrites a frame's inputs into those that the game is to see, and reports
	// whether it is to see them. It calls emit with the events of the frame.
	Rule(f tandem.Frame, inputs []tandem.Input, paused bool, emit func(tandem.Event)) bool
	// Waiting reports whether the game stands still until someone acts.
	Waiting() bool
	// Submit takes a command in the session's place.
	Submit(p tandem.Player, command []byte) error
	// AppendRuling and LoadRuling save and restore the referee's own state.
	AppendRuling(dst []byte) []byte
	LoadRuling(src []byte) error
}

const (
	turnMode = "turn"
	// While everyone thinks, packets are this far apart, and frames run in bursts.
	restPeriod = 250 * time.Millisecond
	restAfter  = 500 * time.Millisecond
	restHaste  = 2000
)

func takesTurns(mode string) bool { return strings.HasPrefix(mode, turnMode) }

func (e *Engine) waiting() bool { return e.referee != nil && e.referee.Waiting() }

// resting reports whether nothing is going on that anyone waits for.
func (e *Engine) resting() bool {
	if !e.waiting() && (!e.relaying() || !takesTurns(e.terms.Mode)) {
		return false
	}
	if e.phase != running || e.drops.unsettled || e.exit.begun || e.cfg.Role == tandem.Joining && e.self == nil {
		return false
	}
	return e.busyUntil+e.frames(restAfter) <= e.Frame() && !e.outbox.streams
}

// quietest is the longest time between a healthy peer's packets.
func (e *Engine) quietest() time.Duration {
	if e.referee == nil && !e.relaying() || !takesTurns(e.terms.Mode) {
		return e.outbox.period
	}
	return max(min(restPeriod, e.cfg.InterruptAfter/4, e.cfg.DropAfter/4), e.outbox.period)
}
