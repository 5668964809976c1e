// Package lib has no game, so it gets no finding.
package lib

import (
	"time"

	"example.com/game/deep"
)

var Level int

func SetLevel(n int) { Level = n }

//tandemvet:ignore a counter for the profiler
var Calls int

func Safe() { Calls++ }

func Roll() int { return deep.Roll() }

func Vouched() {
	time.Sleep(1) //tandemvet:ignore it changes no state
}

type Flock[T interface{ Fly() }] struct{ leader T }

func (f Flock[T]) Move() { f.leader.Fly() }
