package geom

import (
	"cmp"

	"github.com/tandem/tandem/fixed"
)

// SweepAll is [Sweep] against several targets. It returns the first hit and that target's index,
// or -1 if there is none. Hits at one moment give one Normal, as the sides of a corner do, so the
// order of the targets decides only the index.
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
	along, swept := widen(motion), mover.Bounds().Swept(motion)
	var normals choice
	for i := range targets {
		hit, hits := sweep(&mover, motion, swept, &targets[i], mover.thin())
		if !hits || escapes && hit.Inside && along.dot(widen(hit.Normal)).Sign() >= 0 {
			continue
		}
		switch order := compareHits(hit, first, along); {
		case index < 0 || order < 0:
			first, index, normals = hit, i, choice{steepest: widen(hit.Normal)}
		case order == 0:
			if normals.offer(widen(hit.Normal)); normals.steepest == widen(hit.Normal) && hit.Normal != first.Normal {
				first.Normal, index = hit.Normal, i
			}
			first.Travel = fixed.Vec2{X: lesser(first.Travel.X, hit.Travel.X), Y: lesser(first.Travel.Y, hit.Travel.Y)}
		}
	}
	if normals.opposedX || normals.opposedY {
		first.Normal = normals.normal().unit()
	}
	return first, index
}

func compareHits(a, b Hit, along vec) int {
	switch {
	case a.Inside && !b.Inside:
		return -1
	case b.Inside && !a.Inside:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Time, b.Time), along.dot(widen(a.Travel).sub(widen(b.Travel))).Sign())
}

// lesser returns the one that is nearer to 0, or 0 if that lies between them.
func lesser(a, b fixed.Num) fixed.Num { return a.Clamp(min(b, 0), max(b, 0)) }

// Slide returns how far mover gets on its way through motion, if it glides along the targets that it
// hits, and the normal of the last of those, or zero. It ends in none that it did not start in, and
// can always leave one that it did. It stops in a corner, and after eight surfaces.
func Slide(mover Shape, motion fixed.Vec2, targets []Shape) (travel, normal fixed.Vec2) {
	rest := motion
	for range maxSlides {
		rest = mover.inRange(travel.Add(rest)).Sub(travel)
		hit, index := clearHit(mover.Moved(travel), rest, targets, true)
		if index < 0 {
			return travel.Add(rest), normal
		}
		again := hit.Normal == normal
		travel, rest, normal = travel.Add(hit.Travel), rest.Sub(hit.Travel), hit.Normal
		rest = rest.Sub(rest.Project(normal))
		if again { // the rounded tangent led into the surface, by at most this
			rest = rest.Add(normal.Scale(rest.Len()/fixed.One + 2*fixed.Epsilon))
		}
		if widen(rest).dot(widen(motion)).Sign() <= 0 {
			break
		}
	}
	return travel, normal
}
