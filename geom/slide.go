package geom

import "github.com/tandem/tandem/fixed"

// SweepAll is [Sweep] against several targets. It returns the first hit and that target's index,
// or -1 if there is none. Of hits at one moment it takes the first in the slice.
//
// Sweep rounds Travel away from one surface, which in a narrow corner can be into the next. This
// Travel is clear of them all, and shorter if it has to be.
func SweepAll(mover Shape, motion fixed.Vec2, targets []Shape) (hit Hit, index int) {
	return clearHit(mover, motion, targets, false)
}

const (
	maxRoundings = 4 // tries to find a Travel between the walls of a corner
	maxSlides    = 8
)

func clearHit(mover Shape, motion fixed.Vec2, targets []Shape, escapes bool) (hit Hit, index int) {
	hit, index = firstHit(mover, motion, targets, escapes)
	for try := 1; hit.Travel != (fixed.Vec2{}); try++ {
		again, blocker := firstHit(mover, hit.Travel, targets, escapes)
		if blocker < 0 {
			break
		}
		if hit.Travel = again.Travel; try == maxRoundings {
			hit.Travel = fixed.Vec2{}
		}
	}
	return hit, index
}

// firstHit passes over a target that the mover is in and would get no deeper into, if it escapes.
func firstHit(mover Shape, motion fixed.Vec2, targets []Shape, escapes bool) (first Hit, index int) {
	index = -1
	along := widen(motion)
	for i := range targets {
		hit, hits := Sweep(mover, motion, targets[i])
		if !hits || escapes && hit.Inside && along.dot(widen(hit.Normal)).Sign() >= 0 {
			continue
		}
		if index < 0 || hit.Time < first.Time || hit.Time == first.Time && along.dot(widen(hit.Travel).sub(widen(first.Travel))).Sign() < 0 {
			first, index = hit, i
		}
	}
	return first, index
}

// Slide returns how far mover gets on its way through motion, if it glides along the targets that it
// hits, and the normal of the last of those, or zero. It ends in none that it did not start in, and
// can always leave one that it did. It stops in a corner, and after eight surfaces.
func Slide(mover Shape, motion fixed.Vec2, targets []Shape) (travel, normal fixed.Vec2) {
	rest, last := motion, -1
	for range maxSlides {
		hit, index := clearHit(mover.Moved(travel), rest, targets, true)
		if index < 0 {
			return travel.Add(rest), normal
		}
		travel, rest, normal = travel.Add(hit.Travel), rest.Sub(hit.Travel), hit.Normal
		rest = rest.Sub(rest.Project(normal))
		if index == last { // the rounded tangent led into the surface, by at most this
			rest = rest.Add(normal.Scale(rest.Len()/fixed.One + 2*fixed.Epsilon))
		}
		if last = index; widen(rest).dot(widen(motion)).Sign() <= 0 {
			break
		}
	}
	return travel, normal
}
