// Package rules is arena, a top-down shooter, without a screen or a network.
//
// Fighters walk among walls and fire shots that land at once. A shot is judged
// against the fighters as its shooter saw them, and a player is told only of
// those in sight. The match has no end, unless its setup gives it a goal.
//
// The whole game is the struct [World] and its Step; package state saves it.
package rules

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

// What a [tandem.Match] of arena says. Its Setup is empty, or from [FirstTo].
const (
	Name    = "arena"
	Version = "1" // changes with any rule, since old replays would diverge
	Rate    = 60  // frames per second for which the moves are timed
)

const goalFormat = "first to %d"

// FirstTo is the Setup of a match that ends when a fighter has so many kills.
func FirstTo(kills int) string { return fmt.Sprintf(goalFormat, kills) }

// New returns the game at its starting state. [tandem.As] finds its *[World].
func New(match tandem.Match) (tandem.Game, error) {
	if seats := len(match.Seats); seats < 1 || seats > tandem.MaxPlayers {
		return nil, &tandem.LimitError{What: "number of seats", Got: seats, Min: 1, Max: tandem.MaxPlayers}
	}
	var goal int32
	if _, _ = fmt.Sscanf(string(match.Setup), goalFormat, &goal); len(match.Setup) > 0 && (goal < 1 || string(match.Setup) != FirstTo(int(goal))) {
		return nil, fmt.Errorf("arena's setup is empty or like %q, not %.32q", FirstTo(10), match.Setup)
	}
	return state.Game(&World{Fighters: make([]Fighter, len(match.Seats)), rand: rng.New(match.Seed), goal: goal})
}
