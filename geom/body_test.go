package geom_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

const legend = `.#-/\abcd` // in the order of the tiles

var opposites = [...]geom.Tile{geom.Empty, geom.Solid, geom.OneWay, geom.Fall, geom.Rise, geom.FallLow, geom.FallHigh, geom.RiseHigh, geom.RiseLow}

func level(rows ...string) *geom.TileMap {
	m := &geom.TileMap{TileSize: 16 * fixed.One, Columns: int32(len(rows[0]))}
	for _, glyph := range strings.Join(rows, "") {
		m.Tiles = append(m.Tiles, geom.Tile(strings.IndexRune(legend, glyph)))
	}
	return m
}

func bodyAt(x, y int) *geom.Body {
	return &geom.Body{Pos: xy(x, y), HalfWidth: 4 * fixed.One, Height: 12 * fixed.One}
}

func move(m *geom.TileMap, b *geom.Body, x, y int) {
	b.Vel = xy(x, y)
	m.Move(b)
}

func TestAWalkerFollowsSlopesAtAnySpeed(t *testing.T) {
	hills := level(
		`..................`,
		`...../\...........`,
		`..ab####cd..abcd..`,
		`##################`)
	for _, speed := range []fixed.Num{fixed.Ratio(1, 3), fixed.One, fixed.Ratio(22, 3), 16 * fixed.One, 45 * fixed.One, 270 * fixed.One} {
		b, highest := bodyAt(8, 48), fixed.Max
		for _, velocity := range []fixed.Num{speed, -speed} {
			for range 270 * fixed.One / speed {
				before := b.Pos.X
				b.Vel = fixed.Vec2{X: velocity, Y: fixed.Half}
				hills.Move(b)
				require.True(t, b.Floor, "at %v, speed %v", b.Pos, velocity)
				require.Equal(t, before+velocity, b.Pos.X)
				highest = min(highest, b.Pos.Y)
			}
		}
		assert.Equal(t, xy(8, 48), b.Pos)
		assert.True(t, speed > 8*fixed.One || highest == 16*fixed.One)
	}

	b := bodyAt(40, 0)
	for range 3 {
		move(hills, b, 0, 100)
		assert.Equal(t, xy(40, 42), b.Pos, "it stands on its uphill corner, and does not slip")
	}
}

func TestWallsCeilingsAndOneWayTiles(t *testing.T) {
	room := level(
		`######`,
		`#....#`,
		`#--..#`,
		`#...\#`,
		`######`)
	b := bodyAt(24, 64)
	move(room, b, 30000, 0)
	assert.Equal(t, geom.Body{Pos: xy(60, 64), HalfWidth: b.HalfWidth, Height: b.Height, Floor: true, WallRight: true}, *b, "a slope's back is a wall")
	move(room, b, -30000, 0)
	assert.True(t, b.WallLeft && !b.WallRight)
	move(room, b, 0, -30000)
	assert.Equal(t, geom.Body{Pos: xy(20, 28), HalfWidth: b.HalfWidth, Height: b.Height, Ceiling: true}, *b)
	move(room, b, 0, 30000)
	assert.Equal(t, xy(20, 32), b.Pos)
	b.Drop = true
	move(room, b, 0, 1)
	assert.False(t, b.Floor)
	b.Drop = false
	move(room, b, 2, 100)
	assert.Equal(t, xy(22, 64), b.Pos)
	assert.Equal(t, xy(2, 0), b.Vel, "it slides")
}

func TestACeilingStopsAClimb(t *testing.T) {
	m := level(
		`.###`,
		`../#`,
		`####`)
	b := bodyAt(8, 32)
	move(m, b, 100, 0)
	assert.Equal(t, xy(32, 28), b.Pos)
	assert.True(t, b.WallRight && b.Floor)
}

