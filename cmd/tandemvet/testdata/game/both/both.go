// Package both makes its game in both ways, so it must be exact.
package both

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

type World struct{ X int32 }

func (w *World) Step(*tandem.Tick) {
	w.X = int32(float64(w.X) * 1.1) // want `floating point`
}

func ForServer() (tandem.Game, error) { return state.FloatGame(new(World)) }
func ForPeers() (tandem.Game, error)  { return state.Game(new(World)) }
