// Package rules is sound until package app plugs into it.
package rules

import "github.com/tandem/tandem"

var Speed = 1

type Brain interface{ Think() int }

type World struct {
	X     int
	Brain Brain
	Luck  func() int
}

func (w *World) Step(*tandem.Tick) { w.X += Speed + w.Brain.Think() + w.Luck() }
