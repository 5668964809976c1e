package main

import "math/big"

// precision is in bits, some 80 more than the widest constant needs.
const precision = 160

func newFloat() *big.Float           { return new(big.Float).SetPrec(precision) }
func number(n int) *big.Float        { return newFloat().SetInt64(int64(n)) }
func ratio(n, d int) *big.Float      { return div(number(n), number(d)) }
func add(a, b *big.Float) *big.Float { return newFloat().Add(a, b) }
func mul(a, b *big.Float) *big.Float { return newFloat().Mul(a, b) }
func div(a, b *big.Float) *big.Float { return newFloat().Quo(a, b) }

// scaled returns the integer nearest to x·2^fracBits.
func scaled(x *big.Float, fracBits int) *big.Int {
	nearest, _ := add(newFloat().SetMantExp(x, fracBits), ratio(x.Sign(), 2)).Int(nil)
	return nearest
}

// series sums terms until they vanish. Term n is term n-1 times x·factor(n).
func series(first, x *big.Float, factor func(n int) *big.Float) *big.Float {
	sum, term := first, first
	for n := 1; term.Sign() != 0 && term.MantExp(nil) > -precision; n++ {
		term = mul(term, mul(x, factor(n)))
		sum = add(sum, term)
	}
	return sum
}

func exp(x *big.Float) *big.Float {
	return series(number(1), x, func(n int) *big.Float { return ratio(1, n) })
}

func sin(x *big.Float) *big.Float {
	return series(x, mul(x, x), func(n int) *big.Float { return ratio(-1, 2*n*(2*n+1)) })
}

// atan uses Euler's series, which converges quickly even at 1.
func atan(x *big.Float) *big.Float {
	first := div(x, add(number(1), mul(x, x)))
	return series(first, mul(first, x), func(n int) *big.Float { return ratio(2*n, 2*n+1) })
}

// ln is 2·atanh((x-1)/(x+1)).
func ln(x *big.Float) *big.Float {
	z := div(add(x, number(-1)), add(x, number(1)))
	return series(add(z, z), mul(z, z), func(n int) *big.Float { return ratio(2*n-1, 2*n+1) })
}
