package fixed_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// drawCrowd returns points of every magnitude, up to a few blocks of 64 of them.
func drawCrowd(t *rapid.T) ([]fixed.Vec2, *rng.Rand) {
	r := rng.New(rapid.Uint64().Draw(t, "seed"))
	points := make([]fixed.Vec2, r.IntN(200)>>r.IntN(4))
	for i := range points {
		points[i] = drawVec2(&r)
	}
	return points, &r
}

// checkMulAdd works within one array, so that the slices may overlap in any way
// and a write outside dst shows.
func checkMulAdd(t require.TestingT, all []fixed.Vec2, dst, src, n int, k fixed.Num) {
	want, got := slices.Clone(all), slices.Clone(all)
	for i := 0; i < n && src+i < len(all); i++ {
		want[dst+i] = want[dst+i].Add(want[src+i].Scale(k))
	}
	fixed.MulAdd(got[dst:dst+n], got[src:], k)
	require.Equal(t, want, got, "dst %d, src %d, n %d, k %d", dst, src, n, k)
}

func TestMulAddIsTheScalarMethodsHoweverTheSlicesOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all, r := drawCrowd(t)
		for range 40 {
			dst := r.IntN(len(all) + 1)
			for _, src := range []int{r.IntN(len(all) + 1), min(max(dst+r.Range(-5, 6), 0), len(all))} {
				checkMulAdd(t, all, dst, src, r.IntN(len(all)-dst+1), draw(r))
			}
		}
	})
}

func TestMulAddRoundsAndSaturatesAtTheEdges(t *testing.T) {
	// Odd operands times Half are ties, and those around brink begin to saturate.
	for _, k := range append([]fixed.Num{3 * fixed.Half, -3 * fixed.One, 12345678, -fixed.One - 1}, edges...) {
		operands := slices.Clone(edges)
		for step := fixed.Num(-2); step <= 2; step++ {
			brink := fixed.Max.Div(k).Add(step)
			operands = append(operands, brink, brink.Neg())
		}
		var dst, src []fixed.Vec2
		for _, a := range edges {
			for _, b := range operands {
				dst, src = append(dst, fixed.Vec2{X: a, Y: ^a}), append(src, fixed.Vec2{X: b, Y: b})
			}
		}
		checkMulAdd(t, append(dst, src...), 0, len(dst), len(dst), k)
	}
}

func TestSquaredDistsAreExact(t *testing.T) {
	square := func(a, b fixed.Num) uint64 {
		gap := uint64(min(int64(max(a, b))-int64(min(a, b)), 1<<31))
		return gap * gap
	}
	rapid.Check(t, func(t *rapid.T) {
		points, r := drawCrowd(t)
		for _, center := range []fixed.Vec2{drawVec2(r), drawVec2(r), {X: fixed.Min, Y: fixed.Max}} {
			want, got := make([]uint64, len(points)+8), make([]uint64, len(points)+8)
			n := r.IntN(len(got) + 1)
			for i, p := range points[:min(n, len(points))] {
				want[i] = square(p.X, center.X) + square(p.Y, center.Y)
			}
			fixed.SquaredDists(got[:n], points, center)
			require.Equal(t, want, got)
		}
	})
}

func TestAppendWithinIsWithin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points, r := drawCrowd(t)
		center := fixed.Vec2{X: anyNum.Draw(t, "x"), Y: anyNum.Draw(t, "y")}
		unit := draw(r).Abs() / 5
		for range len(points) / 4 { // on the rim, and far beyond any
			points[r.IntN(len(points))] = center.Add(fixed.Vec2{X: 3 * unit, Y: -4 * unit})
			points[r.IntN(len(points))] = fixed.Vec2{X: center.X ^ fixed.Min, Y: center.Y ^ fixed.Min}
		}
		for _, radius := range []fixed.Num{5 * unit, 5*unit - 1, 0, draw(r), fixed.Max, fixed.Min} {
			want := []int{-1}
			for i, p := range points {
				if p.Within(center, radius) {
					want = append(want, i)
				}
			}
			require.Equal(t, want, fixed.AppendWithin([]int{-1}, points, center, radius), "radius %d", radius)
		}
	})
}
