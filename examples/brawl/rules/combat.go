package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// Move is what a fighter is busy with.
type Move uint8

// The moves.
const (
	NoMove   Move = iota
	Jab           // Strike alone
	Smash         // with Left or Right
	Uppercut      // with Up
	Spin          // with Down
	Throw         // Shoot
)

const maxDamage = 999

// blow is what a hit does to a fighter who has no damage yet.
type blow struct {
	damage uint16
	launch fixed.Vec2
}

// attack describes a Move for a fighter who stands at the origin and faces right.
type attack struct {
	from, until, length uint8 // frames: it hits from one until the other
	hitbox              geom.Shape
	blow
}

var attacks = [...]attack{
	Jab:      {3, 7, 14, geom.Capsule(vec(10, -24), vec(34, -24), 8*fixed.One), blow{5, vec(3, -2)}},
	Smash:    {11, 16, 32, geom.Capsule(vec(12, -22), vec(42, -22), 14*fixed.One), blow{15, vec(6, -4)}},
	Uppercut: {6, 13, 26, geom.Circle(vec(8, -52), 22*fixed.One), blow{11, vec(1, -7)}},
	Spin:     {6, 12, 26, geom.Capsule(vec(-30, -6), vec(34, -6), 10*fixed.One), blow{9, vec(3, -5)}},
	Throw:    {from: 10, length: 26}, // the Bolt does the hitting
}

var hurtbox = geom.Capsule(fixed.Vec2{Y: -halfWidth}, fixed.Vec2{Y: halfWidth - height}, halfWidth)

// attack returns nothing for a Move that only a forged state can have.
func (m Move) attack() attack {
	if int(m) >= len(attacks) {
		return attack{}
	}
	return attacks[m]
}

// Hurtbox is where f can be hit.
func (f *Fighter) Hurtbox() geom.Shape { return hurtbox.Moved(f.Pos) }

// Hitbox is where f's Move hits, and active says whether it does so on this frame.
func (f *Fighter) Hitbox() (hitbox geom.Shape, active bool) {
	a := f.Move.attack()
	if !f.FacesRight {
		a.hitbox = a.hitbox.Mirrored()
	}
	return a.hitbox.Moved(f.Pos), a.from <= f.MoveAge && f.MoveAge < a.until
}

// attack carries on with a Move, or begins one.
func (f *Fighter) attack(held, pressed Buttons) {
	if f.MoveAge++; f.MoveAge < f.Move.attack().length {
		if f.Move == Throw && f.MoveAge == attacks[Throw].from {
			f.Bolt = Bolt{Pos: f.Chest(), Right: f.FacesRight, Life: boltFrames}
		}
		return
	}
	f.Move, f.MoveAge, f.struck = NoMove, 0, [MaxPlayers]bool{}
	switch {
	case pressed.Has(Shoot) && f.Bolt.Life == 0:
		f.Move = Throw
	case !pressed.Has(Strike):
	case held.Has(Up):
		f.Move = Uppercut
	case held.Has(Down):
		f.Move = Spin
	case held.steers():
		f.Move = Smash
	default:
		f.Move = Jab
	}
}

func (w *World) canHit(attacker, victim int) bool {
	return attacker != victim && w.Fighters[victim].OnStage() && w.Fighters[victim].Shield == 0
}

// swing adds what player p's Move does on this frame to the blows.
func (w *World) swing(p int, blows *[MaxPlayers]blow) {
	f := &w.Fighters[p]
	hitbox, active := f.Hitbox()
	for q := range w.Fighters {
		if !active || f.struck[q] || !w.canHit(p, q) {
			continue
		}
		if _, hits := geom.Overlap(hitbox, w.Fighters[q].Hurtbox()); hits {
			f.struck[q] = true
			blows[q].add(f.Move.attack().blow, f.FacesRight)
		}
	}
}

// add sums blows, so that their order, which is that of the seats, does not count.
func (b *blow) add(other blow, right bool) {
	b.damage += other.damage
	b.launch = b.launch.Add(fixed.Vec2{X: toward(right, other.launch.X), Y: other.launch.Y})
}

func (f *Fighter) suffer(t *tandem.Tick, p int, b blow) {
	if b.damage == 0 {
		return
	}
	f.Damage = min(f.Damage+b.damage, maxDamage)
	f.Vel = b.launch.Scale(fixed.Ratio(int(f.Damage)+60, 80))
	f.Stun = uint8(min(6+2*f.Vel.Len().Int(), Rate))
	f.Move, f.MoveAge, f.airJumped = NoMove, 0, false
	emit(t, Hit, p, f.Chest(), b.damage)
}
