package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

const (
	boltFrames = 36
	boltSpeed  = 14 * fixed.One
	boltRadius = 6 * fixed.One
)

var boltBlow = blow{6, vec(2, -2)}

// Bolt is a fighter's projectile. Each has one at a time.
type Bolt struct {
	Pos   fixed.Vec2
	Right bool
	Life  uint8 // frames left; 0 means that there is none
}

// flyBolt moves player p's bolt, which stops at the first rival or wall on its way.
func (w *World) flyBolt(t *tandem.Tick, p int, stage *geom.TileMap, blows *[MaxPlayers]blow) {
	bolt := &w.Fighters[p].Bolt
	if bolt.Life == 0 {
		return
	}
	bolt.Life--
	motion := fixed.Vec2{X: toward(bolt.Right, boltSpeed)}

	// Only a Body meets tiles, so a speck of one flies in the bolt's place.
	speck := geom.Body{Pos: bolt.Pos, Vel: motion, Drop: true}
	stage.Move(&speck)
	if speck.Pos != bolt.Pos.Add(motion) {
		bolt.Life = 0
	}

	first, victims := fixed.Max, [MaxPlayers]bool{}
	for q := range w.Fighters {
		hit, hits := geom.Sweep(geom.Circle(bolt.Pos, boltRadius), speck.Pos.Sub(bolt.Pos), w.Fighters[q].Hurtbox())
		if !hits || !w.canHit(p, q) || hit.Time > first {
			continue
		}
		if hit.Time < first {
			first, victims = hit.Time, [MaxPlayers]bool{}
		}
		victims[q] = true // in a tie both are, since no seat comes first
	}
	for q, isHit := range victims {
		if isHit {
			blows[q].add(boltBlow, bolt.Right)
			bolt.Life = 0
		}
	}

	bolt.Pos = speck.Pos
	if bolt.Life == 0 {
		emit(t, Fizzled, p, bolt.Pos, 0)
	}
}
