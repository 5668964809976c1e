package fixed_test

import (
	"math/big"

	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

var edges = []fixed.Num{
	0, 1, -1, 2, -2, fixed.Half, -fixed.Half, fixed.One - 1, fixed.One, fixed.One + 1, -fixed.One, 2 * fixed.One,
	fixed.HalfPi, fixed.Pi, -fixed.Pi, fixed.Max - 1, fixed.Max, fixed.Min + 1, fixed.Min,
}

// draw returns a Num of any order of magnitude, and now and then an edge.
func draw(r *rng.Rand) fixed.Num {
	if r.IntN(16) == 0 {
		return edges[r.IntN(len(edges))]
	}
	return fixed.Num(r.Uint64()) >> r.IntN(32)
}

func drawVec2(r *rng.Rand) fixed.Vec2 { return fixed.Vec2{X: draw(r), Y: draw(r)} }
func drawVec3(r *rng.Rand) fixed.Vec3 { return fixed.Vec3{X: draw(r), Y: draw(r), Z: draw(r)} }

var anyNum = rapid.OneOf(
	rapid.SampledFrom(edges),
	rapid.Map(rapid.Int32(), func(raw int32) fixed.Num { return fixed.Num(raw) }),
)

func exact(a fixed.Num) *big.Rat { return big.NewRat(int64(a), int64(fixed.One)) }

func product(a, b fixed.Num) *big.Rat { return new(big.Rat).Mul(exact(a), exact(b)) }
func plus(a, b *big.Rat) *big.Rat     { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat    { return new(big.Rat).Sub(a, b) }

// nearest is the package's rounding rule, in exact arithmetic.
func nearest(x *big.Rat) fixed.Num {
	scaled := plus(new(big.Rat).Mul(x, big.NewRat(int64(fixed.One), 1)), big.NewRat(int64(x.Sign()), 2))
	return clamped(new(big.Int).Quo(scaled.Num(), scaled.Denom()))
}

// nearestRoot is the Num nearest to √x.
func nearestRoot(x *big.Rat) fixed.Num {
	scaled := new(big.Rat).Mul(x, big.NewRat(1<<34, 1))
	halves := new(big.Int).Sqrt(scaled.Num())
	return clamped(halves.Rsh(halves.Add(halves, big.NewInt(1)), 1))
}

func clamped(raw *big.Int) fixed.Num {
	switch {
	case raw.Cmp(big.NewInt(int64(fixed.Max))) > 0:
		return fixed.Max
	case raw.Cmp(big.NewInt(int64(fixed.Min))) < 0:
		return fixed.Min
	}
	return fixed.Num(raw.Int64())
}
