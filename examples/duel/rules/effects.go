package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// The Kinds of duel's [tandem.Effect]s. An effect's ID is the player to whom it
// happens; its Args are X and Y, as raw fixed.Nums, and the health lost or won.
const (
	Hit int32 = iota + 1
	Critical
	Block
	Launch // of a fireball
	Clash  // of two fireballs; the ID is 0
	Heal
	Knockout
)

func emit(t *tandem.Tick, kind int32, player int, at fixed.Vec2, health int16) {
	t.Emit(tandem.Effect{Kind: kind, ID: int32(player), Args: [3]int32{int32(at.X), int32(at.Y), int32(health)}})
}
