package nav_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
)

func TestSightIsARayThatTouchesNoBlockedCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid, _ := nav.NewGrid(9, 7)
		var walls []geom.Shape
		for range r.IntN(10) {
			c, half := randomCell(&r, grid), fixed.Vec2{X: fixed.Half, Y: fixed.Half}
			grid.SetBlocked(c, true)
			walls = append(walls, geom.Box(c.Center().Sub(half), c.Center().Add(half)))
		}
		for range 200 {
			// Quarters bring lines through corners, and ends on borders.
			offset := func() fixed.Num {
				return [...]fixed.Num{0, fixed.One / 4, -fixed.Half, r.Fixed() - fixed.Half}[r.IntN(4)]
			}
			spot := func() fixed.Vec2 { return randomCell(&r, grid).Center().Add(fixed.Vec2{X: offset(), Y: offset()}) }
			from, to := spot(), spot()
			touches := func(wall geom.Shape) bool {
				_, hits := geom.Cast(from, to.Sub(from), wall)
				return hits || wall.Contains(from)
			}
			sees := grid.Sees(from, to)
			require.Equal(t, sees, grid.Sees(to, from))
			if onBorder := slices.ContainsFunc([]fixed.Num{from.X, from.Y, to.X, to.Y}, func(c fixed.Num) bool { return c == c.Floor() }); !onBorder || !sees {
				require.Equal(t, !sees, slices.ContainsFunc(walls, touches), "from %v to %v", from, to)
			}
		}
	})
}

func TestASmoothPathIsClearAndNoLonger(t *testing.T) {
	var finder nav.Finder
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid := randomGrid(&r)
		for range 10 {
			path, found := finder.Path(nil, grid, randomCell(&r, grid), randomCell(&r, grid))
			if !found {
				continue
			}
			smooth, length := grid.Smooth(slices.Clone(path)), 0.0
			require.Equal(t, []nav.Cell{path[0], path[len(path)-1]}, []nav.Cell{smooth[0], smooth[len(smooth)-1]})
			for i, c := range smooth[1:] {
				require.True(t, grid.Sees(smooth[i].Center(), c.Center()))
				length += smooth[i].Center().Dist(c.Center()).Float64()
			}
			require.LessOrEqual(t, length, lengthOf(t, grid, path)+0.01)
			if grid.Sees(path[0].Center(), path[len(path)-1].Center()) {
				require.LessOrEqual(t, len(smooth), 2)
			}
		}
	})
	grid := gridOf(t, ".........", ".........", "########.", "########.")
	path, _ := finder.Path(nil, grid, cell(0, 0), cell(8, 3))
	assert.Equal(t, []nav.Cell{cell(0, 0), cell(8, 1), cell(8, 3)}, grid.Smooth(path))
}

func TestSlideStopsAtWallsAtAnySpeed(t *testing.T) {
	grid := gridOf(t, "...#.", "..#..", ".....")
	const edge = fixed.One - fixed.Epsilon
	for motion, want := range map[fixed.Vec2]fixed.Vec2{
		{X: fixed.Max}:                    {X: 2*fixed.One + edge, Y: fixed.Half},
		{X: fixed.Min, Y: fixed.Max}:      {Y: 2*fixed.One + edge},
		{X: 2 * fixed.One, Y: fixed.One}:  {X: 5 * fixed.Half, Y: edge},
		{X: fixed.One, Y: -9 * fixed.One}: {X: 3 * fixed.Half},
	} {
		assert.Equal(t, want, grid.Slide(cell(0, 0).Center(), motion))
	}
}
