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

// steer picks the targets and velocities of a piece of the units, taken in the
// grid's order so that their neighbours are in the cache. It runs in parallel, so
// it writes only to their rows, and reads of others only what no steer writes:
// their position, owner and kind.
func (w *World) steer(lo, hi int) {
	rows, units := w.grid.Order()[lo:hi], w.Units.Values()
	// In a big battle these reads miss the cache. A loop with nothing else to do
	// waits for many at once.
	var views [unitsPerPiece]view
	for i, row := range rows {
		views[i] = view{at: w.Pos[row], target: units[row].Target}
	}
	for i := range rows {
		v := &views[i]
		if row, ok := w.Units.Row(v.target); ok {
			v.targetAt = w.Pos[row]
		} else {
			v.target = entity.None
		}
	}
	var crowd [4 * maxPerCell]int // spacing reaches into four cells at most
	for i, index := range rows {
		row, u := int(index), &units[index]
		velocity := w.pursue(row, u, views[i])
		if !u.Kind.IsBuilding() {
			velocity = velocity.Add(w.crowdPush(row, w.grid.AppendWithin(crowd[:0], views[i].at, spacing)))
		}
		w.Vel[row] = velocity
	}
}

// view is where a unit and its living target, if any, stand.
type view struct {
	at, targetAt fixed.Vec2
	target       entity.ID
}

// pursue returns the velocity that a unit's order asks for.
func (w *World) pursue(row int, u *Unit, v view) fixed.Vec2 {
	at, spec, ok := v.at, &specs[u.Kind.index()], v.target != entity.None
	picksTargets := spec.Damage > 0 && (u.Order == Idle || u.Order == Advancing)
	looking := picksTargets && (uint32(w.Clock)+uint32(row))%lookEvery == 0
	if looking && (!ok || !at.Within(v.targetAt, spec.Range) || !w.walls.sees(at, v.targetAt)) {
		var enemy int
		if enemy, ok = w.nearestEnemy(at, u.Owner); ok {
			v.target, v.targetAt = w.Units.IDs()[enemy], w.Pos[enemy]
		}
	}
	goal, closeEnough := u.Goal, spacing
	if ok {
		u.Target = v.target
		goal, closeEnough = v.targetAt, spec.Range
	} else {
		u.Target = entity.None
		if u.Order == Attacking || u.Order != Building && at.Within(goal, closeEnough) {
			u.Order = Idle
		}
		if u.Order == Idle {
			return fixed.Vec2{}
		}
	}
	if at.Within(goal, closeEnough) && w.walls.sees(at, goal) {
		w.inRange[row] = ok
		return fixed.Vec2{}
	}
	way := w.walls.way(at, goal)
	return way.Scale(spec.Speed.Div(way.Len()))
}

func (w *World) nearestEnemy(at fixed.Vec2, owner uint8) (row int, ok bool) {
	units := w.Units.Values()
	return w.grid.Nearest(at, Sight, func(row int) bool { return units[row].Owner != owner && w.walls.sees(at, w.Pos[row]) })
}

// crowdPush returns the velocity with which a crowd pushes one of its units away.
func (w *World) crowdPush(row int, crowd []int) fixed.Vec2 {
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
