package fixed

import (
	"math"
	"math/bits"

	"github.com/tandem/tandem/internal/int256"
)

// Wide is a number with a [Num]'s steps and 2³² times its range, to about ±1.4·10¹⁴: room for
// the square of any distance, and for coordinates in a large world. It rounds and saturates as
// a Num does, and a conversion or an untyped constant is likewise a raw value.
type Wide int64

// Common values of a Wide.
const (
	WideOne Wide = 1 << fracBits
	WideMax Wide = math.MaxInt64
	WideMin Wide = math.MinInt64
)

// Wide returns a exactly.
func (a Num) Wide() Wide { return Wide(a) }

// Num returns a, saturated.
func (a Wide) Num() Num { return saturate(int64(a)) }

// WideFromInt returns n, saturated.
func WideFromInt(n int64) Wide { return WideRatio(n, 1) }

// WideRatio returns n/d, correctly rounded. A zero d behaves as in [Num.Div].
func WideRatio(n, d int64) Wide { return Wide(n).Div(Wide(d)) }

// Int returns a without its fraction, rounding toward zero.
func (a Wide) Int() int64 { return int64(a / WideOne) }

// Float64 returns the float nearest to a, for drawing.
func (a Wide) Float64() float64 { return float64(a) / float64(WideOne) }

// Add returns a+b.
func (a Wide) Add(b Wide) Wide {
	if sum := a + b; (sum^a)&(sum^b) >= 0 {
		return sum
	}
	return a.limit()
}

// Sub returns a-b.
func (a Wide) Sub(b Wide) Wide {
	if difference := a - b; (a^b)&(a^difference) >= 0 {
		return difference
	}
	return a.limit()
}

// limit returns the end of the range on a's side of zero.
func (a Wide) limit() Wide { return WideMax ^ a>>63 }

// Mul returns a*b, correctly rounded.
func (a Wide) Mul(b Wide) Wide {
	hi, lo := bits.Mul64(magnitude(int64(a)), magnitude(int64(b)))
	lo, carry := bits.Add64(lo, uint64(Half), 0)
	if hi += carry; hi >= 1<<(fracBits-1) {
		return (a ^ b).limit()
	}
	return Wide(timesSign(int64(hi<<(64-fracBits)|lo>>fracBits), int64(a^b)))
}

// Div returns a/b, correctly rounded. A zero b behaves as in [Num.Div].
func (a Wide) Div(b Wide) Wide {
	if a == 0 {
		return 0
	}
	divisor := magnitude(int64(b))
	hi, lo := bits.Mul64(magnitude(int64(a)), uint64(One))
	lo, carry := bits.Add64(lo, divisor/2, 0)
	if hi += carry; hi<<1|lo>>63 >= divisor {
		return (a ^ b).limit()
	}
	raw, _ := bits.Div64(hi, lo, divisor)
	return Wide(timesSign(int64(raw), int64(a^b)))
}

// Mod returns the exact remainder of a/b, with the sign of a. A zero b gives 0.
func (a Wide) Mod(b Wide) Wide {
	if b == 0 {
		return 0
	}
	return a % b
}

// Neg returns -a. The negative of WideMin is WideMax.
func (a Wide) Neg() Wide { return Wide(0).Sub(a) }

// Abs returns the magnitude of a. That of WideMin is WideMax.
func (a Wide) Abs() Wide { return max(a, a.Neg()) }

// Floor returns the greatest whole number that is at most a.
func (a Wide) Floor() Wide { return a &^ (WideOne - 1) }

// Ceil returns the least whole number that is at least a, saturated.
func (a Wide) Ceil() Wide { return a.Add(-a & (WideOne - 1)) }

// Round returns the nearest whole number, with halves away from zero, saturated.
func (a Wide) Round() Wide {
	if a-a.Floor()+a>>63 >= Half.Wide() {
		return a.Ceil()
	}
	return a.Floor()
}

// Clamp returns a limited to the range from lo to hi. If lo > hi it returns lo.
func (a Wide) Clamp(lo, hi Wide) Wide { return max(lo, min(a, hi)) }

// Lerp returns a + (b-a)*t, as [Num.Lerp] does.
func (a Wide) Lerp(b Wide, t Num) Wide {
	return narrowWide(int256.Product(int64(a), int64(One)-int64(t)).Add(int256.Product(int64(b), int64(t))))
}

// Sqrt returns the square root of a, correctly rounded, or 0 if a is negative.
func (a Wide) Sqrt() Wide { return wideRoot(int256.Product(int64(a), int64(One))) }

// Hypot returns √(x²+y²), correctly rounded. The squares need not fit in a Wide.
func Hypot(x, y Wide) Wide {
	return wideRoot(int256.Product(int64(x), int64(x)).Add(int256.Product(int64(y), int64(y))))
}

// narrowWide rounds a Q32 value to a Wide.
func narrowWide(product int256.Int) Wide { return Wide(product.Nearest(int256.From(int64(One)))) }

// wideRoot returns the root of a Q32 value.
func wideRoot(square int256.Int) Wide {
	halves, _ := square.Shl(2).Sqrt()
	return Wide(halves.Nearest(int256.From(2)))
}
