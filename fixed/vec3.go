package fixed

import "math/bits"

// Vec3 is a point or a direction in space. Its methods keep products at full
// width and round once, so only a result need fit in a Num.
type Vec3 struct{ X, Y, Z Num }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X.Add(w.X), v.Y.Add(w.Y), v.Z.Add(w.Z)} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X.Sub(w.X), v.Y.Sub(w.Y), v.Z.Sub(w.Z)} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{v.X.Neg(), v.Y.Neg(), v.Z.Neg()} }

// Scale returns v times k.
func (v Vec3) Scale(k Num) Vec3 { return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)} }

// Div returns v divided by k, each component as by [Num.Div].
func (v Vec3) Div(k Num) Vec3 { return Vec3{v.X.Div(k), v.Y.Div(k), v.Z.Div(k)} }

// Lerp interpolates from v to w, each component as by [Num.Lerp].
func (v Vec3) Lerp(w Vec3, t Num) Vec3 {
	return Vec3{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t)}
}

// Dot returns the dot product, correctly rounded.
func (v Vec3) Dot(w Vec3) Num {
	return narrowSum(int64(v.X)*int64(w.X), int64(v.Y)*int64(w.Y), int64(v.Z)*int64(w.Z))
}

// Cross returns the right-handed cross product, correctly rounded.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		Vec2{v.Y, v.Z}.Cross(Vec2{w.Y, w.Z}),
		Vec2{v.Z, v.X}.Cross(Vec2{w.Z, w.X}),
		Vec2{v.X, v.Y}.Cross(Vec2{w.X, w.Y}),
	}
}

// Len returns the length of v, correctly rounded.
func (v Vec3) Len() Num { return saturate(root(v.squaredLen())) }

// Dist returns the distance from v to w, correctly rounded.
func (v Vec3) Dist(w Vec3) Num { return saturate(root(v.squaredDist(w))) }

// Within reports whether the exact distance from v to w is at most radius. It
// takes no square root. Nothing is within a negative radius.
func (v Vec3) Within(w Vec3, radius Num) bool {
	return radius >= 0 && v.squaredDist(w) <= square(radius)
}

// Normalize returns the unit vector along v, each component within 0.501 ULP
// however short or long v is. The zero vector stays zero.
func (v Vec3) Normalize() Vec3 {
	if v == (Vec3{}) {
		return v
	}
	long, length := v.stretch()
	unit := func(c int64) Num { return quotient(magnitude(c), uint64(length), c < 0) }
	return Vec3{unit(long[0]), unit(long[1]), unit(long[2])}
}

// Rotate returns v turned about axis by angle radians, counterclockwise when the
// axis points at the viewer, each component within 0.501 ULP. The axis may have
// any length; a zero axis leaves v as it is.
func (v Vec3) Rotate(axis Vec3, angle Num) Vec3 {
	if axis == (Vec3{}) {
		return v
	}
	k := axis.unitQ62()
	sin, cos := sinCosQ62(angle)
	p := [3]int64{int64(v.X) << guardBits, int64(v.Y) << guardBits, int64(v.Z) << guardBits}

	// Rodrigues' formula: p·cos + (k×p)·sin + k(k·p)(1-cos).
	along := dotQ62(k, p)
	along -= mulQ62(along, cos)
	component := func(x, y, z int) Num {
		across := mulQ62(k[y], p[z]) - mulQ62(k[z], p[y])
		return saturate(roundShift(mulQ62(p[x], cos)+mulQ62(across, sin)+mulQ62(k[x], along), guardBits))
	}
	return Vec3{component(0, 1, 2), component(1, 2, 0), component(2, 0, 1)}
}

// guardBits is the extra precision that a rotation carries until it rounds.
const guardBits = 28

// stretch doubles a non-zero v until its length has at least 31 bits, so that
// rounding the length costs a tiny vector no more than a long one.
func (v Vec3) stretch() (long [3]int64, length int64) {
	squared := v.squaredLen()
	shift := max(bits.LeadingZeros64(squared)-1, 0) / 2
	long = [3]int64{int64(v.X) << shift, int64(v.Y) << shift, int64(v.Z) << shift}
	return long, root(squared << (2 * shift))
}

// unitQ62 returns the unit vector along a non-zero v.
func (v Vec3) unitQ62() [3]int64 {
	unit, length := v.stretch()
	inverse := oneQ62 / length
	for i := range unit {
		unit[i] *= inverse
	}
	// One Newton step takes the length from 30 good bits to nearly 60.
	shortfall := (oneQ62 - dotQ62(unit, unit)) / 2
	for i := range unit {
		unit[i] += mulQ62(unit[i], shortfall)
	}
	return unit
}

func dotQ62(a, b [3]int64) int64 {
	return mulQ62(a[0], b[0]) + mulQ62(a[1], b[1]) + mulQ62(a[2], b[2])
}

func (v Vec3) squaredLen() uint64 { return square(v.X) + square(v.Y) + square(v.Z) }

func (v Vec3) squaredDist(w Vec3) uint64 {
	return squaredGap(v.X, w.X) + squaredGap(v.Y, w.Y) + squaredGap(v.Z, w.Z)
}

func square(a Num) uint64 { return uint64(int64(a) * int64(a)) }

// squaredGap returns (a-b)² in Q32. It caps the gap just above Max, so that
// three squares sum without overflow and still exceed any radius.
func squaredGap(a, b Num) uint64 {
	gap := min(magnitude(int64(a)-int64(b)), 1<<31)
	return gap * gap
}
