// Package rerun is the sync test: it makes a game go back and run its last frames
// again after every Step, and reports the first result that differs.
package rerun

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/statediff"
)

// Game wraps the game under test.
type Game struct {
	tandem.Game
	depth  int
	report func(*tandem.DesyncReport) // nil once called
	frames []frame                    // the last depth, oldest first
}

type frame struct {
	tick          tandem.Tick
	before, after []byte
}

// Wrap returns game with a rollback of up to depth frames after each Step. report
// is called at most once, and the test then stops.
func Wrap(game tandem.Game, depth int, report func(*tandem.DesyncReport)) *Game {
	return &Game{Game: game, depth: depth, report: report}
}

// Unwrap implements [tandem.Wrapper].
func (g *Game) Unwrap() tandem.Stepper { return g.Game }

// LoadState implements [tandem.Game].
func (g *Game) LoadState(src []byte) error {
	g.frames = nil
	return g.Game.LoadState(src)
}

// Step implements [tandem.Game].
func (g *Game) Step(t *tandem.Tick) {
	if g.report == nil {
		g.Game.Step(t)
		return
	}
	// Cloned, in case the game hands out or holds on to the memory.
	latest := frame{tick: clone(t), before: slices.Clone(g.AppendState(nil))}
	g.Game.Step(t)
	latest.after = slices.Clone(g.AppendState(nil))
	g.frames = append(g.frames[max(len(g.frames)+1-g.depth, 0):], latest)

	if f, differences := g.runAgain(); differences != nil {
		g.report(&tandem.DesyncReport{Frame: f, Compared: f, Peer: tandem.NoPeer, Odd: tandem.NoPeer, Differences: differences})
		g.report = nil
		_ = g.LoadState(latest.after) // the match goes on from the first run, as far as the game allows
	}
}

func (g *Game) runAgain() (tandem.Frame, []tandem.Difference) {
	oldest := &g.frames[0]
	src := slices.Clone(oldest.before)
	if err := g.Game.LoadState(src); err != nil {
		return oldest.tick.Frame, []tandem.Difference{{Path: "its own state", Local: "written", Remote: fmt.Sprintf("refused (%q)", err)}}
	}
	for i := range src {
		src[i] ^= 0x55 // a session reuses src, so a game that kept it must fail here
	}
	if differences := g.compare(oldest.before); differences != nil {
		return oldest.tick.Frame, differences
	}
	for i := range g.frames {
		f := &g.frames[i]
		tick := clone(&f.tick)
		g.Game.Step(&tick)
		if differences := g.compare(f.after); differences != nil {
			return f.tick.Frame, differences
		}
	}
	return 0, nil
}

func (g *Game) compare(first []byte) []tandem.Difference {
	if second := g.AppendState(nil); !bytes.Equal(first, second) {
		return statediff.Compare(g.Game, first, second)
	}
	return nil
}

func clone(t *tandem.Tick) tandem.Tick {
	return gamecall.Tick(t.Frame, gamecall.CloneInputs(t.Inputs), nil)
}
