package rules

import (
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

// Sight is how far a unit looks for enemies.
const Sight = 7 * fixed.One

const (
	spacing   = fixed.One // closer units push each other apart
	stiffness = 6 * fixed.One
	maxPush   = 5 * fixed.One
	lookEvery = 8 // frames between one unit's looks for an enemy
)

// steer picks the targets and velocities of some rows. It runs in parallel, so it
// writes only to those rows, and reads of others only what no steer writes: their
// position, owner and kind.
func (w *World) steer(lo, hi int) {
	var crowd [4 * maxPerCell]int // spacing reaches into four cells at most
	units := w.Units.Values()
	for row := lo; row < hi; row++ {
		u := &units[row]
		w.Vel[row] = w.pursue(row, u)
		if !u.Kind.IsBuilding() {
			w.Vel[row] = w.Vel[row].Add(w.jostle(row, w.grid.AppendWithin(crowd[:0], w.Pos[row], spacing)))
		}
	}
}

// pursue returns the velocity that a unit's order asks for.
func (w *World) pursue(row int, u *Unit) fixed.Vec2 {
	at, spec := w.Pos[row], u.Kind.Spec()
	target, ok := w.Units.Row(u.Target)
	looking := spec.Damage > 0 && (u.Order == Idle || u.Order == Advancing) && (uint32(w.Clock)+uint32(row))%lookEvery == 0
	if looking && (!ok || !at.Within(w.Pos[target], spec.Range)) {
		target, ok = w.nearestEnemy(at, u.Owner)
	}
	goal, closeEnough := u.Goal, spacing
	if ok {
		u.Target = w.Units.IDs()[target]
		goal, closeEnough = w.Pos[target], spec.Range
	} else {
		u.Target = entity.None
		if u.Order == Attacking || u.Order != Building && at.Within(goal, closeEnough) {
			u.Order = Idle
		}
		if u.Order == Idle {
			return fixed.Vec2{}
		}
	}
	if at.Within(goal, closeEnough) {
		return fixed.Vec2{}
	}
	way := goal.Sub(at)
	return way.Scale(spec.Speed.Div(way.Len()))
}

func (w *World) nearestEnemy(at fixed.Vec2, owner uint8) (row int, ok bool) {
	units := w.Units.Values()
	return w.grid.Nearest(at, Sight, func(row int) bool { return units[row].Owner != owner })
}

// jostle returns the velocity with which a crowd pushes one of its units away.
func (w *World) jostle(row int, crowd []int) fixed.Vec2 {
	var push fixed.Vec2
	for _, other := range crowd {
		if other == row {
			continue
		}
		away := w.Pos[row].Sub(w.Pos[other])
		if away == (fixed.Vec2{}) {
			away.X = fixed.Ratio(max(-8, min(row-other, 8)), 64)
		}
		gap := away.Len()
		push = push.Add(away.Scale(spacing.Sub(gap).Div(gap)))
	}
	// A little of the push goes sideways, so that units slide round what they meet head on.
	push = push.Add(fixed.Vec2{X: push.Y.Neg(), Y: push.X}.Scale(fixed.Half)).Scale(stiffness)
	return fixed.Vec2{X: push.X.Clamp(-maxPush, maxPush), Y: push.Y.Clamp(-maxPush, maxPush)}
}
