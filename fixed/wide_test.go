package fixed_test

import (
	"encoding/json"
	"math/big"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

func drawWide(r *rng.Rand) fixed.Wide {
	switch r.IntN(8) {
	case 0:
		return draw(r).Wide()
	case 1: // around a power of two, and so around both ends of the range
		return fixed.Wide(1-2*r.IntN(2))<<r.IntN(64) + edges[r.IntN(11)].Wide()
	}
	return fixed.Wide(r.Uint64()) >> r.IntN(64)
}

func exactWide(a fixed.Wide) *big.Rat { return big.NewRat(int64(a), int64(fixed.WideOne)) }
func times(a, b *big.Rat) *big.Rat    { return new(big.Rat).Mul(a, b) }

func rounded(x *big.Rat) *big.Int {
	x = plus(x, big.NewRat(int64(x.Sign()), 2))
	return new(big.Int).Quo(x.Num(), x.Denom())
}

func clampedWide(raw *big.Int) fixed.Wide {
	switch {
	case raw.IsInt64():
		return fixed.Wide(raw.Int64())
	case raw.Sign() < 0:
		return fixed.WideMin
	}
	return fixed.WideMax
}

func nearestWide(x *big.Rat) fixed.Wide { return clampedWide(rounded(times(x, big.NewRat(1<<16, 1)))) }

func nearestWideRoot(x *big.Rat) fixed.Wide {
	halves := new(big.Int).Sqrt(times(x, big.NewRat(1<<34, 1)).Num())
	return clampedWide(halves.Rsh(halves.Add(halves, big.NewInt(1)), 1))
}

func TestWideIsCorrectlyRounded(t *testing.T) {
	r := rng.New(21)
	whole := func(n *big.Int) fixed.Wide { return nearestWide(new(big.Rat).SetInt(n)) }
	floor := func(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }
	for range 10_000 {
		a, b, k := drawWide(&r), drawWide(&r), draw(&r)
		x, y := exactWide(a), exactWide(b)
		check := func(name string, want, got fixed.Wide) {
			if want != got {
				t.Fatalf("%s of raw %d, %d, %d is %d, not %d", name, a, b, k, got, want)
			}
		}
		check("Add", nearestWide(plus(x, y)), a.Add(b))
		check("Sub", nearestWide(minus(x, y)), a.Sub(b))
		check("Mul", nearestWide(times(x, y)), a.Mul(b))
		check("Neg", nearestWide(new(big.Rat).Neg(x)), a.Neg())
		check("Abs", nearestWide(new(big.Rat).Abs(x)), a.Abs())
		check("Lerp", nearestWide(plus(x, times(minus(y, x), exact(k)))), a.Lerp(b, k))
		check("Hypot", nearestWideRoot(plus(times(x, x), times(y, y))), fixed.Hypot(a, b))
		check("Sqrt", nearestWideRoot(exactWide(max(a, 0))), a.Sqrt())
		check("Floor", whole(floor(x)), a.Floor())
		check("Ceil", whole(new(big.Int).Neg(floor(new(big.Rat).Neg(x)))), a.Ceil())
		check("Round", whole(rounded(x)), a.Round())
		check("WideFromInt", whole(big.NewInt(int64(a))), fixed.WideFromInt(int64(a)))
		check("Num", nearest(x).Wide(), a.Num().Wide())
		if b != 0 {
			check("Div", nearestWide(new(big.Rat).Quo(x, y)), a.Div(b))
		}
		parsed, err := fixed.ParseWide(a.String())
		require.NoError(t, err)
		check("ParseWide", a, parsed)
	}
}

func TestWideAtItsEdges(t *testing.T) {
	const one = fixed.WideOne
	assert.Equal(t, []fixed.Wide{fixed.WideMax, fixed.WideMin, 0}, []fixed.Wide{one.Div(0), one.Neg().Div(0), fixed.WideRatio(0, 0)})
	assert.Equal(t, []fixed.Wide{0, 0, -one}, []fixed.Wide{one.Mod(0), fixed.WideMin.Mod(-1), (-7 * one).Mod(3 * one)})
	assert.Equal(t, []fixed.Wide{one, 2 * one}, []fixed.Wide{fixed.WideMax.Clamp(0, one), one.Clamp(2*one, 0)})
	assert.Equal(t, int64(-2), fixed.WideRatio(-5, 2).Int())
	assert.Equal(t, -2.5, fixed.WideRatio(-5, 2).Float64())
	assert.Equal(t, "-140737488355328 140737488355327.99998", fixed.WideMin.String()+" "+fixed.WideMax.String())

	for text, want := range map[string]fixed.Wide{"140737488355328": fixed.WideMax, "-140737488355328.00001": fixed.WideMin, "1e99": fixed.WideMax} {
		got, err := fixed.ParseWide(text)
		require.ErrorIs(t, err, strconv.ErrRange, text)
		assert.Equal(t, want, got, text)
	}
	var decoded []fixed.Wide
	require.NoError(t, json.Unmarshal([]byte(`[1e9, "-0.5"]`), &decoded))
	encoded, err := json.Marshal(decoded)
	require.NoError(t, err)
	assert.JSONEq(t, `["1000000000", "-0.5"]`, string(encoded))
}

func TestProductsOfVectorsAreCorrectlyRounded(t *testing.T) {
	r := rng.New(22)
	dot := func(v, w fixed.Vec3) *big.Rat {
		return plus(plus(product(v.X, w.X), product(v.Y, w.Y)), product(v.Z, w.Z))
	}
	for i := range 4000 {
		v, w := drawVec3(&r), drawVec3(&r)
		if i%2 == 0 {
			v.Z, w.Z = 0, 0
			a, b := fixed.Vec2{X: v.X, Y: v.Y}, fixed.Vec2{X: w.X, Y: w.Y}
			projected, reflected := a.Project(b), a.Reflect(b)
			require.Equal(t, nearestWide(minus(product(a.X, b.Y), product(a.Y, b.X))), a.CrossWide(b))
			require.Equal(t, []fixed.Wide{v.LenSq(), v.DistSq(w), v.DotWide(w)}, []fixed.Wide{a.LenSq(), a.DistSq(b), a.DotWide(b)})
			require.Equal(t, []fixed.Vec3{v.Project(w), v.Reflect(w)}, []fixed.Vec3{{X: projected.X, Y: projected.Y}, {X: reflected.X, Y: reflected.Y}})
		}
		require.Equal(t, nearestWide(dot(v, w)), v.DotWide(w))
		require.Equal(t, nearestWide(dot(v, v)), v.LenSq())
		require.Equal(t, nearestWide(minus(plus(dot(v, v), dot(w, w)), plus(dot(v, w), dot(v, w)))), v.DistSq(w))

		k := new(big.Rat)
		if w != (fixed.Vec3{}) {
			k.Quo(dot(v, w), dot(w, w))
		}
		along := func(c fixed.Num) *big.Rat { return times(k, exact(c)) }
		bounced := func(start, c fixed.Num) fixed.Num { return nearest(minus(exact(start), plus(along(c), along(c)))) }
		require.Equal(t, fixed.Vec3{X: nearest(along(w.X)), Y: nearest(along(w.Y)), Z: nearest(along(w.Z))}, v.Project(w))
		require.Equal(t, fixed.Vec3{X: bounced(v.X, w.X), Y: bounced(v.Y, w.Y), Z: bounced(v.Z, w.Z)}, v.Reflect(w))
	}
	assert.Zero(t, fixed.Vec2{X: fixed.One}.Project(fixed.Vec2{}))
	assert.Equal(t, fixed.Vec2{X: fixed.One}, fixed.Vec2{X: fixed.One}.Reflect(fixed.Vec2{}))
}
