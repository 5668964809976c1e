// Package rules is arena, a top-down shooter, without a screen or a network.
//
// Fighters walk among walls and fire shots that land at once. A shot is judged
// against the fighters as its shooter saw them, and a player is told only of
// those in sight. The match has no end.
//
// The whole game is the struct [World] and its Step; package state saves it.
package rules

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

// What a [tandem.Match] of arena says. Its Setup is empty.
const (
	Name    = "arena"
	Version = "1" // changes with any rule, since old replays would diverge
	Rate    = 60  // frames per second for which the moves are timed
)

// New returns the game at its starting state. [tandem.As] finds its *[World].
func New(match tandem.Match) (tandem.Game, error) {
	if seats := len(match.Seats); seats < 1 || seats > tandem.MaxPlayers {
		return nil, &tandem.LimitError{What: "number of seats", Got: seats, Min: 1, Max: tandem.MaxPlayers}
	}
	if len(match.Setup) > 0 {
		return nil, fmt.Errorf("arena's setup is empty, not %.32q", match.Setup)
	}
	return state.Game(&World{Fighters: make([]Fighter, len(match.Seats)), rand: rng.New(match.Seed)})
}