func TestPlatformsCarryPushAndCrush(t *testing.T) {
	m := level(
		`######`,
		`.....#`,
		`.....#`,
		`######`)
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(10, 40), Max: xy(30, 42)}}}
	lift, rider, bystander := &m.Platforms[0], bodyAt(20, 40), bodyAt(44, 48)
	shift := func(x, y int) {
		lift.MoveBy(xy(x, y))
		move(m, rider, 0, 1)
		move(m, bystander, 0, 1)
	}
	shift(3, -6)
	shift(2, 9)
	assert.Equal(t, xy(25, 43), rider.Pos)
	assert.True(t, rider.Floor)
	shift(30, 0)
	assert.Equal(t, []fixed.Vec2{xy(55, 43), xy(69, 48)}, []fixed.Vec2{rider.Pos, bystander.Pos})
	assert.False(t, bystander.Crushed)
	shift(8, 0)
	assert.Equal(t, xy(76, 43), bystander.Pos, "it is squeezed out onto a low one")
	*bystander, lift.Rect.Min.Y, rider.Pos.Y = *bodyAt(76, 48), 38*fixed.One, 38*fixed.One
	shift(1, 0)
	assert.True(t, bystander.Crushed)
	shift(0, -20)
	assert.Equal(t, xy(64, 28), rider.Pos)
	assert.True(t, rider.Crushed)

	*lift, *rider = geom.Platform{Rect: geom.Rect{Min: xy(10, 60), Max: xy(30, 60)}, OneWay: true}, *bodyAt(20, 48)
	shift(0, -20)
	assert.Equal(t, xy(20, 40), rider.Pos, "it is picked up")
	shift(0, -20)
	assert.False(t, rider.Crushed || rider.Floor, "and scraped off")
}

func TestALedgeIsAWallOnlyAboveTheStep(t *testing.T) {
	for _, oneWay := range []bool{false, true} {
		for _, height := range []fixed.Num{-2 * fixed.One, -fixed.Epsilon, fixed.Epsilon, 2 * fixed.One, 2*fixed.One + 1} {
			m, b := level(`....`, `#..#`), bodyAt(8, 16)
			m.Platforms = []geom.Platform{{Rect: geom.Rect{Max: xy(32, 4)}, OneWay: oneWay}}
			m.Platforms[0].MoveTo(xy(16, 16).Sub(fixed.Vec2{Y: height}))
			m.Platforms[0].MoveBy(fixed.Vec2{})
			b.Step = 2 * fixed.One
			grounded := true
			for range 16 {
				move(m, b, 3, 1)
				grounded = grounded && b.Floor
			}
			assert.Equal(t, height <= b.Step, grounded && b.Pos == xy(56, 16), "%v, one way: %v", height, oneWay)
		}
	}
}

func TestAGrazeDoesNotCrushAndGrowthDoesNotPassACeiling(t *testing.T) {
	m, b := level(`....`, `####`, `....`, `####`), bodyAt(20, 16)
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(23, -5), Max: xy(40, 3)}}}
	m.Platforms[0].MoveBy(xy(0, 2))
	m.Move(b)
	assert.Equal(t, []any{xy(19, 16), false}, []any{b.Pos, b.Crushed})

	b = bodyAt(10, 48)
	b.Height = 40 * fixed.One
	assert.False(t, m.Fits(*b))
	m.Move(b)
	assert.Equal(t, []any{xy(10, 48), true}, []any{b.Pos, b.Crushed})
}

func TestABodyThatGrowsInACornerIsPutOutOfBothSides(t *testing.T) {
	m := level(`#####`, `#..-#`, `#\..#`, `#####`)
	for _, c := range []struct{ at, want fixed.Vec2 }{{xy(61, 49), xy(60, 48)}, {xy(19, 32), xy(20, 32)}, {xy(19, 27), xy(20, 28)}} {
		b := bodyAt(0, 0)
		b.Pos = c.at
		m.Move(b)
		assert.Equal(t, []any{c.want, false}, []any{b.Pos, b.Crushed})
	}
	post, astride := level(`.`), bodyAt(8, 30)
	post.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(8, 0), Max: xy(8, 90)}}}
	post.Move(astride)
	assert.True(t, astride.Crushed, "neither side is favoured")

	low, tall := level(`#`, `.`, `-`), bodyAt(8, 32)
	tall.Height = 17 * fixed.One
	low.Move(tall)
	assert.True(t, tall.Crushed, "it is not put through a one-way floor")
}

