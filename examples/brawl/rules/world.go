package rules

import (
	"cmp"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// Stocks is how many lives a fighter starts with.
const Stocks = 3

const (
	countdownFrames = 3 * Rate
	resultFrames    = 2 * Rate
	forfeitFrames   = 10 * Rate // of an empty seat
	jostle          = 3 * fixed.One
)

// Phase is a part of a match.
type Phase uint8

// The phases, in order.
const (
	Countdown Phase = iota
	Fighting
	Result
	Over
)

// World is all of a match's state. A front end reads it between updates, and never writes to it.
type World struct {
	Fighters [MaxPlayers]Fighter
	Phase    Phase
	Pause    int32 // frames left of the Countdown or the Result
	Clock    int32 // frames left to fight
	Age      int32 // frames fought

	seats int `state:"-"` // the match says it, and it never changes
}

// Step runs one frame.
func (w *World) Step(t *tandem.Tick) {
	switch w.Phase {
	case Countdown, Result:
		if w.Pause--; w.Pause <= 0 {
			w.Phase++
		}
	case Fighting:
		w.Age++
		w.Clock--
		w.fight(t)
		if w.Clock <= 0 || w.survivors() < 2 {
			w.Phase, w.Pause = Result, resultFrames
		}
	}
}

// fight moves everyone before it judges any blow, so that blows on one frame trade.
func (w *World) fight(t *tandem.Tick) {
	lifts := w.Lifts()
	stage := Stage(lifts[:])
	var inputs [MaxPlayers]tandem.Input
	copy(inputs[:], t.Inputs)
	for p := range w.Fighters {
		w.Fighters[p].step(t, p, inputs[p], &stage)
	}
	w.separate(&stage)

	var blows [MaxPlayers]blow // by victim
	for p := range w.Fighters {
		w.swing(p, &blows)
		w.flyBolt(t, p, &stage, &blows)
	}
	for p := range w.Fighters {
		w.Fighters[p].suffer(t, p, blows[p])
	}
	for p := range w.Fighters {
		f := &w.Fighters[p]
		switch {
		case f.Stocks > 0 && f.Absent >= forfeitFrames:
			f.knockOut(t, p, f.Stocks, w.Age)
		case f.OnStage() && !arena.Touches(geom.Rect{Min: f.Pos, Max: f.Pos}):
			f.knockOut(t, p, 1, w.Age)
		}
	}
}

// separate eases fighters out of each other, gently enough that one can run through another.
func (w *World) separate(stage *geom.TileMap) {
	for p := range w.Fighters {
		for q := range p {
			if a, b := &w.Fighters[p], &w.Fighters[q]; a.OnStage() && b.OnStage() {
				stage.PushApart(&a.Body, &b.Body, a.FacesRight, jostle)
			}
		}
	}
}

func (w *World) survivors() (count int) {
	for _, f := range w.Fighters {
		if f.Stocks > 0 {
			count++
		}
	}
	return count
}

// Over makes a World a [tandem.Finisher].
func (w *World) Over() bool { return w.Phase >= Over }

// Ranks makes a World a [tandem.Ranker]: by stocks, then by who lost the last one later, then by
// least damage. A seat without a fighter comes last.
func (w *World) Ranks() []int {
	ranks := make([]int, w.seats)
	for p, f := range w.Fighters[:w.seats] {
		for _, rival := range w.Fighters[:w.seats] {
			if cmp.Or(cmp.Compare(rival.Stocks, f.Stocks), cmp.Compare(rival.outAt, f.outAt), cmp.Compare(f.Damage, rival.Damage)) > 0 {
				ranks[p]++
			}
		}
	}
	return ranks
}
