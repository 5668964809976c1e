package entity

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
)

func exactSquaredDistance(a, b fixed.Vec2) *big.Int {
	x, y := big.NewInt(int64(a.X)-int64(b.X)), big.NewInt(int64(a.Y)-int64(b.Y))
	return x.Add(x.Mul(x, x), y.Mul(y, y))
}

func TestQueriesAgreeWithAPlainSearch(t *testing.T) {
	whole := rapid.Map(rapid.IntRange(-12, 12), fixed.FromInt) // for ties and exact hits
	wild := rapid.OneOf(whole, rapid.SampledFrom([]fixed.Num{fixed.Min, fixed.Max}), rapid.Map(rapid.Int32(), func(n int32) fixed.Num { return fixed.Num(n) }))
	var g Grid
	rapid.Check(t, func(t *rapid.T) {
		num := rapid.SampledFrom([]*rapid.Generator[fixed.Num]{whole, wild}).Draw(t, "spread")
		point := rapid.Custom(func(t *rapid.T) fixed.Vec2 { return fixed.Vec2{X: num.Draw(t, "x"), Y: num.Draw(t, "y")} })
		points := rapid.SliceOfN(point, 0, 100).Draw(t, "points")
		g.Cell = num.Draw(t, "cell")
		g.Build(points)
		for range 20 {
			center, radius := point.Draw(t, "center"), wild.Draw(t, "radius")
			accept := func(i int) bool { return i%3 != 0 }
			within, nearest := []int{99}, -1
			for i, p := range points {
				if !p.Within(center, radius) {
					continue
				}
				within = append(within, i)
				if accept(i) && (nearest < 0 || exactSquaredDistance(p, center).Cmp(exactSquaredDistance(points[nearest], center)) < 0) {
					nearest = i
				}
			}
			require.Equal(t, within, g.AppendWithin([]int{99}, center, radius))
			got, ok := g.Nearest(center, radius, accept)
			require.Equal(t, nearest >= 0, ok)
			require.Equal(t, max(nearest, 0), got)
		}
	})
}

func TestMaxPerCellKeepsTheLowestIndices(t *testing.T) {
	g := Grid{MaxPerCell: 2}
	assert.Empty(t, g.AppendWithin(nil, fixed.Vec2{}, fixed.Max), "before any Build")
	points := make([]fixed.Vec2, 100)
	points[50].X, points[70].Y = 3*fixed.One, fixed.One
	g.Build(points)
	assert.Equal(t, []int{0, 1, 50, 70}, g.AppendWithin(nil, fixed.Vec2{}, fixed.Max))
	every := make([]int32, len(points))
	for i := range every {
		every[i] = int32(i)
	}
	assert.ElementsMatch(t, every, g.Order(), "the hidden ones too")
}
