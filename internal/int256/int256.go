// Package int256 is exact arithmetic on the products of several coordinates, without allocating.
//
// Operations wrap, so a caller must know that its values fit. Results are part of the replay format.
package int256

import (
	"math"
	"math/bits"
)

// Int is a signed integer of 256 bits. The words are fields so that they stay in registers.
type Int struct{ w0, w1, w2, w3 uint64 }

// From returns v.
func From(v int64) Int {
	sign := uint64(v >> 63)
	return Int{uint64(v), sign, sign, sign}
}

// Product returns a·b.
func Product(a, b int64) Int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	hi -= uint64(a>>63&b + b>>63&a)
	sign := uint64(int64(hi) >> 63)
	return Int{lo, hi, sign, sign}
}

// Add returns x+y.
func (x Int) Add(y Int) Int {
	w0, carry := bits.Add64(x.w0, y.w0, 0)
	w1, carry := bits.Add64(x.w1, y.w1, carry)
	w2, carry := bits.Add64(x.w2, y.w2, carry)
	return Int{w0, w1, w2, x.w3 + y.w3 + carry}
}

// Sub returns x-y.
func (x Int) Sub(y Int) Int {
	w0, borrow := bits.Sub64(x.w0, y.w0, 0)
	w1, borrow := bits.Sub64(x.w1, y.w1, borrow)
	w2, borrow := bits.Sub64(x.w2, y.w2, borrow)
	return Int{w0, w1, w2, x.w3 - y.w3 - borrow}
}

// Neg returns -x.
func (x Int) Neg() Int { return Int{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int) Abs() Int {
	if int64(x.w3) < 0 {
		return x.Neg()
	}
	return x
}

// Sign returns -1, 0 or 1.
func (x Int) Sign() int {
	if x == (Int{}) {
		return 0
	}
	return int(int64(x.w3)>>63) | 1
}

// Cmp returns the sign of x-y.
func (x Int) Cmp(y Int) int { return x.Sub(y).Sign() }

// Mul returns x·y.
func (x Int) Mul(y Int) Int {
	carry, w0 := bits.Mul64(x.w0, y.w0)
	carry, w1 := mulAdd(x.w1, y.w0, carry, 0)
	carry, w2 := mulAdd(x.w2, y.w0, carry, 0)
	w3 := x.w3*y.w0 + carry

	carry, w1 = mulAdd(x.w0, y.w1, w1, 0)
	carry, w2 = mulAdd(x.w1, y.w1, w2, carry)
	w3 += x.w2*y.w1 + carry

	carry, w2 = mulAdd(x.w0, y.w2, w2, 0)
	return Int{w0, w1, w2, w3 + x.w1*y.w2 + x.w0*y.w3 + carry}
}

// Times returns x·k.
func (x Int) Times(k int64) Int { return x.Mul(From(k)) }

// mulAdd returns a·b + c + d.
func mulAdd(a, b, c, d uint64) (hi, lo uint64) {
	hi, lo = bits.Mul64(a, b)
	lo, first := bits.Add64(lo, c, 0)
	lo, second := bits.Add64(lo, d, 0)
	return hi + first + second, lo
}

// Shl returns x·2ⁿ.
func (x Int) Shl(n uint) Int {
	for ; n >= 64; n -= 64 {
		x = Int{0, x.w0, x.w1, x.w2}
	}
	return Int{x.w0 << n, x.w1<<n | x.w0>>(64-n), x.w2<<n | x.w1>>(64-n), x.w3<<n | x.w2>>(64-n)}
}

// shr returns x/2ⁿ rounded down, for x ≥ 0.
func (x Int) shr(n uint) Int {
	for ; n >= 64; n -= 64 {
		x = Int{x.w1, x.w2, x.w3, 0}
	}
	return Int{x.w0>>n | x.w1<<(64-n), x.w1>>n | x.w2<<(64-n), x.w2>>n | x.w3<<(64-n), x.w3 >> n}
}

// bitLen returns the number of bits in x ≥ 0.
func (x Int) bitLen() int {
	switch {
	case x.w3 != 0:
		return 192 + bits.Len64(x.w3)
	case x.w2 != 0:
		return 128 + bits.Len64(x.w2)
	case x.w1 != 0:
		return 64 + bits.Len64(x.w1)
	}
	return bits.Len64(x.w0)
}

// Quo returns x/y rounded toward zero, and whether that is exact. A quotient that does not fit,
// as one by zero, saturates. The quotient 0/0 is 0.
func (x Int) Quo(y Int) (quotient int64, exact bool) {
	if x == (Int{}) {
		return 0, true
	}
	negative := int64(x.w3^y.w3) < 0
	x, y = x.Abs(), y.Abs()
	if x.shr(63).Cmp(y) >= 0 {
		if negative {
			return math.MinInt64, x == y.Shl(63)
		}
		return math.MaxInt64, false
	}
	// Dividing by y's top word gives the answer or one more.
	shift := uint(max(y.bitLen()-64, 0))
	top := x.shr(shift)
	q, _ := bits.Div64(top.w1, top.w0, y.shr(shift).w0)
	rest := x.Sub(y.Mul(Int{w0: q}))
	if rest.Sign() < 0 {
		q, rest = q-1, rest.Add(y)
	}
	if negative {
		q = -q
	}
	return int64(q), rest == Int{}
}

// Nearest returns x/y as [Int.Quo] does, but rounded to nearest with ties away from zero.
func (x Int) Nearest(y Int) int64 {
	half := y.Abs().Times(int64(x.Sign()))
	q, _ := x.Add(x).Add(half).Quo(y.Add(y))
	return q
}

// Sqrt returns √x rounded down, for x below 2²⁵⁰, and whether that is exact. A negative x gives 0.
func (x Int) Sqrt() (root Int, exact bool) {
	if x.Sign() <= 0 {
		return Int{}, x == Int{}
	}
	shift := uint(max(x.bitLen()-125, 0) / 2)
	top := x.shr(2 * shift)
	// Whatever the estimate's last bits are, a step of Newton's method lands on the answer or one more.
	r := uint64(math.Sqrt(float64(top.w1)*(1<<64) + float64(top.w0)))
	q, _ := bits.Div64(top.w1, top.w0, r)
	root = Int{w0: r>>1 + q>>1 + r&q&1}.Shl(shift)
	if shift > 0 {
		step, _ := x.Sub(root.Mul(root)).Quo(root.Add(root))
		root = root.Add(From(step))
	}
	for root.Mul(root).Cmp(x) > 0 {
		root = root.Sub(From(1))
	}
	return root, root.Mul(root) == x
}
