package conformance

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/statediff"
	"github.com/tandem/tandem/internal/limit"
)

// fault is a broken promise of the game.
type fault struct {
	property            int
	frame               tandem.Frame // -1 is the starting state
	what, advice, stack string
	played              history
	guessed             [][]tandem.Input // all frames' inputs, if the fault came on a guess
	formatter           tandem.CommandFormatter
}

func (f *fault) precedes(other *fault) bool {
	return f.property < other.property || f.property == other.property && f.frame < other.frame
}

// history is a straight run, against which all others are compared.
type history struct {
	inputs  [][]tandem.Input // by frame; one more than there are results if Step failed
	start   []byte
	results []result // by frame
}

// result is all that a frame leaves behind.
type result struct {
	state   []byte
	effects []tandem.Effect
	over    bool
}

func (h *history) frames() tandem.Frame { return tandem.Frame(len(h.results)) }

func (h *history) before(f tandem.Frame) []byte {
	if f == 0 {
		return h.start
	}
	return h.results[f-1].state
}

// trial runs the properties on one script. Its methods report a fault by
// panicking, because some are called from deep within a session.
type trial struct {
	cfg    *GameConfig
	script script
	fault  // kept up to date, so that a panic of the game can be placed
}

type faultFound struct{}

// try returns the first fault that s brings out, or nil.
func try(cfg *GameConfig, s script) *fault {
	t := &trial{cfg: cfg, script: s}
	panicked := gamecall.Catch(func() {
		for i, p := range properties {
			t.property, t.advice = i, p.advice
			p.check(t)
		}
	})
	if panicked == nil {
		return nil
	}
	if panicked.Cause != (faultFound{}) {
		t.what, t.advice, t.stack = panicked.Error(), "", gameStack(panicked.Stack)
	}
	return &t.fault
}

// gameStack lists the calls from a panic down to this package's.
func gameStack(stack []uintptr) string {
	frames := runtime.CallersFrames(stack)
	text := "stack:\n"
	for call, more := frames.Next(); more && !strings.Contains(call.Function, "/conformance.(*trial)"); call, more = frames.Next() {
		if !strings.HasPrefix(call.Function, "runtime.") {
			text += fmt.Sprintf("  %s:%d in %s\n", call.File, call.Line, call.Function)
		}
	}
	return text
}

// fail reports a fault that needs no advice.
func (t *trial) fail(format string, args ...any) {
	t.advice = ""
	t.differ(format, args...)
}

// differ reports a fault, with the current advice on its likely cause.
func (t *trial) differ(format string, args ...any) {
	t.what = fmt.Sprintf(format, args...)
	panic(faultFound{})
}

func (t *trial) newGame() tandem.Game {
	t.frame = -1
	game, err := t.cfg.New(t.cfg.Match.Clone())
	if err != nil {
		t.fail("New failed: %v", err)
	}
	if game == nil {
		t.fail("New returned neither a game nor an error")
	}
	t.formatter, _ = tandem.As[tandem.CommandFormatter](game)
	return game
}

// step runs frame f on a copy of inputs, and returns the tick that the game saw.
func (t *trial) step(game tandem.Game, f tandem.Frame, inputs []tandem.Input) *tandem.Tick {
	t.frame = f
	lent := gamecall.CloneInputs(inputs)
	tick := new(gamecall.Tick(f, lent, nil))
	game.Step(tick)
	for p, in := range inputs {
		switch {
		case lent[p].Present != in.Present:
			t.fail("Step changed Inputs[%d].Present", p)
		case !bytes.Equal(lent[p].Data, in.Data):
			t.fail("Step changed Inputs[%d].Data", p)
		case !slices.EqualFunc(lent[p].Commands, in.Commands, bytes.Equal):
			t.fail("Step changed Inputs[%d].Commands", p)
		}
	}
	return tick
}

func (t *trial) result(game tandem.Game, tick *tandem.Tick) result {
	return result{state: t.save(game), effects: slices.Clone(tick.Emitted), over: over(game)}
}

// save copies the state, since the game may wrongly hand out its own memory.
func (t *trial) save(game tandem.Game) []byte {
	state := game.AppendState(nil)
	if err := limit.Within("size of the state", len(state), 0, tandem.MaxState); err != nil {
		t.fail("%v", err)
	}
	return slices.Clone(state)
}

// load puts game in the state before frame f, and returns the memory that it was given.
func (t *trial) load(game tandem.Game, f tandem.Frame) []byte {
	t.frame = f - 1
	want := t.played.before(f)
	src := slices.Clone(want)
	if err := game.LoadState(src); err != nil {
		t.fail("LoadState refused what AppendState wrote: %v", err)
	}
	if !bytes.Equal(src, want) {
		t.fail("LoadState changed src")
	}
	t.sameState(game, want, t.save(game), "right after LoadState")
	return src
}

// follow runs frame f as the straight run did, and expects its result.
func (t *trial) follow(game tandem.Game, f tandem.Frame, where string) *tandem.Tick {
	tick := t.step(game, f, t.played.inputs[f])
	t.sameResult(game, t.result(game, tick), where)
	return tick
}

func (t *trial) sameResult(game tandem.Game, got result, where string) {
	want := t.played.results[t.frame]
	t.sameState(game, want.state, got.state, where)
	if got.over != want.over {
		t.differ("Over() is %t in straight play and %t %s", want.over, got.over, where)
	}
	if !slices.Equal(got.effects, want.effects) {
		t.differ("the effects are %v in straight play and %v %s", want.effects, got.effects, where)
	}
}

func (t *trial) sameState(game tandem.Game, want, got []byte, where string) {
	if !bytes.Equal(want, got) {
		t.differIn(statediff.Compare(game, want, got), where)
	}
}

func (t *trial) differIn(differences []tandem.Difference, where string) {
	if more := len(differences) - 1; more > 0 {
		where += fmt.Sprintf(" (and %d more)", more)
	}
	first := differences[0]
	t.differ("%s is %s in straight play and %s %s", first.Path, first.Local, first.Remote, where)
}

func over(game tandem.Game) bool {
	finisher, ok := tandem.As[tandem.Finisher](game)
	return ok && finisher.Over()
}

// scribble changes every byte, as the memory's owner may once it has it back.
func scribble(memory []byte) {
	for i := range memory {
		memory[i] ^= 0x55
	}
}
