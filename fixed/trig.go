package fixed

// A phase is an angle in turns, in Q64, so that overflow reduces it to one
// circle and its top bits index a table.
const (
	quarterTurn = 1 << 62

	// Together these turn a Num into a phase. Sin and Cos need only the first.
	phasePerULP         = turnsPerRadianQ80 >> 32
	phasePerULPFraction = turnsPerRadianQ80 & (1<<32 - 1)
)

// Sin returns the sine of x radians, within 0.51 ULP for every x.
func Sin(x Num) Num { return sine(uint64(x) * phasePerULP) }

// Cos returns the cosine of x radians, within 0.51 ULP for every x.
func Cos(x Num) Num { return sine(uint64(x)*phasePerULP + quarterTurn) }

// sineArc is a quadratic that follows the sine, plus half an ULP, in Q62.
type sineArc struct{ constant, linear, quadratic int64 }

// sine needs no sign handling to be odd: the arcs mirror each other exactly,
// nothing is truncated before the last shift, and no value is a tie.
func sine(phase uint64) Num {
	arc, step := &sineArcs[phase>>56], int64(phase<<8>>(64-sineStepBits))
	return Num((arc.constant + step*(arc.linear+step*arc.quadratic)) >> (62 - fracBits))
}

// Tan returns the tangent of x radians, within 0.51 ULP for every x. It
// saturates near the poles.
func Tan(x Num) Num {
	sin, cos := sinCosQ62(x)
	return quotient(magnitude(sin), magnitude(cos), sin^cos < 0)
}

// sinCosQ62 returns the sine and cosine of x to 53 bits, for results that
// magnify their error: a tangent near a pole, or a long vector rotated.
func sinCosQ62(x Num) (sin, cos int64) {
	radians := magnitude(int64(x))
	phase := radians*phasePerULP + radians*phasePerULPFraction>>32

	const nodeBits, nodes = 9, uint64(len(sineTable))
	nearest := (phase + 1<<(63-nodeBits)) >> (64 - nodeBits)
	nodeSin, nodeCos := sineTable[nearest], sineTable[(nearest+nodes/4)%nodes]

	offset := mulQ62(int64(phase<<nodeBits), sineNodeGapQ60)
	squared := mulQ62(offset, offset)
	offsetSin := mulQ62(offset, oneQ62-mulQ62(squared, oneQ62/6-squared/120))
	offsetCos := oneQ62 - mulQ62(squared, oneQ62/2-squared/24)

	sin = mulQ62(nodeSin, offsetCos) + mulQ62(nodeCos, offsetSin)
	cos = mulQ62(nodeCos, offsetCos) - mulQ62(nodeSin, offsetSin)
	return timesSign(sin, int64(x)), cos
}

// Atan2 returns the direction of the point (x, y), from -Pi to Pi, within 0.51
// ULP. Atan2(0, 0) is 0, and Atan2(0, x) is Pi for a negative x.
func Atan2(y, x Num) Num { return direction(int64(y), int64(x)) }

// Asin returns the arcsine of x, from -HalfPi to HalfPi, within 0.51 ULP. It
// first clamps x to [-1, 1].
func Asin(x Num) Num { return direction(legsQ31(x)) }

// Acos returns the arccosine of x, from 0 to Pi, within 0.51 ULP. It first
// clamps x to [-1, 1].
func Acos(x Num) Num {
	adjacent, opposite := legsQ31(x)
	return direction(opposite, adjacent)
}

// legsQ31 returns x, clamped to [-1, 1], and √(1-x²).
func legsQ31(x Num) (given, other int64) {
	given = int64(x.Clamp(-One, One)) << (31 - fracBits)
	return given, root(uint64(oneQ62 - given*given))
}

// atanNode gives atan(x+d) as value + slope·d - bend·d².
type atanNode struct {
	valueQ48          int64
	slopeQ30, bendQ30 int32
}

// direction is Atan2 for coordinates of any one scale, up to 2³¹ in magnitude.
func direction(y, x int64) Num {
	rise, run := magnitude(y), magnitude(x)
	tangent := min(rise, run) << 32 / max(rise, run, 1) // Q32, in the first octant

	const stepBits = 32 - 7 // atanTable has 2⁷ steps
	index := (tangent + 1<<(stepBits-1)) >> stepBits
	node := &atanTable[index]
	offset := int64(tangent - index<<stepBits)
	angle := node.valueQ48 + offset*(int64(node.slopeQ30)-int64(node.bendQ30)*offset>>32)>>14

	if rise > run {
		angle = halfPiQ48 - angle
	}
	if x < 0 {
		angle = 2*halfPiQ48 - angle
	}
	return Num(timesSign((angle+1<<31)>>32, y))
}
