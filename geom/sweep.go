package geom

import (
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/internal/int256"
)

// Hit is where a moving shape first meets another.
type Hit struct {
	// Time is the share of the motion before the hit, from 0 to 1, rounded down.
	Time fixed.Num
	// Travel is the motion before the hit, rounded away from the surface, so that it never ends in
	// an overlap. It is far more precise than the motion scaled by Time.
	Travel fixed.Vec2
	// Normal points from the surface to the mover, at length 1. A corner has the normal of its more
	// vertical side, and one between sides that mirror each other has their mean.
	Normal fixed.Vec2
	// Inside says that the shapes overlap from the start. Normal is then that of their [Contact].
	Inside bool
}

// Cast is [Sweep] for a point: a ray from origin to origin+reach. It hits at origin+Travel, which
// is on the surface, and not short of it, unless the target is a point or a segment.
func Cast(origin, reach fixed.Vec2, target Shape) (Hit, bool) {
	point := Circle(origin, 0)
	return sweep(&point, reach, point.Bounds().Swept(reach), &target, target.thin())
}

// Sweep reports whether mover would hit target anywhere along motion, however fast or thin the two
// are. If both move, give the mover's motion less the target's.
//
// A mover hits only what it would overlap, so it slides along a floor and can leave a wall. But a
// point or a segment also hits what it would only touch, or it could slip between two tiles, and
// so its Travel stops a ULP short.
func Sweep(mover Shape, motion fixed.Vec2, target Shape) (Hit, bool) {
	return sweep(&mover, motion, mover.Bounds().Swept(motion), &target, mover.thin())
}

// sweep is given the bounds of the mover's way, which many targets can share.
func sweep(mover *Shape, motion fixed.Vec2, swept Rect, target *Shape, stopsShort bool) (Hit, bool) {
	if !swept.Touches(target.Bounds()) {
		return Hit{}, false
	}
	var blocked obstacle
	blocked.set(mover, target)
	if way := blocked.nearestExit(); way.depth.sign() > 0 {
		return Hit{Normal: way.normal().unit(), Inside: true}, true
	}
	if motion == (fixed.Vec2{}) {
		return Hit{}, false
	}
	r := ray{motion: widen(motion), grazes: mover.thin()}
	first, ok := r.entry(&blocked)
	if !ok || first.time.sign() < 0 {
		return Hit{}, false
	}
	if late := first.time.plus(-1).sign(); late > 0 || late == 0 && !r.grazes {
		return Hit{}, false
	}
	short := stopsShort && first.time.sign() > 0
	return Hit{
		Time:   narrow(first.time.times(one).floor()),
		Travel: fixed.Vec2{X: travel(first.time, r.motion.x, first.away.x, short), Y: travel(first.time, r.motion.y, first.away.y, short)},
		Normal: first.normal,
	}, true
}

// travel rounds one component of the motion until time, to the side that leads away from the surface.
func travel(time surd, motion, away int64, short bool) fixed.Num {
	exact, back := time.times(motion), -sign(motion)
	switch {
	case short && sign(away) == back:
		return narrow(exact.toward(-back) + back)
	case away == 0:
		return narrow(exact.toward(back))
	}
	return narrow(exact.toward(sign(away)))
}

// ray leaves the origin.
type ray struct {
	motion vec
	grazes bool // to touch is to hit
}

// entry is where a ray's line comes into an obstacle.
type entry struct {
	time   surd
	normal fixed.Vec2
	away   vec // has the signs of the normal before it was rounded
}

// entry follows the obstacle's near side, an edge and then an arc in turn, to where it crosses the line.
func (r ray) entry(o *obstacle) (first entry, ok bool) {
	var edges choice
	arc := -1
	for i := range o.count {
		corner, in, out := o.at(i)
		if r.faces(out) {
			end, _, beyond := o.at(wrap(i+1, o.count))
			from, to := r.side(corner, out, o.radius), r.side(end, out, o.radius)
			if from >= 0 && to <= 0 && (from > 0 || r.entersAt(corner, in, o)) && (to < 0 || r.entersAt(end, beyond, o)) {
				normal := out.outward()
				first.time = surd{normal.dot(corner).Neg(), int256.From(-o.radius), normal.dot(normal), normal.dot(r.motion).Neg()}
				edges.offer(normal)
			}
			if from >= 0 {
				continue
			}
		}
		// A point has no edge to face the ray, and nor has a segment that is seen end on.
		endOn := o.count <= 2 && r.motion.dot(out).Sign() >= 0
		if r.faces(in) && r.side(corner, in, o.radius) > 0 || !r.faces(in) && (r.faces(out) || endOn) {
			arc = i
		}
	}
	switch {
	case edges != choice{}:
		first.away = edges.normal()
		first.normal = first.away.unit()
		return first, true
	case arc >= 0:
		return r.enterCircle(o.corners[arc], o.radius)
	}
	return entry{}, false
}

// faces reports whether the ray would enter through an edge, and not leave.
func (r ray) faces(edge vec) bool { return r.motion.cross(edge).Sign() < 0 }

// entersAt reports whether the ray hits at one end of an edge that faces it, where another edge begins.
func (r ray) entersAt(corner, other vec, o *obstacle) bool {
	if o.radius > 0 || r.faces(other) {
		return true
	}
	leavesAtOnce := corner == vec{} && o.count > 2 && r.motion.cross(other).Sign() > 0
	return r.grazes && !leavesAtOnce
}

// side says on which side of the line a corner lies, once it is moved out from edge by radius.
// Along the edges that face the ray, it only falls.
func (r ray) side(corner, edge vec, radius int64) int {
	return surd{a: r.motion.dot(edge).Times(-radius), b: r.motion.cross(corner), c: edge.dot(edge)}.sign()
}

func (r ray) enterCircle(center vec, radius int64) (entry, bool) {
	squared, aside := r.motion.dot(r.motion), r.motion.cross(center)
	chord := squared.Times(radius).Times(radius).Sub(aside.Mul(aside))
	if chord.Sign() < 0 || chord.Sign() == 0 && !r.grazes {
		return entry{}, false
	}
	first := entry{time: surd{r.motion.dot(center), int256.From(-1), chord, squared}, away: vec{}.sub(r.motion)}
	if radius == 0 {
		first.normal = first.away.unit()
		return first, true
	}
	component := func(motion, center int64) (away int64, normal fixed.Num) {
		offset := first.time.times(motion).plus(-center)
		offset.d = offset.d.Times(radius)
		return int64(offset.sign()), narrow(offset.times(one).nearest())
	}
	first.away.x, first.normal.X = component(r.motion.x, center.x)
	first.away.y, first.normal.Y = component(r.motion.y, center.y)
	return first, true
}
