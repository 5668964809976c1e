package fixed

import (
	"math"
	"math/bits"
)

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
	squared := v.squaredLen()
	if squared == 0 {
		return Vec3{}
	}
	// Scaling up first gives the length of even a tiny vector 31 good bits.
	shift := max(bits.LeadingZeros64(squared)-1, 0) / 2
	divisor := uint64(root(squared << (2 * shift)))
	unit := func(c Num) Num { return quotient(magnitude(int64(c))<<shift, divisor, c < 0) }
	return Vec3{unit(v.X), unit(v.Y), unit(v.Z)}
}

func (v Vec3) squaredLen() uint64 { return square(v.X) + square(v.Y) + square(v.Z) }

func (v Vec3) squaredDist(w Vec3) uint64 {
	return squaredGap(v.X, w.X) + squaredGap(v.Y, w.Y) + squaredGap(v.Z, w.Z)
}

func square(a Num) uint64 { return uint64(int64(a) * int64(a)) }

// squaredGap returns (a-b)² in Q32.32. It caps the gap just above Max, so that
// three squares sum without overflow and still exceed any radius.
func squaredGap(a, b Num) uint64 {
	gap := min(magnitude(int64(a)-int64(b)), 1<<31)
	return gap * gap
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