func TestAVehicleCarriesOnceInAnyOrder(t *testing.T) {
	parts := []geom.Rect{{Min: xy(0, 20), Max: xy(6, 22)}, {Min: xy(6, 20), Max: xy(30, 22)}, {Min: xy(0, 6), Max: xy(2, 20)}, {Min: xy(0, 4), Max: xy(30, 6)}}
	rapid.Check(t, func(t *rapid.T) {
		var m geom.TileMap
		for _, part := range rapid.Permutation(parts).Draw(t, "parts") {
			m.Platforms = append(m.Platforms, geom.Platform{Rect: part})
		}
		b, motion := bodyAt(6, 20), xy(rapid.IntRange(-40, 40).Draw(t, "x"), rapid.IntRange(-9, 9).Draw(t, "y"))
		for i := range m.Platforms {
			m.Platforms[i].MoveBy(motion)
		}
		move(&m, b, -1, 1)
		require.Equal(t, geom.Body{Pos: xy(6, 20).Add(motion), HalfWidth: b.HalfWidth, Height: b.Height, Floor: true, WallLeft: true}, *b)
	})
}

func TestNoSpeedTakesABodyOutOfAClosedVehicle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m geom.TileMap
		for _, side := range [][4]int{{-24, 0, 24, 1}, {-24, -41, 24, -40}, {-24, -40, -23, 0}, {23, -40, 24, 0}} {
			m.Platforms = append(m.Platforms, geom.Platform{Rect: geom.Rect{Min: xy(side[0], side[1]), Max: xy(side[2], side[3])}})
		}
		b, speed := bodyAt(0, -9), rapid.IntRange(-70, 70)
		for range 20 {
			motion := xy(speed.Draw(t, "x"), speed.Draw(t, "y"))
			for i := range m.Platforms {
				m.Platforms[i].MoveBy(motion)
			}
			move(&m, b, speed.Draw(t, "x")/4, speed.Draw(t, "y")/4)
			require.False(t, b.Crushed)
			require.True(t, geom.Box(m.Platforms[1].Rect.Min, m.Platforms[0].Rect.Max).Contains(b.Pos))
		}
	})
}

func TestBetweenTwoMovingPlatforms(t *testing.T) {
	m, b := geom.TileMap{Platforms: []geom.Platform{{Rect: geom.Rect{Min: xy(-8, -40), Max: xy(-4, 40)}}, {Rect: geom.Rect{Min: xy(4, -40), Max: xy(8, 40)}}}}, bodyAt(0, 0)
	m.Platforms[0].MoveBy(xy(8, 0))
	m.Platforms[1].MoveBy(fixed.Vec2{X: -fixed.Epsilon})
	m.Move(b)
	assert.Equal(t, []any{xy(0, 0), true}, []any{b.Pos, b.Crushed}, "a press")

	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(-40, 0), Max: xy(0, 4)}}, {Rect: geom.Rect{Max: xy(40, 4)}}}
	m.Platforms[0].MoveBy(xy(-2, 1))
	m.Platforms[1].MoveBy(xy(2, 1))
	for start, want := range map[int]int{-3: -5, 0: 0, 3: 5} {
		b = bodyAt(start, 0)
		m.Move(b)
		assert.Equal(t, xy(want, 1), b.Pos, "it rides what is under its middle")
	}
}

