package fixed

// Vec2 is a point or a direction in the plane. Its methods keep products at
// full width and round once, so only a result need fit in a Num.
type Vec2 struct{ X, Y Num }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X.Add(w.X), v.Y.Add(w.Y)} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X.Sub(w.X), v.Y.Sub(w.Y)} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{v.X.Neg(), v.Y.Neg()} }

// Scale returns v times k.
func (v Vec2) Scale(k Num) Vec2 { return Vec2{v.X.Mul(k), v.Y.Mul(k)} }

// Div returns v divided by k, each component as by [Num.Div].
func (v Vec2) Div(k Num) Vec2 { return Vec2{v.X.Div(k), v.Y.Div(k)} }

// Lerp interpolates from v to w, each component as by [Num.Lerp].
func (v Vec2) Lerp(w Vec2, t Num) Vec2 { return Vec2{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)} }

// Dot returns the dot product, correctly rounded.
func (v Vec2) Dot(w Vec2) Num { return v.vec3().Dot(w.vec3()) }

// Cross returns v.X*w.Y - v.Y*w.X, correctly rounded. It is positive when w
// lies counterclockwise of v, with Y pointing up.
func (v Vec2) Cross(w Vec2) Num {
	return narrow(int64(v.X)*int64(w.Y) - int64(v.Y)*int64(w.X))
}

// Len returns the length of v, correctly rounded.
func (v Vec2) Len() Num { return v.vec3().Len() }

// Dist returns the distance from v to w, correctly rounded.
func (v Vec2) Dist(w Vec2) Num { return v.vec3().Dist(w.vec3()) }

// Within reports whether the exact distance from v to w is at most radius. It
// takes no square root. Nothing is within a negative radius.
func (v Vec2) Within(w Vec2, radius Num) bool {
	return radius >= 0 && squaredGap(v.X, w.X)+squaredGap(v.Y, w.Y) <= square(radius)
}

// Normalize returns the unit vector along v, each component within 0.501 ULP
// however short or long v is. The zero vector stays zero.
func (v Vec2) Normalize() Vec2 { return v.vec3().Normalize().vec2() }

// Rotate returns v turned counterclockwise by angle radians, with Y pointing
// up, each component within 0.501 ULP however long v is.
func (v Vec2) Rotate(angle Num) Vec2 {
	sin, cos := sinCosQ62(angle)
	x, y := int64(v.X)<<guardBits, int64(v.Y)<<guardBits
	return Vec2{
		saturate(roundShift(mulQ62(x, cos)-mulQ62(y, sin), guardBits)),
		saturate(roundShift(mulQ62(x, sin)+mulQ62(y, cos), guardBits)),
	}
}

// Angle returns the direction of v, which is Atan2(v.Y, v.X).
func (v Vec2) Angle() Num { return Atan2(v.Y, v.X) }

func (v Vec2) vec3() Vec3 { return Vec3{X: v.X, Y: v.Y} }
