package fixed

import "math/bits"

// maxExponent is past the exponents at which eˣ saturates and rounds to zero.
const maxExponent = 12

// Exp returns e to the power x, within 0.51 ULP. It saturates above 10.397.
func Exp(x Num) Num {
	exponent := int64(x.Clamp(-maxExponent*One, maxExponent*One)) * log2EQ42
	return Num(min(exp2(exponent), int64(Max)))
}

// Log returns the natural logarithm of x, within 0.51 ULP, or Min if x <= 0.
func Log(x Num) Num {
	if x <= 0 {
		return Min
	}
	coarse, z := splitLog(uint32(x))
	// ln(1+z) ≈ z - z²/2, in Q58.
	return Num(roundShift(coarse+z>>4-(z>>33)*(z>>34), 58-fracBits))
}

// Pow returns x to the power y, within 0.51 ULP. Pow(x, 0) is 1 for every x,
// and Pow(0, y) is Max for a negative y. A negative x needs a whole y; with any
// other there is no real result, and Pow returns 0.
func Pow(x, y Num) Num {
	switch {
	case y == 0:
		return One
	case x == 0 && y < 0:
		return Max
	case x == 0, x < 0 && y != y.Floor():
		return 0
	}
	logarithm := logQ58(uint32(magnitude(int64(x))))
	hi, lo := bits.Mul64(magnitude(logarithm), magnitude(int64(y))) // Q74
	exponent := int64(maxExponent << 58)
	if hi < maxExponent<<10 {
		exponent = int64(hi<<(64-fracBits) | lo>>fracBits)
	}
	exponent = mulQ62(timesSign(exponent, logarithm^int64(y)), log2EQ62)

	// An exact power can be a tie, as 0.5¹⁷ is. A nudge just larger than the
	// error so far makes it round away from zero like any other.
	const nudge = 1 << (58 - 48)
	power := exp2(exponent + nudge)
	if x < 0 && y&One != 0 {
		power = -power
	}
	return saturate(power)
}

// exp2 returns 2 to a Q58 power between -18 and 18 as a raw value, not yet
// saturated. It works to 49 bits, since a result may have 31.
func exp2(exponent int64) int64 {
	whole, fraction := exponent>>58, uint64(exponent)<<6
	node, rest := exp2Table[fraction>>56], fraction&(1<<56-1)

	growth := exp2Term3Q64 + mulQ64(rest, exp2Term4Q64) // becomes 2^rest - 1
	growth = exp2Term2Q64 + mulQ64(rest, growth)
	growth = mulQ64(rest, exp2Term1Q64+mulQ64(rest, growth))

	halves := (node + mulQ64(node, growth)) >> ((62 - fracBits - 1 - whole) & 63)
	return int64(halves+1) >> 1
}

// logNode holds a factor that brings a mantissa close to 1, and what it takes
// from the logarithm.
type logNode struct{ reciprocalQ31, logQ58 int64 }

// splitLog writes the logarithm of a positive raw value as coarse + ln(1+z),
// with coarse in Q58, and z in Q62 between 0 and about 2⁻⁸.
func splitLog(raw uint32) (coarse, z int64) {
	shift := bits.LeadingZeros32(raw)
	mantissa := raw << (shift & 31) // Q31, from 1 to 2
	node := &logTable[uint8(mantissa>>23)]
	return int64(31-fracBits-shift)*ln2Q58 + node.logQ58, int64(mantissa)*node.reciprocalQ31 - oneQ62
}

// logQ58 returns the logarithm of a positive raw value to 54 bits, since Pow
// multiplies its error by up to 2¹⁵.
func logQ58(raw uint32) int64 {
	coarse, z := splitLog(raw)
	var series int64
	for _, coefficient := range [...]int64{oneQ62 / 6, oneQ62 / 5, oneQ62 / 4, oneQ62 / 3, oneQ62 / 2, oneQ62} {
		series = mulQ62(z, coefficient-series)
	}
	return coarse + series>>4
}
