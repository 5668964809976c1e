// Package rules is brawl, a platform fighter for two to four, without a screen or a network.
//
// Blows add damage, and the more a fighter has, the further the next one throws it. Whoever
// flies out of the picture loses a stock. The last with a stock wins, or the best when time is up.
//
// Lengths are pixels. X is 0 in the middle, so that a mirror only changes its sign, and Y grows downward.
package rules

import (
	"fmt"
	"strconv"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/state"
)

// What a [tandem.Match] of brawl says.
const (
	Name       = "brawl"
	Version    = "1" // changes with any rule, since old replays would diverge
	Rate       = 60
	MinPlayers = 2
	MaxPlayers = 4
	MaxSeconds = 600
)

// Setup is that of a match with so many seconds on its clock.
func Setup(seconds int) []byte { return []byte(strconv.Itoa(seconds)) }

// New returns the game at its starting state. [tandem.As] finds its *[World].
// A seat that starts empty has no fighter, and whoever takes it later only watches.
func New(match tandem.Match) (tandem.Game, error) {
	if match.Game != Name || match.Version != Version {
		return nil, fmt.Errorf("this is %s version %s, and the match is of %.32q version %.32q", Name, Version, match.Game, match.Version)
	}
	seconds, err := strconv.Atoi(string(match.Setup))
	if err != nil || seconds < 1 || seconds > MaxSeconds {
		return nil, fmt.Errorf("brawl's setup is 1 to %d seconds, not %.32q", MaxSeconds, match.Setup)
	}
	var taken []int
	for p, peer := range match.Seats {
		if peer != tandem.NoPeer {
			taken = append(taken, p)
		}
	}
	if len(taken) < MinPlayers || len(match.Seats) > MaxPlayers {
		return nil, fmt.Errorf("brawl is for %d to %d, and the match has %d players in %d seats", MinPlayers, MaxPlayers, len(taken), len(match.Seats))
	}
	world := &World{Pause: countdownFrames, Clock: int32(seconds) * Rate, seats: len(match.Seats)}
	for i, p := range taken {
		home := fixed.FromInt((2*i + 1 - len(taken)) * 240 / len(taken))
		world.Fighters[p] = Fighter{Plays: true, Stocks: Stocks, home: home}
		world.Fighters[p].enter()
	}
	return state.Game(world)
}
