// Package fixed is Q16.16 arithmetic that gives the same bits on every CPU.
//
// Floating point does not: compilers fuse a*b+c on some processors, and
// math.Sin, math.Exp and out-of-range conversions differ between them. One
// differing bit is a desync.
//
// Every operation rounds once, to nearest with ties away from zero, so negating
// the inputs mirrors the result exactly unless it saturates. A result that does
// not fit becomes [Max] or [Min]; nothing wraps and nothing panics. Results are
// part of the replay format and never change between releases.
//
// The square of anything over 181 does not fit in a [Num]. Use a [Wide], or the
// vector methods, which saturate only if their result does.
//
// Errors are stated in ULP, units in the last place: one ULP is [Epsilon].
package fixed

import "math"

// Num is a number from -32768 to just under 32768, in steps of 1/65536.
//
// Compare Nums with Go's operators, but compute with the methods: + and - wrap,
// and * and / ignore the scale. A conversion or an untyped constant is a raw
// value, so Num(3) is 3/65536; three is FromInt(3) or 3*One.
type Num int32

const fracBits = 16

// Common values, each the Num nearest to its name.
const (
	Epsilon Num = 1 // the smallest step
	Half    Num = One / 2
	One     Num = 1 << fracBits
	HalfPi  Num = 102944
	Pi      Num = 205887
	TwoPi   Num = 411775
	Max     Num = math.MaxInt32 // 32767.99998
	Min     Num = math.MinInt32 // -32768
)

// FromInt returns n, saturated.
func FromInt(n int) Num {
	return saturate(int64(saturate(int64(n))) << fracBits)
}

// Ratio returns n/d, correctly rounded: Ratio(9, 10) is 0.9. Only the quotient
// need fit in a Num. A zero d behaves as in [Num.Div].
func Ratio(n, d int) Num {
	if n == 0 {
		return 0
	}
	return quotient(magnitude(int64(n)), magnitude(int64(d)), (n < 0) != (d < 0))
}

// FromFloat returns the Num nearest to f, saturated; NaN gives 0. The
// conversion is the same on every CPU, but a computed f may not be, so keep it
// for constants and loaded data.
func FromFloat(f float64) Num {
	raw := math.Round(f * float64(One))
	switch {
	case math.IsNaN(raw):
		return 0
	case raw >= float64(Max):
		return Max
	case raw <= float64(Min):
		return Min
	}
	return Num(raw)
}

// Int returns a without its fraction, rounding toward zero as Go's conversions
// do. For the cell of a grid, use a.Floor().Int().
func (a Num) Int() int { return int(a / One) }

// Float64 returns a exactly, for drawing.
func (a Num) Float64() float64 { return float64(a) / float64(One) }

// Add returns a+b.
func (a Num) Add(b Num) Num { return saturate(int64(a) + int64(b)) }

// Sub returns a-b.
func (a Num) Sub(b Num) Num { return saturate(int64(a) - int64(b)) }

// Mul returns a*b, correctly rounded.
func (a Num) Mul(b Num) Num { return narrow(int64(a) * int64(b)) }

// Div returns a/b, correctly rounded. Dividing by zero gives Max or Min by the
// sign of a, and 0/0 is 0.
func (a Num) Div(b Num) Num {
	halves := int64(a) << 32 // saturates unless a is 0
	if b != 0 {
		halves = int64(a) << (fracBits + 1) / int64(b)
	}
	return saturate((halves + 1 + halves>>63) >> 1)
}

// Mod returns the exact remainder of a/b, with the sign of a as in math.Mod. A
// zero b gives 0.
func (a Num) Mod(b Num) Num {
	if b == 0 {
		return 0
	}
	return a % b
}

// Neg returns -a. The negative of Min is Max.
func (a Num) Neg() Num { return saturate(-int64(a)) }

// Abs returns the magnitude of a. That of Min is Max.
func (a Num) Abs() Num { return max(a, a.Neg()) }

// Floor returns the greatest whole number that is at most a.
func (a Num) Floor() Num { return a &^ (One - 1) }

// Ceil returns the least whole number that is at least a, or Max if that is 32768.
func (a Num) Ceil() Num {
	return saturate((int64(a) + int64(One-1)) &^ int64(One-1))
}

// Round returns the nearest whole number, with halves away from zero, or Max
// if that is 32768.
func (a Num) Round() Num { return saturate(roundShift(int64(a), fracBits) << fracBits) }

// Clamp returns a limited to the range from lo to hi. If lo > hi it returns lo.
func (a Num) Clamp(lo, hi Num) Num { return max(lo, min(a, hi)) }

// Lerp returns a + (b-a)*t, correctly rounded: a when t is 0 and b when t is
// One. Other values of t extrapolate, and b-a need not fit in a Num.
func (a Num) Lerp(b, t Num) Num {
	return narrowSum(int64(a)<<fracBits, int64(b)*int64(t), -int64(a)*int64(t))
}

// Sqrt returns the square root of x, correctly rounded, or 0 if x is negative.
func Sqrt(x Num) Num {
	// IEEE 754 fixes every bit of a square root. The scaling is exact, so fusing
	// it with the sum changes nothing; and no root comes within 2⁻²⁷ ULP of a
	// tie, while float64 resolves 2⁻²⁹ ULP.
	return Num(math.Sqrt(float64(max(x, 0)))*(1<<(fracBits/2)) + 0.5)
}