func TestAStepIsTakenOnlyWhereItHelps(t *testing.T) {
	m, b := level(`.#`, `..`, `##`), bodyAt(8, 32)
	b.Height, b.Step = 15*fixed.One, 4*fixed.One
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(16, 29), Max: xy(32, 30)}, OneWay: true}}
	move(m, b, 12, 1)
	assert.Equal(t, xy(20, 32), b.Pos, "a shelf under a low roof")

	b.Pos, b.Vel, m.Tiles = xy(11, 31), fixed.Vec2{}, nil
	m.Platforms = append(m.Platforms, geom.Platform{Rect: geom.Rect{Min: xy(0, 31), Max: xy(20, 32)}, Moved: xy(3, 0)})
	m.Move(b)
	assert.Equal(t, xy(14, 29), b.Pos, "a rider")
}

func TestWhatAPlatformLeavesAlone(t *testing.T) {
	m := level(`....`, `##..`)
	for _, p := range []geom.Platform{
		{Rect: geom.Rect{Min: xy(40, 16), Max: xy(60, 18)}, Moved: xy(8, 0)},              // leaves from under its toes
		{Rect: geom.Rect{Min: xy(20, 8), Max: xy(28, 9)}, Moved: xy(8, 0), OneWay: true},  // comes from the side
		{Rect: geom.Rect{Min: xy(20, 8), Max: xy(40, 9)}, Moved: xy(0, 8), OneWay: true},  // and from above
		{Rect: geom.Rect{Min: xy(0, 16), Max: xy(32, 18)}, Moved: xy(0, 0), OneWay: true}, // stands still
	} {
		b := bodyAt(29, 16)
		m.Platforms = []geom.Platform{p}
		m.Move(b)
		assert.Equal(t, []any{xy(29, 16), false}, []any{b.Pos, b.Crushed})
	}

	m, b := level(`\...`, `#\..`, `####`), bodyAt(12, 8)
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(9, -9), Max: xy(12, 2)}, Moved: xy(4, 0)}}
	m.Move(b)
	assert.Equal(t, []any{xy(16, 12), true}, []any{b.Pos, b.Floor}, "one that it pushes down a slope stays on it")
}

func TestAClimbMeetsAPlatformFromTheSideIfItIsAlreadyHigher(t *testing.T) {
	m, b := level(`../`, `###`), bodyAt(28, 16)
	m.Platforms = []geom.Platform{{Rect: geom.Rect{Min: xy(35, 0), Max: xy(60, 3)}}}
	b.HalfWidth, b.Pos.X = 8*fixed.One, 24*fixed.One
	move(m, b, 5, 0)
	assert.Equal(t, []any{xy(27, 13), true}, []any{b.Pos, b.WallRight})
}

func TestABodyIsPutOutOfWhatItStartsIn(t *testing.T) {
	m := level(`###`, `###`, `###`)
	for start, want := range map[[2]int]fixed.Vec2{{20, 3}: xy(20, 0), {49, 30}: xy(52, 30), {20, 58}: xy(20, 60), {24, 30}: xy(24, 30)} {
		b := bodyAt(start[0], start[1])
		m.Move(b)
		assert.Equal(t, want, b.Pos)
		assert.Equal(t, start[0] == 24, b.Crushed)
	}
}

// solids gives a map's tiles and platforms as shapes, whose tests the oracle has checked.
func solids(m *geom.TileMap) (shapes []geom.Shape) {
	heights := map[geom.Tile][2]fixed.Num{
		geom.Solid: {2, 2}, geom.Rise: {0, 2}, geom.Fall: {2, 0}, geom.RiseLow: {0, 1}, geom.RiseHigh: {1, 2}, geom.FallHigh: {2, 1}, geom.FallLow: {1, 0},
	}
	for i, tile := range m.Tiles {
		if height, solid := heights[tile]; solid {
			size := m.TileSize
			shape, _ := geom.Polygon(fixed.Vec2{}, fixed.Vec2{X: size}, fixed.Vec2{Y: -height[0] * size / 2}, fixed.Vec2{X: size, Y: -height[1] * size / 2})
			shapes = append(shapes, shape.Moved(m.Origin.Add(xy(i%int(m.Columns), i/int(m.Columns)+1).Scale(size))))
		}
	}
	for _, p := range m.Platforms {
		if !p.OneWay {
			shapes = append(shapes, geom.Box(p.Rect.Min, p.Rect.Max))
		}
	}
	return shapes
}

