package geom_test

import (
	"math/big"

	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// The oracle shares no method with the package: it tries every direction that could part two
// clouds of points, and builds no polygon.

type point [2]*big.Int

// cloud is all within radius of the hull of its points, in 2⁻¹⁶ ULP, so that it can stand at any Time.
type cloud struct {
	points []point
	radius *big.Int
}

const fine = 1 << 16

func cloudOf(s geom.Shape) cloud {
	c := cloud{radius: big.NewInt(int64(s.Radius()) * fine)}
	for _, corner := range s.AppendCorners(nil) {
		c.points = append(c.points, point{big.NewInt(int64(corner.X) * fine), big.NewInt(int64(corner.Y) * fine)})
	}
	return c
}

func (c cloud) at(motion fixed.Vec2, time fixed.Num) cloud {
	moved := cloud{radius: c.radius}
	for _, p := range c.points {
		moved.points = append(moved.points, minus(p, point{big.NewInt(-int64(motion.X) * int64(time)), big.NewInt(-int64(motion.Y) * int64(time))}))
	}
	return moved
}

func (c cloud) between(motion fixed.Vec2, from, to fixed.Num) cloud {
	return cloud{append(c.at(motion, from).points, c.at(motion, to).points...), c.radius}
}

func minus(a, b point) point {
	return point{new(big.Int).Sub(a[0], b[0]), new(big.Int).Sub(a[1], b[1])}
}

func dot(a, b point) *big.Int {
	x := new(big.Int).Mul(a[0], b[0])
	return x.Add(x, new(big.Int).Mul(a[1], b[1]))
}

// gap is the distance between two cores, negative if they overlap, as its signed square.
type gap struct {
	signedSquare *big.Rat
	radii        *big.Int
	directions   []point // from b to a, that give it
}

func gapBetween(a, b cloud) gap {
	directions := []point{{big.NewInt(1), big.NewInt(0)}, {big.NewInt(-1), big.NewInt(0)}}
	for _, c := range []cloud{a, b} {
		for _, p := range c.points {
			for _, q := range c.points {
				edge := minus(p, q)
				directions = append(directions, point{edge[1], edge[0].Neg(edge[0])})
			}
		}
	}
	for _, p := range a.points {
		for _, q := range b.points {
			directions = append(directions, minus(p, q))
		}
	}
	least := func(c cloud, u point) (least *big.Int) {
		for _, p := range c.points {
			if d := dot(p, u); least == nil || d.Cmp(least) < 0 {
				least = d
			}
		}
		return least
	}
	g := gap{radii: new(big.Int).Add(a.radius, b.radius)}
	var bestTop, bestBottom *big.Int
	for _, u := range directions {
		bottom := dot(u, u)
		if bottom.Sign() == 0 {
			continue
		}
		top := least(a, u)
		top.Add(top, least(b, point{new(big.Int).Neg(u[0]), new(big.Int).Neg(u[1])}))
		top.Mul(top, new(big.Int).Abs(top))
		order := 1
		if bestTop != nil {
			order = new(big.Int).Mul(top, bestBottom).Cmp(new(big.Int).Mul(bestTop, bottom))
		}
		if order > 0 {
			bestTop, bestBottom, g.directions = top, bottom, nil
		}
		if order >= 0 {
			g.directions = append(g.directions, u)
		}
	}
	g.signedSquare = new(big.Rat).SetFrac(bestTop, bestBottom)
	return g
}

// deeperThan compares the depth of the overlap with so many ULP.
func (g gap) deeperThan(depth fixed.Num) int {
	rest := new(big.Int).Sub(g.radii, big.NewInt(int64(depth)*fine))
	return new(big.Rat).SetInt(rest.Mul(rest, new(big.Int).Abs(rest))).Cmp(g.signedSquare)
}

// normals returns the directions, at length 1 and correctly rounded.
func (g gap) normals() map[fixed.Vec2]bool {
	normals := map[fixed.Vec2]bool{}
	for _, u := range g.directions {
		component := func(c *big.Int) fixed.Num {
			halves := new(big.Int).Mul(c, c)
			halves.Sqrt(halves.Quo(halves.Lsh(halves, 34), dot(u, u)))
			return fixed.Num((halves.Int64() + 1) / 2 * int64(c.Sign()))
		}
		normals[fixed.Vec2{X: component(u[0]), Y: component(u[1])}] = true
	}
	return normals
}

// scene draws numbers of one magnitude, so that shapes meet. Half of all scenes lie on a coarse
// lattice, where edges are parallel, corners touch and ways out tie.
type scene struct {
	*rapid.T
	steps, step int32
}

func newScene(t *rapid.T) scene {
	reach := int32(1<<rapid.SampledFrom([]int{2, 3, 5, 12, 18, 22, 27, 30, 31}).Draw(t, "bits") - 1)
	if rapid.Bool().Draw(t, "lattice") {
		return scene{t, 3, reach / 3}
	}
	return scene{t, reach, 1}
}

func (s scene) num() fixed.Num {
	if s.steps > 3 && rapid.Bool().Draw(s.T, "even") { // rapid favours small numbers
		return fixed.Num(int64(rapid.Uint64().Draw(s.T, "spread")*0x9e3779b97f4a7c15>>1)%(2*int64(s.steps)+1) - int64(s.steps))
	}
	return fixed.Num(rapid.Int32Range(-s.steps, s.steps).Draw(s.T, "steps") * s.step)
}

func (s scene) vec() fixed.Vec2 { return fixed.Vec2{X: s.num(), Y: s.num()} }

// shapes returns a shape, and one that is built from the mirrored numbers.
func (s scene) shapes() (shape, mirrored geom.Shape) {
	var corners, opposite []fixed.Vec2
	for range rapid.SampledFrom([]int{1, 2, 2, 3, 5, 8}).Draw(s.T, "corners") {
		corner := s.vec()
		if _, err := geom.Polygon(append(corners, corner)...); err == nil {
			corners, opposite = append(corners, corner), append(opposite, mirror(corner))
		}
	}
	shape, _ = geom.Polygon(corners...)
	mirrored, _ = geom.Polygon(opposite...)
	if len(corners) == 2 && rapid.Bool().Draw(s.T, "box") {
		shape, mirrored = geom.Box(corners[0], corners[1]), geom.Box(opposite[0], opposite[1])
	}
	radius := s.num() // half are negative, and so 0
	return shape.Rounded(radius), mirrored.Rounded(radius)
}

func mirror(v fixed.Vec2) fixed.Vec2 { return fixed.Vec2{X: -v.X, Y: v.Y} }
func xy(x, y int) fixed.Vec2         { return fixed.Vec2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }
func thin(s geom.Shape) bool         { return s.Radius() == 0 && len(s.AppendCorners(nil)) <= 2 }
