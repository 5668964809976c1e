package fixed

import (
	"math"
	"math/bits"
)

// The helpers here work on integers wider than a Num. "Qn" means that an integer
// holds its value times 2ⁿ; a Num is Q16, and the product of two is Q32.

//go:generate go run ./internal/gentables

const oneQ62 = 1 << 62

// saturate returns the Num nearest to a raw value. Two branches that are rarely
// taken cost less than the conditional moves of min and max.
func saturate(raw int64) Num {
	if raw > int64(Max) {
		return Max
	}
	if raw < int64(Min) {
		return Min
	}
	return Num(raw)
}

// roundShift returns v/2ⁿ with ties away from zero.
func roundShift(v int64, n uint) int64 { return (v + v>>63 + 1<<(n-1)) >> n }

// narrow rounds a Q32 product to a Num.
func narrow(product int64) Num { return saturate(roundShift(product, fracBits)) }

// narrowSum rounds the sum of three Q32 products, which may not fit in int64.
func narrowSum(p, q, r int64) Num {
	if quarter := p>>2 + q>>2 + r>>2; magnitude(quarter) > 1<<60 {
		return saturate(quarter)
	}
	return narrow(p + q + r)
}

// quotient returns n/d as a Num, correctly rounded and negated on request. A
// zero d saturates.
func quotient(n, d uint64, negative bool) Num {
	raw := int64(math.MaxInt64)
	if n>>fracBits < d {
		hi, lo := bits.Mul64(n, 2*uint64(One))
		halves, _ := bits.Div64(hi, lo, d)
		raw = int64(halves+1) >> 1
	}
	if negative {
		raw = -raw
	}
	return saturate(raw)
}

// root returns the integer nearest to √n, for n up to 3·2⁶².
func root(n uint64) int64 {
	// The estimate is far closer than a half, so its floor is the answer or one
	// less, and integers decide which: √n > r+½ exactly when n > r²+r.
	r := uint64(math.Sqrt(float64(n)))
	if n > r*r+r {
		r++
	}
	return int64(r)
}

// mulQ62 returns a·b/2⁶². It truncates toward zero, so that results mirror.
func mulQ62(a, b int64) int64 {
	hi, lo := bits.Mul64(magnitude(a), magnitude(b))
	return timesSign(int64(hi<<2|lo>>62), a^b)
}

// mulQ64 returns a·b/2⁶⁴.
func mulQ64(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// timesSign returns -v if sign is negative and v otherwise, without a branch.
func timesSign(v, sign int64) int64 { return (v ^ sign>>63) - sign>>63 }

func magnitude(v int64) uint64 { return uint64(timesSign(v, v)) }
