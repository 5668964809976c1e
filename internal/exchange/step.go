package exchange

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

type stepper struct {
	tick     tandem.Tick
	inputs   []tandem.Input
	commands [][][]byte // by seat
	finisher tandem.Finisher
}

func (s *stepper) init(game tandem.Game, seats int) {
	const usualEffects = 16
	s.inputs, s.commands = make([]tandem.Input, seats), make([][][]byte, seats)
	s.tick.Emitted = make([]tandem.Effect, 0, usualEffects)
	s.finisher, _ = tandem.As[tandem.Finisher](game)
}

// Guesser supplies the inputs that have not arrived.
type Guesser interface {
	Guess(p tandem.Player, f tandem.Frame) (data []byte, present bool)
}

// Outcome is what a frame leaves behind, beside the game's state.
type Outcome struct {
	Stepped, Paused, Over bool
	Effects               []tandem.Effect // valid until the next Step
}

// Step runs frame f on the game as it stands. guesser may be nil if f is complete.
// A paused frame reaches the game only if it carries a command, so none is lost.
func (e *Engine) Step(f tandem.Frame, paused bool, guesser Guesser) Outcome {
	s := &e.stepper
	outcome, commanded := e.gather(f, paused, guesser)
	if e.referee != nil {
		emit := e.emit
		if f < e.confirmed {
			emit = func(tandem.Event) {} // a repair
		}
		if !e.referee.Rule(f, s.inputs, outcome.Paused, emit) {
			return outcome
		}
	} else if outcome.Paused && !commanded {
		return outcome
	}
	outcome.Stepped = true
	s.tick = tandem.Tick{Frame: f, Inputs: s.inputs, Emitted: s.tick.Emitted[:0]}
	e.game.Step(&s.tick)
	outcome.Over, outcome.Effects = outcome.Over || s.finisher != nil && s.finisher.Over(), s.tick.Emitted
	return outcome
}

// gather fills in frame f's inputs, and applies their controls.
// Empty data is always nil, so that not even
// that tells a guess from the real thing.
func (e *Engine) gather(f tandem.Frame, paused bool, guesser Guesser) (outcome Outcome, commanded bool) {
	s := &e.stepper
	outcome.Paused = paused
	for p := range s.inputs {
		in, log := &s.inputs[p], e.seats[p].log
		var data []byte
		in.Present, in.Commands = true, nil
		switch {
		case f >= log.Next():
			data, in.Present = guesser.Guess(tandem.Player(p), f)
		case log.Plain(f):
			data = log.Data(f)
		default:
			data = s.unpack(p, log.At(f), &outcome)
			commanded = commanded || in.Commands != nil
		}
		if in.Data = data; len(data) == 0 {
			in.Data = nil
		}
	}
	return outcome, commanded
}

// unpack takes what is not held input from an entry, and returns what is.
func (s *stepper) unpack(p int, entry inputbuf.Entry, outcome *Outcome) []byte {
	if s.inputs[p].Present = !entry.Absent; entry.Absent {
		return nil
	}
	extra, commands := wire.ReadExtra(entry.Extra), s.commands[p][:0]
	for list := extra.Commands; len(list) > 0; {
		var command []byte
		command, list = wire.NextCommand(list)
		commands = append(commands, command)
	}
	if s.commands[p] = commands; len(commands) > 0 {
		s.inputs[p].Commands = slices.Clip(commands)
	}
	outcome.Paused, outcome.Over = steer(outcome.Paused, extra.Controls), outcome.Over || extra.Controls&wire.Finish != 0
	return entry.Data
}

// Horizon is how many frames may have run, when up to window of them are guessed.
// Nothing is guessed without a seat.
func (e *Engine) Horizon(window int) tandem.Frame {
	if e.err != nil {
		return 0
	}
	if e.self == nil {
		window = 0
	}
	return min(e.complete+tandem.Frame(window), e.limit)
}

// Limit is the number of frames after which this session stops. It can fall below
// the number that have run, when a Finish is confirmed.
func (e *Engine) Limit() tandem.Frame { return e.limit }

// Log returns a seat's entries, and whether its holder has left. It is valid until
// the mode's next Restart.
func (e *Engine) Log(p tandem.Player) (log *inputbuf.History, closed bool) {
	return e.seats[p].log, e.seats[p].closed
}

// Tell passes news of an effect on to the front end.
func (e *Engine) Tell(effect tandem.Effect, f tandem.Frame, status tandem.EffectStatus) {
	e.effects = append(e.effects, tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
}

// RolledBack counts a rollback of so many frames.
func (e *Engine) RolledBack(depth int) {
	s := &e.stats
	s.Rollbacks, s.RolledBackFrames = s.Rollbacks+1, s.RolledBackFrames+int64(depth)
	s.RollbackDepth, s.MaxRollbackDepth = depth, max(s.MaxRollbackDepth, depth)
	e.ledger.deepest = max(e.ledger.deepest, depth)
}
