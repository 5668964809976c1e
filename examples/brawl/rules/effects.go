package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// The Kinds of brawl's [tandem.Effect]s. An effect's ID is the player to whom it happens, and
// its Args are X and Y, in whole pixels, and the damage.
const (
	Jumped int32 = iota + 1
	Hit
	Fizzled // the player's bolt
	KnockedOut
)

func emit(t *tandem.Tick, kind int32, player int, at fixed.Vec2, damage uint16) {
	t.Emit(tandem.Effect{Kind: kind, ID: int32(player), Args: [3]int32{int32(at.X.Int()), int32(at.Y.Int()), int32(damage)}})
}
