// Package rules is duel, a two-player fighter, without a screen or a network.
//
// Blocks stop strikes, throws break blocks, and strikes beat throws by reach and
// speed. Whoever wins two rounds wins the match. Critical hits and falling
// hearts are random.
//
// The whole game is the struct [World] and its Step; package state saves it.
// Nothing here knows of rollback, so it runs under any mode and in any host.
package rules

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

// What a [tandem.Match] of duel says.
const (
	Name = "duel"
	// LatestVersion is for new matches. It changes with any rule, since old replays would diverge.
	LatestVersion = "2"
	// Version is the first release's, and stays for its replays. In it, a winner who
	// leaves while the last round's result is shown forfeits the match.
	Version = "1"
	Rate    = 60 // frames per second for which the moves are timed
	Players = 2
	// Endless, as the Setup, makes round follow round until the session is finished
	// from outside.
	Endless = "endless"
	// Ranked, as the Setup, ends the match with its last blow, so that a winner who leaves
	// at once has not left early. The only other Setup is the empty one.
	Ranked = "ranked"
)

// Versions lists every version whose rules [New] has, the oldest first.
func Versions() []string { return []string{Version, LatestVersion} }

// New returns the game at its starting state, under the rules of the match's
// version. [tandem.As] finds its *[World].
func New(match tandem.Match) (tandem.Game, error) {
	if len(match.Seats) != Players {
		return nil, fmt.Errorf("duel needs %d seats, and the match has %d", Players, len(match.Seats))
	}
	endless, ranked := string(match.Setup) == Endless, string(match.Setup) == Ranked
	if !endless && !ranked && len(match.Setup) > 0 {
		return nil, fmt.Errorf("duel's setup is empty, %q or %q, not %.32q", Endless, Ranked, match.Setup)
	}
	world := &World{Endless: endless, rand: rng.New(match.Seed), endsAtOnce: ranked, winnerMustStay: match.Version == Version}
	world.startRound()
	return state.Game(world)
}
