// Package floaty has a game that only FloatGame makes.
package floaty

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

type World struct{ X float64 }

func (w *World) Step(*tandem.Tick) {
	w.X += 0.1
	w.X += float64(time.Now().Unix()) // want `depends on the clock`
}

func New() (tandem.Game, error) { return state.FloatGame(&World{}) }
