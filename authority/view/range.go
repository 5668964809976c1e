// Package view has helpers for the View of an authority server, which make snapshots
// smaller. [Range] and [Circle] quantise positions and angles, and [Near] finds what each
// player is close enough to see.
package view

import (
	"fmt"
	"math"
)

// Range quantises numbers to the multiples of a step, so 0 stays 0 if it is in range.
// F is the game's float, and I the integer that Pack gives. A number outside the range, or
// an infinity, becomes the nearer end. NaN counts as 0. The zero Range makes everything 0.
type Range[F ~float32 | ~float64, I ~int8 | ~int16 | ~int32 | ~uint8 | ~uint16] struct {
	step      float64
	low, high float64 // in steps
}

// NewRange returns the range from low to high, each rounded to a multiple of step. Both
// must be a number of steps that I can hold, and that F can tell from the next. A step that
// is a power of two, such as 1.0/64, also leaves a rounded float's low bytes zero.
func NewRange[F ~float32 | ~float64, I ~int8 | ~int16 | ~int32 | ~uint8 | ~uint16](low, high, step F) (Range[F, I], error) {
	var none Range[F, I]
	if step <= 0 || !finite(float64(step)) {
		return none, fmt.Errorf("view: the step is %v, but must be positive and finite", step)
	}
	if !finite(float64(low)) || !finite(float64(high)) || low > high {
		return none, fmt.Errorf("view: the range is %v to %v, but must be finite and in order", low, high)
	}
	r := Range[F, I]{float64(step), math.Round(float64(low) / float64(step)), math.Round(float64(high) / float64(step))}
	for _, steps := range []float64{r.low, r.high} {
		if math.Abs(steps) > 1<<31 || int64(I(int64(steps))) != int64(steps) {
			return none, fmt.Errorf("view: the range %v to %v reaches %.0f steps of %v, which %T cannot hold", low, high, steps, step, I(0))
		}
		// With less than a quarter of a step to spare, rounding twice could move a number.
		if float64(F(math.Abs(steps)+0.25)) != math.Abs(steps)+0.25 || !finite(float64(F(steps*r.step))) {
			return none, fmt.Errorf("view: %T is too coarse for steps of %v in the range %v to %v", step, step, low, high)
		}
	}
	return r, nil
}

// Round returns the nearest multiple of the step that is in range. It is never -0,
// and rounding it again changes nothing.
func (r Range[F, I]) Round(x F) F { return r.Unpack(r.Pack(x)) }

// Pack returns Round(x) as a number of steps.
func (r Range[F, I]) Pack(x F) I {
	steps := math.Round(float64(x) / r.step)
	if math.IsNaN(steps) {
		steps = 0
	}
	return I(r.clamp(steps))
}

// Unpack undoes Pack. Its result is in range whatever steps is, so that may come from a client.
func (r Range[F, I]) Unpack(steps I) F {
	return F(float64(I(r.clamp(float64(steps)))) * r.step) // by way of I, which has no -0
}

func (r Range[F, I]) clamp(steps float64) float64 { return min(max(steps, r.low), r.high) }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
