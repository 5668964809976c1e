package int256

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (x Int) big() *big.Int {
	v := big.NewInt(int64(x.w3))
	for _, word := range []uint64{x.w2, x.w1, x.w0} {
		v.Add(v.Lsh(v, 64), new(big.Int).SetUint64(word))
	}
	return v
}

// upTo draws numbers of every length up to so many bits, with long runs of ones and zeros.
func upTo(bits uint) *rapid.Generator[Int] {
	word := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{0, 1, 1 << 63, 1<<63 - 1, math.MaxUint64}))
	return rapid.Custom(func(t *rapid.T) Int {
		x := Int{word.Draw(t, "w0"), word.Draw(t, "w1"), word.Draw(t, "w2"), word.Draw(t, "w3")}
		x = x.shr(256 - rapid.UintRange(0, bits).Draw(t, "bits"))
		if rapid.Bool().Draw(t, "negative") {
			return x.Neg()
		}
		return x
	})
}

func same(t *rapid.T, want *big.Int, got Int) { require.Equal(t, want.String(), got.big().String()) }

func saturated(v *big.Int) int64 {
	switch {
	case v.IsInt64():
		return v.Int64()
	case v.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

func TestArithmeticIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			split := rapid.UintRange(0, 254).Draw(t, "split")
			x, y := upTo(split).Draw(t, "x"), upTo(254-split).Draw(t, "y")
			same(t, new(big.Int).Add(x.big(), y.big()), x.Add(y))
			same(t, new(big.Int).Sub(x.big(), y.big()), x.Sub(y))
			same(t, new(big.Int).Mul(x.big(), y.big()), x.Mul(y))
			same(t, new(big.Int).Lsh(y.big(), split), y.Shl(split))
			require.Equal(t, x.big().Cmp(y.big()), x.Cmp(y))

			a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
			same(t, new(big.Int).Mul(big.NewInt(a), big.NewInt(b)), Product(a, b))
		}
	})
}

func TestQuotients(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			y := upTo(180).Filter(func(y Int) bool { return y.Sign() != 0 }).Draw(t, "y")
			x := y.Mul(upTo(66).Draw(t, "factor")).Add(upTo(180).Draw(t, "rest"))
			want, rest := new(big.Int).QuoRem(x.big(), y.big(), new(big.Int))
			got, exact := x.Quo(y)
			require.Equal(t, saturated(want), got)
			require.Equal(t, rest.Sign() == 0 && want.IsInt64(), exact)
			if rest.Lsh(rest, 1).CmpAbs(y.big()) >= 0 {
				want.Add(want, big.NewInt(int64(x.Sign()*y.Sign())))
			}
			require.Equal(t, saturated(want), x.Nearest(y))
		}
	})
	require.Equal(t, []int64{0, math.MaxInt64, math.MinInt64}, []int64{Int{}.Nearest(Int{}), From(1).Nearest(Int{}), From(-1).Nearest(Int{})})
}

func TestRoots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			near := upTo(124).Draw(t, "near")
			x := near.Mul(near).Add(upTo(130).Draw(t, "off")).Abs().Shl(rapid.UintRange(0, 1).Draw(t, "doubled"))
			want := new(big.Int).Sqrt(x.big())
			root, exact := x.Sqrt()
			same(t, want, root)
			require.Equal(t, want.Mul(want, want).Cmp(x.big()) == 0, exact)
		}
	})
}