func mirrorRect(r geom.Rect) geom.Rect {
	return geom.Rect{Min: fixed.Vec2{X: -r.Max.X, Y: r.Min.Y}, Max: fixed.Vec2{X: -r.Min.X, Y: r.Max.Y}}
}

func mirrorMap(m *geom.TileMap) *geom.TileMap {
	other := &geom.TileMap{Origin: mirror(m.Origin.Add(fixed.Vec2{X: m.TileSize * fixed.Num(m.Columns)})), TileSize: m.TileSize, Columns: m.Columns}
	for row := range slices.Chunk(m.Tiles, int(m.Columns)) {
		for _, tile := range slices.Backward(row) {
			other.Tiles = append(other.Tiles, opposites[tile])
		}
	}
	for _, p := range slices.Backward(m.Platforms) {
		other.Platforms = append(other.Platforms, geom.Platform{Rect: mirrorRect(p.Rect), Moved: mirror(p.Moved), OneWay: p.OneWay})
	}
	return other
}

func mirrorBody(b geom.Body) geom.Body {
	b.Pos, b.Vel, b.WallLeft, b.WallRight = mirror(b.Pos), mirror(b.Vel), b.WallRight, b.WallLeft
	return b
}

func TestBodiesStayInTheOpenAndMirror(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const side = 8
		unit := rapid.SampledFrom([]fixed.Num{1, 7, fixed.One, 200 * fixed.One}).Draw(t, "unit") // an eighth of a tile
		fine := rapid.Bool().Draw(t, "fine")
		num := func(least, most int32) fixed.Num {
			if fine {
				return fixed.Num(rapid.Int32Range(least*int32(unit), most*int32(unit)).Draw(t, "raw"))
			}
			return fixed.Num(rapid.Int32Range(least, most).Draw(t, "eighths")) * unit
		}
		vec := func(least, most int32) fixed.Vec2 { return fixed.Vec2{X: num(least, most), Y: num(least, most)} }
		m := &geom.TileMap{Origin: vec(-60, 0), TileSize: 8 * unit, Columns: side}
		for i := range side * side {
			tile := geom.Tile(max(rapid.IntRange(-12, 8).Draw(t, "tile"), 0))
			if i < side || i >= side*(side-1) || i%side == 0 || i%side == side-1 {
				tile = geom.Solid
			}
			m.Tiles = append(m.Tiles, tile)
		}
		for range rapid.IntRange(0, 3).Draw(t, "platforms") {
			corner := m.Origin.Add(vec(8, 50))
			m.Platforms = append(m.Platforms, geom.Platform{Rect: geom.Rect{Min: corner, Max: corner.Add(vec(0, 16))}, OneWay: rapid.Bool().Draw(t, "one way")})
		}
		inside := geom.Box(m.Origin.Add(xy(1, 1).Scale(m.TileSize)), m.Origin.Add(xy(side-1, side-1).Scale(m.TileSize)))
		var bodies [2]geom.Body
		for i := range bodies {
			bodies[i] = geom.Body{Pos: m.Origin.Add(vec(20, 44)), HalfWidth: num(1, 6), Height: num(1, 12), Step: max(num(-9, 9), 0)}
		}
		check := func(b, opposite geom.Body) {
			require.Equal(t, mirrorBody(b), opposite)
			if b.Crushed {
				return
			}
			require.True(t, m.Fits(b))
			box := geom.Box(b.Bounds().Min, b.Bounds().Max)
			for _, solid := range solids(m) {
				_, overlaps := geom.Overlap(box, solid)
				require.False(t, overlaps, "%+v is in %v", b, solid.AppendCorners(nil))
			}
			require.True(t, inside.Contains(b.Pos), "%+v has left the room", b)
		}
		for range 30 {
			for i := range m.Platforms {
				if m.Platforms[i].MoveBy(vec(-2, 2)); i == 1 && rapid.Bool().Draw(t, "vehicle") {
					m.Platforms[i].MoveBy(m.Platforms[0].Moved)
				}
			}
			mirrored := mirrorMap(m)
			for i := range bodies {
				b, speed := &bodies[i], rapid.SampledFrom([]int32{3, 10, 150}).Draw(t, "speed")
				b.Vel, b.Drop = vec(-speed, speed), rapid.Bool().Draw(t, "drop")
				opposite := mirrorBody(*b)
				m.Move(b)
				mirrored.Move(&opposite)
				check(*b, opposite)
			}
			a, b, facing := mirrorBody(bodies[0]), mirrorBody(bodies[1]), rapid.Bool().Draw(t, "facing")
			m.PushApart(&bodies[0], &bodies[1], facing, fixed.Max)
			mirrored.PushApart(&b, &a, facing, fixed.Max)
			check(bodies[0], a)
			check(bodies[1], b)
		}
	})
}

