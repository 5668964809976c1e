package geom

import (
	"cmp"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/internal/int256"
)

// vec is in raw units, with room for sums and differences of coordinates: up to 2³³.
type vec struct{ x, y int64 }

func widen(v fixed.Vec2) vec { return vec{int64(v.X), int64(v.Y)} }

func (v vec) sub(w vec) vec          { return vec{v.x - w.x, v.y - w.y} }
func (v vec) dot(w vec) int256.Int   { return int256.Product(v.x, w.x).Add(int256.Product(v.y, w.y)) }
func (v vec) cross(w vec) int256.Int { return int256.Product(v.x, w.y).Sub(int256.Product(v.y, w.x)) }

// outward returns the normal of an edge whose shape turns positively. It is as long as the edge.
func (v vec) outward() vec { return vec{v.y, -v.x} }

// unit returns v at length 1, correctly rounded. The zero vector stays zero.
func (v vec) unit() fixed.Vec2 {
	if v.x == 0 || v.y == 0 {
		return fixed.Vec2{X: narrow(sign(v.x) * one), Y: narrow(sign(v.y) * one)}
	}
	squared := v.dot(v)
	inverseLength := surd{b: int256.From(one), c: squared, d: squared}
	return fixed.Vec2{X: narrow(inverseLength.times(v.x).nearest()), Y: narrow(inverseLength.times(v.y).nearest())}
}

const one = int64(fixed.One)

func narrow(raw int64) fixed.Num { return fixed.Wide(raw).Num() }
func sign(v int64) int64         { return int64(cmp.Compare(v, 0)) }
func abs(v int64) int64          { return max(v, -v) }

// surd is the number (a + b√c)/d, with c ≥ 0 and d > 0. Every distance and time between rounded
// polygons has this form, so each is exact until it is rounded. Neither a² nor b²c may reach 2²⁴⁸.
type surd struct{ a, b, c, d int256.Int }

func (s surd) times(k int64) surd { return surd{s.a.Times(k), s.b.Times(k), s.c, s.d} }
func (s surd) plus(k int64) surd  { return surd{s.a.Add(s.d.Times(k)), s.b, s.c, s.d} }

func (s surd) sign() int {
	rational, radical := s.a.Sign(), s.b.Sign()*s.c.Sign()
	if rational*radical >= 0 {
		return cmp.Or(rational, radical)
	}
	return rational * s.a.Mul(s.a).Cmp(s.b.Mul(s.b).Mul(s.c))
}

func (s surd) floor() int64 {
	root, exact := s.b.Mul(s.b).Mul(s.c).Sqrt()
	if s.b.Sign() < 0 {
		if root = root.Neg(); !exact {
			root = root.Sub(int256.From(1))
		}
	}
	numerator := s.a.Add(root)
	quotient, exact := numerator.Quo(s.d)
	if !exact && numerator.Sign() < 0 {
		quotient--
	}
	return quotient
}

// toward rounds up if direction is positive, and down if it is negative. Zero gives zero.
func (s surd) toward(direction int64) int64 { return -direction * s.times(-direction).floor() }

// nearest rounds ties away from zero.
func (s surd) nearest() int64 {
	direction := int64(s.sign())
	return direction * ((s.times(2*direction).floor() + 1) >> 1)
}

// choice picks one of several normals that are equally good, without favouring a side: the most
// vertical, less any component in which two such are opposite.
type choice struct {
	steepest           vec
	opposedX, opposedY bool
}

func (c *choice) offer(normal vec) {
	held := c.steepest
	switch steeper := int256.Product(abs(normal.y), abs(held.x)).Cmp(int256.Product(abs(held.y), abs(normal.x))); {
	case steeper > 0 || held == vec{}:
		*c = choice{steepest: normal}
	case steeper == 0:
		c.opposedX = c.opposedX || sign(normal.x) != sign(held.x)
		c.opposedY = c.opposedY || sign(normal.y) != sign(held.y)
	}
}

func (c choice) normal() vec {
	normal := c.steepest
	if c.opposedX {
		normal.x = 0
	}
	if c.opposedY {
		normal.y = 0
	}
	return normal
}
