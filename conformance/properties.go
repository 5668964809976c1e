package conformance

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/rerun"
	"github.com/tandem/tandem/rng"
)

const unsavedAdvice = "a field, cache or global that Step changes and that is not saved and loaded"

// properties are in the order in which they run. Each adds one way to fail to
// those before it, which is what lets its advice be specific.
var properties = []struct {
	name, advice string
	check        func(*trial)
}{
	{"straight play", "", func(t *trial) { t.play(t.script.inputs(t.cfg.Match)) }},
	{"same inputs, same states", "a range over a map, the clock, global randomness, a goroutine or a mutable global", (*trial).playAgain},
	{"no shared memory", "", (*trial).reuseMemory},
	{"save and load", "", (*trial).roundTrip},
	{"resume in a new game", unsavedAdvice, (*trial).resume},
	{"rollback", unsavedAdvice, (*trial).rollBack},
	{"sync test", unsavedAdvice, (*trial).syncTest},
	{"networked match", "memory that two games share, or " + unsavedAdvice, (*trial).playNetworked},
}

// play makes the straight run.
func (t *trial) play(inputs [][]tandem.Input) {
	t.played = history{}
	game, h := t.newGame(), &t.played
	h.start = t.save(game)
	for f := range inputs {
		h.inputs = inputs[:f+1]
		h.results = append(h.results, t.result(game, t.step(game, tandem.Frame(f), inputs[f])))
		if h.results[f].over {
			break
		}
	}
}

func (t *trial) playAgain() {
	const where = "on a second run"
	game := t.newGame()
	t.sameState(game, t.played.start, t.save(game), where)
	for f := range t.played.frames() {
		t.follow(game, f, where)
	}
}

// reuseMemory overwrites all that the game was lent, as sessions do.
func (t *trial) reuseMemory() {
	const prefix = "kept"
	game := t.newGame()
	for f := range t.played.frames() {
		want := t.played.results[f].state
		t.advice = "a Step that keeps the memory of Inputs, where it must copy"
		for _, in := range t.follow(game, f, "once earlier Inputs are reused").Inputs {
			scribble(in.Data)
			for _, command := range in.Commands {
				scribble(command)
			}
		}
		appended, ok := bytes.CutPrefix(game.AppendState([]byte(prefix)), []byte(prefix))
		if !ok {
			t.fail("AppendState did not keep what was in dst")
		}
		t.advice = "a Step that keeps the memory of Inputs, or an AppendState that changes the game"
		t.sameState(game, want, appended, "once Inputs are reused")

		t.advice = "an AppendState that returns the game's own memory"
		scribble(game.AppendState(nil))
		t.sameState(game, want, t.save(game), "once a saved state is reused")
	}
}

// roundTrip loads every state of the match into a game that has never run.
func (t *trial) roundTrip() {
	game := t.newGame()
	for f := range t.played.frames() + 1 {
		t.advice = "a LoadState that does not restore all that AppendState wrote"
		scribble(t.load(game, f))
		t.advice = "a LoadState that keeps src, where it must copy"
		t.sameState(game, t.played.before(f), t.save(game), "once LoadState's src is reused")
	}
}

// resume hands the match on to a new game every so often, as a rejoin does.
func (t *trial) resume() {
	r := rng.New(t.script.seed)
	// A turn is how long one game plays. A long one finds an unsaved field that takes
	// many frames to matter, and short ones try many points to load from.
	turns := []uint64{tandem.MaxWindow, maxFrames}
	if t.script.thorough {
		turns = append([]uint64{1}, turns...)
	}
	for _, longest := range turns {
		for f := tandem.Frame(r.Uint64N(min(longest, tandem.MaxWindow))); f < t.played.frames(); {
			game, where := t.newGame(), fmt.Sprintf("in a new game that loaded the state before frame %d", f)
			t.load(game, f)
			for end := min(f+1+tandem.Frame(r.Uint64N(longest)), t.played.frames()); f < end; f++ {
				t.follow(game, f, where)
			}
		}
	}
}

// rollBack runs ahead on wrong guesses, by every depth that a window allows, and
// expects them to leave no trace.
func (t *trial) rollBack() {
	const meanGap = 16
	r, game, h := rng.New(t.script.seed), t.newGame(), &t.played
	where, next := "before any rollback", tandem.Frame(0)
	for f := range h.frames() {
		if f == next {
			depth, offset := 1+tandem.Frame(r.Uint64N(tandem.MaxWindow)), tandem.Frame(r.Uint64N(maxFrames))
			ahead := tandem.Frame(0)
			t.guessed = slices.Clip(h.inputs[:f])
			for ; ahead < depth && (ahead == 0 || !over(game)); ahead++ {
				t.guessed = append(t.guessed, h.inputs[(f+ahead+offset)%h.frames()])
				t.step(game, f+ahead, t.guessed[f+ahead])
			}
			t.guessed = nil
			t.load(game, f)
			where = fmt.Sprintf("after a rollback of depth %d to frame %d", ahead, f)
			next += 1 + tandem.Frame(r.Uint64N(2*meanGap))
		}
		t.follow(game, f, where)
	}
}

// syncTest is what [tandem.Options].SyncTest does: a rollback on every frame.
func (t *trial) syncTest() {
	const depth = 2
	game := rerun.Wrap(t.newGame(), depth, func(report *tandem.DesyncReport) {
		t.frame = report.Frame
		t.differIn(report.Differences, "when the frame runs again")
	})
	for f := range t.played.frames() {
		t.step(game, f, t.played.inputs[f])
	}
}
