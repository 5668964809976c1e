// Package play turns log entries into calls of the game's Step, and makes frames
// final: hashed and recorded.
package play

import (
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// Config is a Runner's settings, and the parts that it builds on.
type Config struct {
	Game    tandem.Game
	Referee Referee // nil unless the players take turns
	// Header gives the Match and HashEvery, whether or not there is a recording.
	Header replayfile.Header
	Record io.Writer

	Life     *lifecycle.State
	Logs     *seatlog.Set
	Chain    *desync.Chain
	Journal  *journal.Journal
	Recorder *record.Recorder
}

// Runner shows Step only what is the same on every peer. Each confirmed frame's
// events, inputs and hash reach the recording once, in that order.
type Runner struct {
	cfg      Config
	states   States
	finisher tandem.Finisher

	tick     tandem.Tick
	inputs   []tandem.Input
	commands [][][]byte // by seat
	// No frame from this one on has run with an Extra.
	commandsUntil tandem.Frame
	present       [tandem.MaxPlayers]tandem.PeerID
}

// States is the mode, as far as a Runner needs it: the game itself may be frames ahead.
type States interface {
	// ConfirmedState is the state after the confirmed frames, valid until the next frame runs.
	ConfirmedState() []byte
	// Restart says that the game has been put into its confirmed state.
	Restart()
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

// New returns a runner. Call UseStates before any frame is confirmed.
func New(cfg Config) *Runner {
	seats := len(cfg.Header.Match.Seats)
	r := &Runner{cfg: cfg, inputs: make([]tandem.Input, seats), commands: make([][][]byte, seats)}
	r.tick = gamecall.Tick(0, r.inputs, nil)
	r.finisher, _ = tandem.As[tandem.Finisher](cfg.Game)
	return r
}

// UseStates says where the confirmed state is kept.
func (r *Runner) UseStates(states States) { r.states = states }

// Step runs frame f on the game as it stands. guesser may be nil if f is complete.
// A paused frame reaches the game only if it carries a command, so none is lost.
func (r *Runner) Step(f tandem.Frame, paused bool, guesser Guesser) (outcome Outcome) {
	outcome.Paused = paused
	commanded := r.gather(f, guesser, &outcome)
	if r.cfg.Referee != nil {
		outcome.Stepped = r.rule(f, outcome.Paused)
	} else {
		outcome.Stepped = !outcome.Paused || commanded
	}
	if outcome.Stepped {
		r.tick.Frame, r.tick.Inputs, r.tick.Emitted = f, r.inputs, r.tick.Emitted[:0]
		r.cfg.Game.Step(&r.tick)
		outcome.Over, outcome.Effects = outcome.Over || r.finisher != nil && r.finisher.Over(), r.tick.Emitted
	}
	return outcome
}

// gather fills in frame f's inputs, and applies their controls to outcome.
func (r *Runner) gather(f tandem.Frame, guesser Guesser, outcome *Outcome) (commanded bool) {
	for i := range r.inputs {
		p, present := tandem.Player(i), true
		var data []byte
		log := r.cfg.Logs.Log(p)
		if f >= log.Next() {
			log = r.cfg.Logs.Written(p).History() // the best guess at our own entry is our offer
		}
		switch {
		case f >= log.Next():
			data, present = guesser.Guess(p, f)
		case log.Plain(f):
			data = log.Data(f)
		default:
			commanded = r.unpack(p, f, log.At(f), outcome) || commanded
			continue
		}
		gamecall.SetHeld(&r.inputs[i], present, data)
	}
	return commanded
}

// unpack is gather for an entry that has more than held input, or none.
func (r *Runner) unpack(p tandem.Player, f tandem.Frame, entry inputbuf.Entry, outcome *Outcome) (commanded bool) {
	if entry.Absent {
		if r.cfg.Referee != nil && len(entry.Extra) > 0 {
			r.cfg.Referee.Vacate(p, tandem.Reason(entry.Extra[0]))
		}
		r.inputs[p] = gamecall.Input(false, nil, nil)
		return false
	}
	extra := wire.ReadExtra(entry.Extra)
	commands := wire.CommandsOn(r.commands[p][:0], extra.Commands, f)
	r.commandsUntil = max(r.commandsUntil, f+1)
	r.commands[p] = commands
	outcome.Paused = seatlog.PausedAfter(outcome.Paused, extra.Controls)
	outcome.Over = outcome.Over || extra.Controls&wire.Finish != 0
	r.inputs[p] = gamecall.Input(true, entry.Data, commands)
	return len(commands) > 0
}
