package geom

import (
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/internal/int256"
)

// Contact is the shortest way for one shape out of another.
//
// Of equally near sides it takes the most vertical way. If two of those mirror each other, it favours
// neither: Normal and Push lose that component, and Push is then too short. Two circles with one
// centre have a zero Normal.
type Contact struct {
	Normal fixed.Vec2 // its direction, at length 1
	Depth  fixed.Num  // its length, rounded up
	Push   fixed.Vec2 // the move itself, rounded outward, so that it ends the overlap
}

// Overlap reports whether a and b overlap, and how a gets out. Shapes that only touch do not.
// Swapping a and b negates Normal and Push.
func Overlap(a, b Shape) (Contact, bool) {
	if !a.Bounds().Touches(b.Bounds()) {
		return Contact{}, false
	}
	var blocked obstacle
	blocked.set(&a, &b)
	way := blocked.nearestExit()
	if way.depth.sign() <= 0 {
		return Contact{}, false
	}
	normal, depth := way.normal(), way.depth
	share := surd{way.reach, int256.From(blocked.radius), way.squared, way.squared} // the depth over the normal's length
	push := func(component int64) fixed.Num { return narrow(share.times(component).toward(sign(component))) }
	return Contact{Normal: normal.unit(), Depth: narrow(depth.toward(1)), Push: fixed.Vec2{X: push(normal.x), Y: push(normal.y)}}, true
}

// exit is a way from the origin to an obstacle's edge. Its depth is negative from outside.
type exit struct {
	choice
	// The core reaches reach/√squared along the chosen normal, whose squared length that is.
	reach, squared int256.Int
	depth          surd
}

func (o *obstacle) nearestExit() (way exit) {
	for i := range o.count {
		corner, in, out := o.at(i)
		if corner != (vec{}) && corner.dot(in).Sign() <= 0 && corner.dot(out).Sign() >= 0 {
			way.choice = choice{steepest: vec{}.sub(corner)} // this corner is the nearest point
			way.squared = corner.dot(corner)
			way.reach = way.squared.Neg()
			break
		}
		normal := out.outward()
		edgeReach, edgeSquared := normal.dot(corner), normal.dot(normal)
		order := -1
		if i > 0 {
			order = signedSquare(edgeReach).Mul(way.squared).Cmp(signedSquare(way.reach).Mul(edgeSquared))
		}
		if order < 0 {
			way.choice = choice{}
		}
		if order <= 0 {
			if way.offer(normal); way.steepest == normal {
				way.reach, way.squared = edgeReach, edgeSquared
			}
		}
	}
	if way.reach.Sign() == 0 { // from a corner of the core, the mean of two normals is as short as either
		way.squared = way.normal().dot(way.normal())
	}
	if way.squared.Sign() == 0 {
		way.squared = int256.From(1)
	}
	way.depth = surd{b: way.reach, c: way.squared, d: way.squared}.plus(o.radius)
	return way
}

func signedSquare(x int256.Int) int256.Int { return x.Mul(x.Abs()) }
