package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

const (
	criticalChance = fixed.One / 8
	hitStopFrames  = 4
	blockAdvantage = 6 // frames sooner that a block recovers than a hit
)

// attack is the frame data of a move.
type attack struct {
	startup, active, recovery uint8
	reach                     fixed.Num // from the fighter's middle
	bottom, top               fixed.Num // above the feet
	damage                    int16
	stun                      uint8
	knock                     fixed.Vec2 // given to the victim, away from the attacker
}

var attacks = [...]attack{
	Jab: {
		startup: 4, active: 3, recovery: 10, reach: 5 * fixed.One, bottom: 4 * fixed.One, top: 9 * fixed.One,
		damage: 6, stun: 16, knock: fixed.Vec2{X: fixed.One * 3 / 10},
	},
	Sweep: {
		startup: 9, active: 4, recovery: 22, reach: 7 * fixed.One, top: 2 * fixed.One,
		damage: 11, stun: 26, knock: fixed.Vec2{X: fixed.One * 3 / 10, Y: fixed.One * 7 / 10},
	},
	Kick: {
		startup: 5, active: 12, recovery: 8, reach: 5 * fixed.One, bottom: -fixed.One, top: 3 * fixed.One,
		damage: 9, stun: 20, knock: fixed.Vec2{X: fixed.One * 4 / 10},
	},
	Throw: {
		startup: 7, active: 2, recovery: 24, reach: 4 * fixed.One, top: Height,
		damage: 14, stun: 32, knock: fixed.Vec2{X: fixed.Half, Y: fixed.One * 9 / 10},
	},
	// The blow is the fireball's; the cast itself reaches nobody.
	Cast: {
		startup: 13, active: 1, recovery: 20,
		damage: 8, stun: 18, knock: fixed.Vec2{X: fixed.One * 6 / 10},
	},
}

// attackOf is zero for an action that is no attack.
func attackOf(action Action) attack {
	if int(action) >= len(attacks) {
		return attack{}
	}
	return attacks[action]
}

func (a attack) frames() uint8 { return a.startup + a.active + a.recovery }

// Extended reports whether the fighter's attack is past its wind-up and not yet
// withdrawn.
func (f *Fighter) Extended() bool {
	a := attackOf(f.Action)
	return f.elapsed >= a.startup && f.elapsed < a.startup+a.active
}

// reaches reports whether f's attack meets target on this frame.
func (f *Fighter) reaches(target *Fighter) bool {
	if !f.Extended() || f.connected || f.Action == Cast {
		return false
	}
	if f.Action == Throw && (target.airborne() || target.Action == Reeling) {
		return false
	}
	a := attackOf(f.Action)
	half := a.reach.Mul(fixed.Half)
	limb := box{f.Pos.X.Add(toward(f.Facing, half)), half, f.Pos.Y.Add(a.bottom), f.Pos.Y.Add(a.top)}
	return limb.touches(target.body())
}

// blow is an attack that has arrived. The zero blow is none.
type blow struct {
	action    Action
	direction int8
}

func (w *World) exchangeBlows(t *tandem.Tick) {
	var taken [Players]blow
	for p := range w.Fighters {
		f, target := &w.Fighters[p], &w.Fighters[1-p]
		switch ball := &f.Fireball; {
		case f.reaches(target):
			f.connected, taken[1-p] = true, blow{f.Action, f.Facing}
		case ball.Live && around(ball.Pos).touches(target.body()):
			taken[1-p] = blow{Cast, ball.Direction}
			*ball = Fireball{}
		}
	}
	for p, b := range taken {
		if b != (blow{}) {
			w.land(t, p, b)
		}
	}
}

func (w *World) land(t *tandem.Tick, victim int, b blow) {
	f, a := &w.Fighters[victim], attackOf(b.action)
	kind, damage := Hit, a.damage
	f.Vel = fixed.Vec2{X: toward(b.direction, a.knock.X)}
	if (f.Action == Blocking || f.Action == Bracing) && b.action != Throw {
		kind, damage = Block, damage/8
		f.begin(Bracing)
		f.stun = a.stun - blockAdvantage
	} else {
		if w.rand.Chance(criticalChance) {
			kind, damage = Critical, damage*3/2
		}
		// Each hit of a combo stuns for less, so that no combo goes on for ever.
		f.begin(Reeling)
		f.stun = uint8(max(1, int(a.stun)-3*int(f.Combo)))
		f.Vel.Y = a.knock.Y
		f.Combo++
	}
	f.Health = max(0, f.Health-damage)
	w.hitStop = hitStopFrames
	emit(t, kind, victim, f.chest(), damage)
}
