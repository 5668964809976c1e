// Package marked has a world of which another package makes the game.
package marked

import "github.com/tandem/tandem"

type World struct{ X float64 }

func (w *World) Step(*tandem.Tick) { w.X += 0.1 }
func (*World) Inexact()            {}
