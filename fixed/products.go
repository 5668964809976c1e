package fixed

import "github.com/tandem/tandem/internal/int256"

// LenSq returns the square of v's length, correctly rounded. It always fits.
func (v Vec2) LenSq() Wide { return v.DotWide(v) }

// DistSq returns the square of the distance from v to w, correctly rounded. It always fits.
func (v Vec2) DistSq(w Vec2) Wide { return v.vec3().DistSq(w.vec3()) }

// DotWide is [Vec2.Dot] with a result that always fits.
func (v Vec2) DotWide(w Vec2) Wide { return v.vec3().DotWide(w.vec3()) }

// CrossWide is [Vec2.Cross] with a result that always fits.
func (v Vec2) CrossWide(w Vec2) Wide {
	return wideSum(int64(v.X)*int64(w.Y), -int64(v.Y)*int64(w.X), 0)
}

// Project returns the part of v that lies along onto, correctly rounded. Onto may have any
// length; if it is zero, so is the result.
func (v Vec2) Project(onto Vec2) Vec2 { return v.vec3().Project(onto.vec3()).vec2() }

// Reflect returns v as it bounces off a surface with that normal, correctly rounded. The normal
// may have any length; a zero one leaves v as it is.
func (v Vec2) Reflect(normal Vec2) Vec2 { return v.vec3().Reflect(normal.vec3()).vec2() }

// LenSq returns the square of v's length, correctly rounded. It always fits.
func (v Vec3) LenSq() Wide { return v.DotWide(v) }

// DistSq returns the square of the distance from v to w, correctly rounded. It always fits.
func (v Vec3) DistSq(w Vec3) Wide {
	var whole, fraction uint64
	for _, gap := range [...]int64{int64(v.X) - int64(w.X), int64(v.Y) - int64(w.Y), int64(v.Z) - int64(w.Z)} {
		squared := magnitude(gap) * magnitude(gap)
		whole, fraction = whole+squared>>fracBits, fraction+squared%uint64(One)
	}
	return Wide(int64(whole) + roundShift(int64(fraction), fracBits))
}

// DotWide is [Vec3.Dot] with a result that always fits.
func (v Vec3) DotWide(w Vec3) Wide {
	return wideSum(int64(v.X)*int64(w.X), int64(v.Y)*int64(w.Y), int64(v.Z)*int64(w.Z))
}

// Project is [Vec2.Project] in space.
func (v Vec3) Project(onto Vec3) Vec3 {
	if onto == (Vec3{}) {
		return onto
	}
	return Vec3{}.plusAlong(onto, v.exactDot(onto))
}

// Reflect is [Vec2.Reflect] in space.
func (v Vec3) Reflect(normal Vec3) Vec3 {
	if normal == (Vec3{}) {
		return v
	}
	return v.plusAlong(normal, v.exactDot(normal).Times(-2))
}

// plusAlong returns v + axis·k/|axis|².
func (v Vec3) plusAlong(axis Vec3, k int256.Int) Vec3 {
	squared := axis.exactDot(axis)
	component := func(start, along Num) Num {
		return saturate(squared.Times(int64(start)).Add(k.Times(int64(along))).Nearest(squared))
	}
	return Vec3{component(v.X, axis.X), component(v.Y, axis.Y), component(v.Z, axis.Z)}
}

func (v Vec3) exactDot(w Vec3) int256.Int {
	return int256.From(int64(v.X) * int64(w.X)).Add(int256.From(int64(v.Y) * int64(w.Y))).Add(int256.From(int64(v.Z) * int64(w.Z)))
}

func (v Vec3) vec2() Vec2 { return Vec2{v.X, v.Y} }

// wideSum rounds the sum of three Q32 products, which may not fit in int64.
func wideSum(p, q, r int64) Wide {
	const low = int64(One) - 1
	fraction := p&low + q&low + r&low
	whole := p>>fracBits + q>>fracBits + r>>fracBits + fraction>>fracBits
	return Wide(whole + (fraction&low+int64(Half)+whole>>63)>>fracBits)
}
