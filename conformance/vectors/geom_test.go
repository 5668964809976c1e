package vectors

import (
	"testing"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
	"github.com/tandem/tandem/rng"
)

func TestGeom(t *testing.T) {
	var lines vectorLines
	dice := rng.New(3)
	for i := range 300 {
		putShapes(&lines, &dice, i%2 == 0)
	}
	for range 8 {
		putTileMap(&lines, &dice)
	}
	for range 60 {
		putSlide(&lines, &dice)
	}
	pin(t, "geom.txt", lines)
}

// putShapes draws numbers of one magnitude. On a lattice they touch and tie.
func putShapes(lines *vectorLines, dice *rng.Rand, lattice bool) {
	shift := dice.IntN(28)
	num := func() fixed.Num {
		if lattice {
			return fixed.Num(dice.Range(-2, 3)) * (fixed.Max / 2 >> shift)
		}
		return fixed.Num(dice.Uint64()) >> shift
	}
	vec := func() fixed.Vec2 { return fixed.Vec2{X: num(), Y: num()} }
	shape := func() geom.Shape {
		triangle, _ := geom.Polygon(vec(), vec(), vec())
		return [...]geom.Shape{geom.Circle(vec(), 0), geom.Segment(vec(), vec()), geom.Box(vec(), vec()), triangle}[dice.IntN(4)].Rounded(num() / 2)
	}
	a, b, motion := shape(), shape(), vec()
	if contact, overlaps := geom.Overlap(a, b); overlaps {
		lines.put("overlap", raw(a, b), contact.Normal, contact.Depth, contact.Push)
		lines.put("rotated", raw(a, motion.X), a.Rotated(motion.X))
		lines.put("moved", raw(a, motion), a.Moved(motion))
		first, second, right := a.Bounds(), b.Bounds(), motion.X.Abs()
		moveA, moveB := geom.PushApart(first, second, lattice, -right, right)
		lines.put("pushapart", raw(first, second, lattice, -right, right), moveA, moveB)
		return
	}
	for _, motion := range []fixed.Vec2{motion, b.Bounds().Min.Lerp(b.Bounds().Max, fixed.Half).Sub(a.AppendCorners(nil)[0])} {
		if hit, hits := geom.Sweep(a, motion, b); hits {
			lines.put("sweep", raw(a, motion, b), hit.Time, hit.Travel, hit.Normal)
		} else {
			lines.put("sweep", raw(a, motion, b), "none")
		}
	}
}

// putSlide drives a ball or a point into a corner.
func putSlide(lines *vectorLines, dice *rng.Rand) {
	turn, half := dice.FixedRange(0, fixed.TwoPi), dice.FixedRange(fixed.One/8, fixed.HalfPi)
	along := func(length int, angle fixed.Num) fixed.Vec2 {
		return fixed.Vec2{X: fixed.FromInt(length)}.Rotate(turn + angle)
	}
	walls := []geom.Shape{geom.Segment(fixed.Vec2{}, along(900, half)), geom.Segment(fixed.Vec2{}, along(900, -half))}
	ball, motion := geom.Circle(along(50, 0), fixed.FromInt(dice.IntN(3))), along(-dice.Range(40, 2000), dice.Fixed()-fixed.Half)
	travel, normal := geom.Slide(ball, motion, walls)
	lines.put("slide", raw(ball, motion, walls[0], walls[1]), travel, normal)
	hit, index := geom.SweepAll(ball.Moved(travel), motion, walls)
	lines.put("sweepall", raw(ball.Moved(travel), motion, walls[0], walls[1]), index, hit.Time, hit.Travel, hit.Normal)
	hit, _ = geom.Cast(along(50, 0), motion, walls[0].Rounded(fixed.One))
	lines.put("cast", raw(along(50, 0), motion, walls[0].Rounded(fixed.One)), hit.Time, hit.Travel, hit.Normal)
}

func putTileMap(lines *vectorLines, dice *rng.Rand) {
	const side = 7
	vec := func(least, most int) fixed.Vec2 {
		return fixed.Vec2{X: dice.FixedRange(fixed.FromInt(least), fixed.FromInt(most)), Y: dice.FixedRange(fixed.FromInt(least), fixed.FromInt(most))}
	}
	m := geom.TileMap{Origin: vec(-2, 2), TileSize: 8*fixed.One + dice.Fixed(), Columns: side, Tiles: make([]geom.Tile, side*side)}
	for i := range m.Tiles {
		if m.Tiles[i] = geom.Tile(max(dice.Range(-12, 9), 0)); i < side || i >= side*(side-1) || (i+1)%side < 2 {
			m.Tiles[i] = geom.Solid
		}
	}
	lines.put("map", raw(m.Origin, m.TileSize, m.Columns), m.Tiles)
	corner := vec(15, 35)
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: corner, Max: corner.Add(vec(2, 12))}, OneWay: dice.IntN(2) == 0}}
	var bodies [2]geom.Body
	for i := range bodies {
		size := vec(2, 6)
		bodies[i] = geom.Body{Pos: vec(15, 45), HalfWidth: size.X, Height: size.Y, Step: fixed.FromInt(3 * i)}
	}
	body := func(b geom.Body) string { return raw(b.Pos, b.Vel, b.HalfWidth, b.Height, b.Step, b.Drop) }
	for range 20 {
		platform := &m.Platforms[0]
		platform.MoveBy(vec(-2, 2))
		lines.put("platform", raw(platform.Rect, platform.Moved), platform.OneWay)
		for i := range bodies {
			b := &bodies[i]
			if b.Crushed {
				b.Pos = vec(15, 45)
			}
			b.Vel, b.Drop = vec(-12, 12).Add(fixed.Vec2{Y: 4 * fixed.One}), dice.IntN(4) == 0
			if dice.IntN(10) == 0 { // past the most strides
				b.Vel = b.Vel.Scale(200 * fixed.One)
			}
			before := body(*b)
			m.Move(b)
			lines.put("move", before, b.Pos, b.Vel, b.Floor, b.Ceiling, b.WallLeft, b.WallRight, b.Crushed)
		}
		if bodies[0].Bounds().Touches(bodies[1].Bounds()) {
			before := raw(body(bodies[0]), body(bodies[1]), true, fixed.Max)
			m.PushApart(&bodies[0], &bodies[1], true, fixed.Max)
			lines.put("pushbodies", before, bodies[0].Pos, bodies[1].Pos)
		}
	}
}
