package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

func TestVectorCases(t *testing.T) {
	const one = fixed.One
	var origin fixed.Vec2
	far := fixed.Vec2{X: 300 * one, Y: 400 * one}
	assert.Equal(t, 500*one, far.Len())
	assert.True(t, far.Within(origin, 500*one))
	assert.False(t, far.Within(origin, 500*one-1))
	assert.False(t, fixed.Vec2{X: 200 * one}.Within(origin, 100*one))
	assert.False(t, origin.Within(origin, -1))
	assert.Equal(t, origin, origin.Normalize())
	assert.Equal(t, fixed.HalfPi, fixed.Vec2{Y: 1}.Angle())

	corner := fixed.Vec3{X: fixed.Min, Y: fixed.Min, Z: fixed.Min}
	assert.Equal(t, fixed.Max, corner.Dot(corner))
	assert.Equal(t, fixed.Min, corner.Dot(corner.Neg()))
	assert.Equal(t, fixed.Max, corner.Len())
	assert.False(t, corner.Within(corner.Neg(), fixed.Max))
	assert.Equal(t, corner, corner.Rotate(fixed.Vec3{}, one))
	assert.Equal(t, corner, corner.Rotate(corner, one))
}

func TestVec3IsCorrectlyRounded(t *testing.T) {
	squaredDist := func(v, w fixed.Vec3) *big.Rat {
		sum := new(big.Rat)
		for _, pair := range [][2]fixed.Num{{v.X, w.X}, {v.Y, w.Y}, {v.Z, w.Z}} {
			gap := minus(exact(pair[0]), exact(pair[1]))
			sum.Add(sum, gap.Mul(gap, gap))
		}
		return sum
	}
	cross := func(a, b, c, d fixed.Num) fixed.Num { return nearest(minus(product(a, b), product(c, d))) }
	r := rng.New(6)
	for range 3000 {
		v, w := drawVec3(&r), drawVec3(&r)
		squared := squaredDist(v, w)
		require.Equal(t, nearest(plus(product(v.X, w.X), plus(product(v.Y, w.Y), product(v.Z, w.Z)))), v.Dot(w), "%v %v", v, w)
		require.Equal(t, fixed.Vec3{X: cross(v.Y, w.Z, v.Z, w.Y), Y: cross(v.Z, w.X, v.X, w.Z), Z: cross(v.X, w.Y, v.Y, w.X)}, v.Cross(w), "%v %v", v, w)
		require.Equal(t, nearestRoot(squaredDist(v, fixed.Vec3{})), v.Len(), "%v", v)
		require.Equal(t, nearestRoot(squared), v.Dist(w), "%v %v", v, w)
		for _, radius := range []fixed.Num{v.Dist(w), v.Dist(w) - 1, draw(&r)} {
			require.Equal(t, radius >= 0 && squared.Cmp(product(radius, radius)) <= 0, v.Within(w, radius), "%v %v %v", v, w, radius)
		}
	}
}

func TestVec2IsVec3InAnyPlane(t *testing.T) {
	lift := func(v fixed.Vec2) fixed.Vec3 { return fixed.Vec3{Y: v.X, Z: v.Y} }
	r := rng.New(7)
	for range 3000 {
		v, w, k := drawVec2(&r), drawVec2(&r), draw(&r)
		p, q := lift(v), lift(w)
		require.Equal(t,
			[]fixed.Vec3{p.Add(q), p.Sub(q), p.Neg(), p.Scale(k), p.Div(k), p.Lerp(q, k), p.Normalize()},
			[]fixed.Vec3{lift(v.Add(w)), lift(v.Sub(w)), lift(v.Neg()), lift(v.Scale(k)), lift(v.Div(k)), lift(v.Lerp(w, k)), lift(v.Normalize())},
			"%v %v %v", v, w, k)
		require.Equal(t,
			[]fixed.Num{p.Dot(q), p.Cross(q).X, p.Len(), p.Dist(q)},
			[]fixed.Num{v.Dot(w), v.Cross(w), v.Len(), v.Dist(w)}, "%v %v", v, w)
		require.Equal(t, p.Within(q, k), v.Within(w, k), "%v %v %v", v, w, k)
	}
}

func floats(v fixed.Vec3) [3]float64 { return [3]float64{v.X.Float64(), v.Y.Float64(), v.Z.Float64()} }

func unit(v fixed.Vec3) [3]float64 {
	f := floats(v)
	length := max(math.Hypot(f[0], math.Hypot(f[1], f[2])), math.SmallestNonzeroFloat64)
	return [3]float64{f[0] / length, f[1] / length, f[2] / length}
}

func rotated(v, axis fixed.Vec3, angle fixed.Num) (out [3]float64) {
	p, k := floats(v), unit(axis)
	sin, cos := math.Sincos(angle.Float64())
	along := (k[0]*p[0] + k[1]*p[1] + k[2]*p[2]) * (1 - cos)
	for x := range out {
		y, z := (x+1)%3, (x+2)%3
		out[x] = p[x]*cos + (k[y]*p[z]-k[z]*p[y])*sin + k[x]*along
	}
	return out
}

func TestVectorAccuracy(t *testing.T) {
	var worst worstError
	r := rng.New(8)
	for range samples(20_000) {
		v, axis, angle := drawVec3(&r), drawVec3(&r), draw(&r)
		observe := func(got fixed.Vec3, want [3]float64) {
			for i, component := range []fixed.Num{got.X, got.Y, got.Z} {
				worst.observe(component, want[i], [2]fixed.Num{v.X, angle})
			}
		}
		observe(v.Normalize(), unit(v))
		if axis != (fixed.Vec3{}) {
			observe(v.Rotate(axis, angle), rotated(v, axis, angle))
		}
		flat := fixed.Vec2{X: v.X, Y: v.Y}.Rotate(angle)
		observe(fixed.Vec3{X: flat.X, Y: flat.Y, Z: v.Z}, rotated(v, fixed.Vec3{Z: 1}, angle))
	}
	worst.assertWithin(t, 0.501)
}

func TestRotationMirrors(t *testing.T) {
	r := rng.New(9)
	for range 3000 {
		v, angle := fixed.Vec2{X: draw(&r) / 2, Y: draw(&r) / 2}, draw(&r)/2
		turned := v.Rotate(angle)
		require.Equal(t, fixed.Vec2{X: -turned.X, Y: turned.Y}, fixed.Vec2{X: -v.X, Y: v.Y}.Rotate(-angle), "%v %v", v, angle)
	}
}
