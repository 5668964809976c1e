package geom

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// MaxCorners is how many points a polygon may have.
const MaxCorners = 8

// Shape is all that lies within a radius of a convex polygon, its core. A circle's core is a
// point, and a capsule's is a segment. Shapes that cover the same points are equal.
//
// The zero Shape is empty, and meets nothing.
type Shape struct {
	corners [MaxCorners]fixed.Vec2 // turning positively, from the first by [byRow]
	count   uint32
	radius  fixed.Num
}

// Circle returns a disc, or a point if radius is 0 or less.
func Circle(center fixed.Vec2, radius fixed.Num) Shape {
	return Shape{corners: [MaxCorners]fixed.Vec2{center}, count: 1}.Rounded(radius)
}

// Segment returns the line from a to b.
func Segment(a, b fixed.Vec2) Shape { return hull([]fixed.Vec2{a, b}) }

// Capsule returns all that lies within radius of the line from a to b.
func Capsule(a, b fixed.Vec2, radius fixed.Num) Shape { return Segment(a, b).Rounded(radius) }

// Box returns the upright rectangle with a and b as opposite corners.
func Box(a, b fixed.Vec2) Shape {
	if a.X == b.X || a.Y == b.Y {
		return Segment(a, b)
	}
	r := Rect{a, a}.union(Rect{b, b})
	return Shape{corners: [MaxCorners]fixed.Vec2{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}, count: 4}
}

// Polygon returns the convex polygon with these corners, in any order. It refuses none, more
// than [MaxCorners], and a corner that lies inside the others.
func Polygon(corners ...fixed.Vec2) (Shape, error) {
	if len(corners) < 1 || len(corners) > MaxCorners {
		return Shape{}, &tandem.LimitError{What: "a polygon's corners", Got: len(corners), Min: 1, Max: MaxCorners}
	}
	var scratch [MaxCorners]fixed.Vec2
	polygon := hull(append(scratch[:0], corners...))
	for i, corner := range corners {
		if _, inside := Overlap(Circle(corner, 0), polygon); inside {
			return Shape{}, fmt.Errorf("geom: the polygon is not convex: corner %d, %v, lies inside the others; split it there", i, corner)
		}
	}
	return polygon, nil
}

func byRow(a, b fixed.Vec2) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) }

// hull returns the smallest convex shape around up to MaxCorners points, which it reorders.
func hull(points []fixed.Vec2) (s Shape) {
	slices.SortFunc(points, byRow)
	points = slices.Compact(points)
	var ring [2 * MaxCorners]fixed.Vec2
	n := 0
	for range 2 { // out along one side, and back along the other
		start := n
		for _, p := range points {
			for n >= start+2 && widen(ring[n-1]).sub(widen(ring[n-2])).cross(widen(p).sub(widen(ring[n-1]))).Sign() <= 0 {
				n--
			}
			ring[n] = p
			n++
		}
		n = max(n-1, 0) // each side ends where the other begins
		slices.Reverse(points)
	}
	s.count = uint32(copy(s.corners[:], ring[:max(n, min(len(points), 1))]))
	return s
}

// Rounded returns s with another radius. A negative one counts as 0.
func (s Shape) Rounded(radius fixed.Num) Shape {
	if s.count > 0 {
		s.radius = max(radius, 0)
	}
	return s
}

// Moved returns s shifted. Its core stops at the end of the range, and keeps its form.
func (s Shape) Moved(by fixed.Vec2) Shape {
	by = s.inRange(by)
	for i, corner := range s.core() {
		s.corners[i] = corner.Add(by)
	}
	return s
}

// inRange shortens a motion that would take the core past the end of the range.
func (s *Shape) inRange(motion fixed.Vec2) fixed.Vec2 {
	core := s.coreBounds()
	return fixed.Vec2{
		X: motion.X.Clamp(fixed.Min.Sub(core.Min.X), fixed.Max.Sub(core.Max.X)),
		Y: motion.Y.Clamp(fixed.Min.Sub(core.Min.Y), fixed.Max.Sub(core.Max.Y)),
	}
}

// Mirrored returns s with every X negated, as a hitbox for a fighter who faces the other way.
func (s Shape) Mirrored() Shape {
	for i, corner := range s.core() {
		s.corners[i].X = corner.X.Neg()
	}
	return hull(s.core()).Rounded(s.radius)
}

// Rotated returns s with its corners turned about the origin, as by [fixed.Vec2.Rotate]. They are
// rounded, so turn the original each time, and not the last result.
func (s Shape) Rotated(angle fixed.Num) Shape {
	for i, corner := range s.core() {
		s.corners[i] = corner.Rotate(angle)
	}
	return hull(s.core()).Rounded(s.radius)
}

// AppendCorners appends the corners of the core, in order around it.
func (s Shape) AppendCorners(dst []fixed.Vec2) []fixed.Vec2 { return append(dst, s.core()...) }

// Radius returns how far s reaches beyond its core.
func (s Shape) Radius() fixed.Num { return max(s.radius, 0) }

// Bounds returns the smallest Rect around s, saturated.
func (s Shape) Bounds() Rect {
	core, margin := s.coreBounds(), fixed.Vec2{X: s.Radius(), Y: s.Radius()}
	if s.count == 0 {
		return core
	}
	return Rect{core.Min.Sub(margin), core.Max.Add(margin)}
}

// Contains reports whether point lies in s or on its edge.
func (s Shape) Contains(point fixed.Vec2) bool {
	if !s.Bounds().Touches(Rect{point, point}) {
		return false
	}
	probe := Circle(point, 0)
	var blocked obstacle
	blocked.set(&probe, &s)
	return blocked.nearestExit().depth.sign() >= 0
}

func (s *Shape) core() []fixed.Vec2 { return s.corners[:min(s.count, MaxCorners)] }

func (s *Shape) coreBounds() Rect {
	bounds := nowhere()
	for _, corner := range s.core() {
		bounds = bounds.union(Rect{corner, corner})
	}
	return bounds
}

// thin reports whether s has no inside.
func (s *Shape) thin() bool { return s.count <= 2 && s.radius <= 0 }