func TestPushApart(t *testing.T) {
	fighter := func(x int) geom.Rect { return bodyAt(x, 32).Bounds() }
	arena := level(`#....#`, `#....#`, `######`)
	for _, c := range []struct {
		name         string
		a, b         int
		aFacesRight  bool
		wantA, wantB int
	}{
		{"apart", 30, 38, true, 30, 38},
		{"by halves", 40, 44, false, 38, 46},
		{"one is cornered", 21, 23, true, 20, 28},
		{"level, so a goes backward", 40, 40, false, 44, 36},
		{"level in the corner", 76, 76, true, 68, 76},
	} {
		moveA, moveB := geom.PushApart(fighter(c.a), fighter(c.b), c.aFacesRight, 16*fixed.One, 80*fixed.One)
		assert.Equal(t, []int{c.wantA, c.wantB}, []int{c.a + moveA.Int(), c.b + moveB.Int()}, c.name)
		a, b := bodyAt(c.a, 32), bodyAt(c.b, 32)
		arena.PushApart(a, b, c.aFacesRight, fixed.Max)
		assert.Equal(t, []fixed.Vec2{xy(c.wantA, 32), xy(c.wantB, 32)}, []fixed.Vec2{a.Pos, b.Pos}, c.name)
	}
	a, b := bodyAt(40, 32), bodyAt(41, 32)
	arena.PushApart(a, b, true, 2*fixed.One)
	assert.Equal(t, []fixed.Vec2{xy(39, 32), xy(42, 32)}, []fixed.Vec2{a.Pos, b.Pos}, "they jostle")

	checkScenes(t, func(t *rapid.T, s scene) {
		small := func() fixed.Vec2 { return s.vec().Div(4 * fixed.One) }
		a, b, stage := geom.Box(small(), small()).Bounds(), geom.Box(small(), small()).Bounds(), geom.Box(small(), small()).Bounds()
		facing := rapid.Bool().Draw(t, "facing")
		moveA, moveB := geom.PushApart(a, b, facing, stage.Min.X, stage.Max.X)
		oppositeB, oppositeA := geom.PushApart(mirrorRect(b), mirrorRect(a), facing, -stage.Max.X, -stage.Min.X)
		require.Equal(t, []fixed.Num{-moveA, -moveB}, []fixed.Num{oppositeA, oppositeB})
		if a.Max.X-a.Min.X <= stage.Max.X-stage.Min.X-(b.Max.X-b.Min.X) {
			a, b = a.Moved(fixed.Vec2{X: moveA}), b.Moved(fixed.Vec2{X: moveB})
			_, overlaps := geom.Overlap(geom.Box(a.Min, a.Max), geom.Box(b.Min, b.Max))
			require.False(t, overlaps)
			require.True(t, min(a.Min.X, b.Min.X) >= stage.Min.X && max(a.Max.X, b.Max.X) <= stage.Max.X)
		}
	})
}
