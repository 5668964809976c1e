package view

import (
	"fmt"
	"math"
)

// Circle quantises angles, which wrap around. F is the game's float, and I the integer
// that Pack gives. It takes any angle, and gives those within half a turn of 0. NaN and
// the infinities count as 0. The zero Circle makes everything 0.
type Circle[F ~float32 | ~float64, I ~uint8 | ~uint16] struct {
	turn, step float64
	mask       int32
}

// NewCircle divides a turn into 1<<bits directions, which I must be able to hold. turn is
// 2*math.Pi for radians, or 360 or 1; those two also leave a rounded float's low bytes zero.
func NewCircle[F ~float32 | ~float64, I ~uint8 | ~uint16](turn F, bits int) (Circle[F, I], error) {
	if turn < 1 || !finite(float64(turn)) {
		return Circle[F, I]{}, fmt.Errorf("view: a turn is %v, but must be finite and at least 1", turn)
	}
	if most := int(math.Log2(float64(^I(0)) + 1)); bits < 1 || bits > most {
		return Circle[F, I]{}, fmt.Errorf("view: an angle in a %T has 1 to %d bits, not %d", I(0), most, bits)
	}
	return Circle[F, I]{float64(turn), math.Ldexp(float64(turn), -bits), 1<<bits - 1}, nil
}

// Round returns the nearest direction. Half a turn is negative, and rounding again changes nothing.
func (c Circle[F, I]) Round(angle F) F { return c.Unpack(c.Pack(angle)) }

// Pack returns the number of the nearest direction, from 0 to 1<<bits - 1.
func (c Circle[F, I]) Pack(angle F) I {
	if c.mask == 0 {
		return 0
	}
	return I(int32(math.Round(c.wrap(float64(angle))/c.step)) & c.mask)
}

// Unpack undoes Pack. It ignores spare bits, so direction may come from a client.
func (c Circle[F, I]) Unpack(direction I) F {
	steps := int32(direction) & c.mask
	if steps > c.mask/2 {
		steps -= c.mask + 1
	}
	return F(float64(steps) * c.step)
}

// Lerp goes a fraction of the way between two angles, the short way round, and does not
// round. A fraction over 1 goes on, as a Buffer's does when it extrapolates.
func (c Circle[F, I]) Lerp(from, to F, fraction float64) F {
	start := c.wrap(float64(from))
	return F(c.wrap(start + c.wrap(c.wrap(float64(to))-start)*fraction))
}

func (c Circle[F, I]) wrap(angle float64) float64 {
	switch {
	case math.Abs(angle) <= c.turn/2:
		return angle
	case !finite(angle) || c.turn == 0:
		return 0
	}
	return math.Remainder(angle, c.turn)
}
