package nav

import (
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

// However units pile up, only so many in each square push, which keeps the work linear.
const maxPerSquare = 32

// Crowd keeps units apart. It is scratch, and no part of a game's state, which leaves it out. The
// zero value is ready, for one goroutine at a time.
type Crowd struct {
	crowd `state:"-"`
}

type crowd struct {
	grid       entity.Grid
	near       []int
	order      []int32 // of the units in at and pushes
	at, pushes []fixed.Vec2
}

// AppendPushes appends a motion for each position: away from each other one that is nearer than
// spacing, by half of what is missing, or less among more than two, and at most by half of spacing. Add it to the
// unit's own motion, or a share of it for a softer crowd. Units on one spot part by their indices.
func (c *Crowd) AppendPushes(dst, positions []fixed.Vec2, spacing fixed.Num) []fixed.Vec2 {
	start := len(dst)
	dst = append(dst, make([]fixed.Vec2, len(positions))...)
	if spacing <= 0 {
		return dst
	}
	c.grid.Cell, c.grid.MaxPerCell = spacing.Add(spacing), maxPerSquare
	c.grid.Build(positions)
	// In a copy that has neighbours side by side, a large crowd misses the cache far less.
	c.order, c.at, c.pushes = append(c.order[:0], c.grid.Order()...), resize(c.at, len(positions)), resize(c.pushes, len(positions))
	for i, unit := range c.order {
		c.at[i] = positions[unit]
	}
	c.grid.Build(c.at)
	for i := range c.at {
		c.pushes[i] = c.pushOn(i, spacing)
	}
	for i, unit := range c.order {
		dst[start+int(unit)] = c.pushes[i]
	}
	return dst
}

func (c *crowd) pushOn(i int, spacing fixed.Num) (push fixed.Vec2) {
	c.near = c.grid.AppendWithin(c.near[:0], c.at[i], spacing)
	for _, other := range c.near {
		if other != i {
			push = push.Add(repulsion(c.at[i].Sub(c.at[other]), spacing, int(c.order[i]), int(c.order[other])))
		}
	}
	push = withLength(push, fixed.Num(max(len(c.near)-1, 2)), 2) // or many would overshoot, and the crowd shiver
	if most := spacing / 2; !push.Within(fixed.Vec2{}, most) {
		push = withLength(push, push.Len(), most)
	}
	return push
}

// repulsion returns what one unit's push owes to another, which gets the opposite.
func repulsion(away fixed.Vec2, spacing fixed.Num, unit, other int) fixed.Vec2 {
	if gap := away.Len(); gap > 0 {
		return withLength(away, gap, (spacing-gap)/2)
	}
	const goldenAngle = 157_284 // so that a pile opens in every direction
	push := fixed.Vec2{X: spacing / 2}.Rotate(fixed.Num((unit + other) % 4096 * goldenAngle))
	if unit < other {
		return push.Neg()
	}
	return push
}

// withLength scales v by length/was, rounding toward zero.
func withLength(v fixed.Vec2, was, length fixed.Num) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(int64(v.X) * int64(length) / int64(was)), Y: fixed.Num(int64(v.Y) * int64(length) / int64(was))}
}
