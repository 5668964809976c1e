package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

const (
	fireballSpeed = fixed.One * 6 / 10
	heartChance   = fixed.One / (12 * Rate) // a frame: one in about twelve seconds
	heartSpeed    = fixed.One / 8
	heartHealth   = 12
)

// Fireball is a fighter's projectile. Each has at most one in flight.
type Fireball struct {
	Live      bool
	Direction int8
	Pos       fixed.Vec2
}

// Heart falls at random, and heals whoever touches it.
type Heart struct {
	Live bool
	Pos  fixed.Vec2
}

func (w *World) moveFireballs(t *tandem.Tick) {
	for p := range w.Fighters {
		f := &w.Fighters[p]
		switch ball := &f.Fireball; {
		case f.Action == Cast && f.Extended():
			*ball = Fireball{Live: true, Direction: f.Facing, Pos: f.chest()}
			ball.Pos.X = ball.Pos.X.Add(toward(f.Facing, Width))
			emit(t, Launch, p, ball.Pos, 0)
		case ball.Pos.X.Abs() > Wall:
			*ball = Fireball{}
		case ball.Live:
			ball.Pos.X = ball.Pos.X.Add(toward(ball.Direction, fireballSpeed))
		}
	}
	a, b := &w.Fighters[0].Fireball, &w.Fighters[1].Fireball
	if a.Live && b.Live && around(a.Pos).touches(around(b.Pos)) {
		emit(t, Clash, 0, a.Pos.Lerp(b.Pos, fixed.Half), 0)
		*a, *b = Fireball{}, Fireball{}
	}
}

func (w *World) moveHeart(t *tandem.Tick) {
	if !w.Heart.Live {
		if w.rand.Chance(heartChance) {
			w.Heart = Heart{Live: true, Pos: fixed.Vec2{X: w.rand.FixedRange(-Wall+Width, Wall-Width), Y: Ceiling}}
		}
		return
	}
	w.Heart.Pos.Y = max(fixed.One, w.Heart.Pos.Y.Sub(heartSpeed))
	heart := around(w.Heart.Pos)
	for p := range w.Fighters {
		if f := &w.Fighters[p]; f.Health > 0 && heart.touches(f.body()) {
			healed := min(heartHealth, FullHealth-f.Health)
			f.Health += healed
			w.Heart = Heart{}
			emit(t, Heal, p, f.chest(), healed)
		}
	}
}
