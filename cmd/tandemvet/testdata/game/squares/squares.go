// Package squares squares lengths, and other things.
package squares

import "github.com/tandem/tandem/fixed"

func sq(x fixed.Num) fixed.Num { return x.Mul(x) }

func lengths(x, y, z, r, distSq fixed.Num, a, b fixed.Vec2, v fixed.Vec3) {
	_ = x.Mul(x).Add(y.Mul(y))               // want `^a squared length in a fixed.Num overflows beyond a length of 181; write v.LenSq\(\) or a.DistSq\(b\)`
	_ = fixed.Sqrt(x.Mul(x) + y.Mul(y))      // want `write v.Len\(\) or a.Dist\(b\) .* fixed.Hypot`
	_ = fixed.Sqrt(x*x + y*y)                // want `Hypot`
	_ = x.Mul(x).Add(y.Mul(y)).Add(z.Mul(z)) // want `LenSq`
	_ = a.X.Mul(a.X).Add(a.Y.Mul(a.Y)) < r   // want `write a.Within\(b, r\)`
	_ = sq(a.X-b.X) + sq(a.Y-b.Y)            // want `LenSq`
	_ = fixed.Pow(x, 2*fixed.One) + sq(y)    // want `LenSq`
	_ = v.Dot(v)                             // want `LenSq`
	_ = a.Sub(b).Dot(a.Sub(b)) <= r.Mul(r)   // want `write a.Within\(b, r\)`
	_ = fixed.Sqrt(a.LenSq().Num())          // want `write v.Len\(\)`
	_ = a.DistSq(b) < r.Mul(r).Wide()        // want `^a squared radius .* r.Wide\(\).Mul\(r.Wide\(\)\)$`
	_ = r.Mul(r) > distSq                    // want `Within`
	_ = fixed.Sqrt(r.Mul(r).Sub(x.Mul(x)))   // want `Wide.Sqrt`

	xx, yy := x.Mul(x), y.Mul(y)
	sum := xx.Add(yy) // want `LenSq`
	limit := r.Mul(r)
	_ = sum < limit // want `Within`

	total := x.Mul(x)
	total += y.Mul(y) // want `LenSq`
}

func others(t, r, angle fixed.Num, a, b fixed.Vec2) {
	_ = t.Mul(t)
	_ = t.Mul(t) < r
	_ = t.Mul(t).Mul(3*fixed.One - 2*t).Add(t.Mul(t))
	_ = fixed.Sqrt(fixed.One - t.Mul(t))
	_ = a.Dot(b) + a.X.Mul(b.X) + a.Y.Mul(b.Y)
	_ = fixed.Vec2{X: t}.Dot(fixed.Vec2{Y: r})
	_ = a.LenSq() < r.Wide().Mul(r.Wide())
	_ = t.Wide().Mul(t.Wide()).Add(r.Wide().Mul(r.Wide()))

	const near = 10 * fixed.One
	_ = a.DistSq(b) < near.Mul(near).Wide()
	sin, cos, unit := fixed.Sin(angle), fixed.Cos(angle), a.Normalize()
	_ = sin.Mul(sin) + cos.Mul(cos)
	_ = unit.Dot(unit)

	eased := t.Mul(t)
	eased = eased.Div(r)
	_ = eased + r.Mul(r)
}
