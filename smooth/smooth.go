// Package smooth hides the jump that a correction makes, in any mode that
// predicts. It is for drawing only: nothing here may reach a game's Step.
//
// An authority client measures its corrections itself, for an [Offset]. Under rollback,
// a [Scene] measures them.
package smooth

import (
	"math"
	"time"
)

// Offset is how far from its true place one object is drawn. The zero value fades
// in 100 ms and never snaps. A flat game leaves the third coordinate at 0.
type Offset struct {
	// Fade is the time in which a correction disappears. 0 means 100 ms.
	Fade time.Duration
	// Snap is the distance beyond which the object jumps instead, as after a
	// respawn. 0 means no limit.
	Snap float64

	offset [3]float64
	left   time.Duration
}

// Correct notes that the true place has jumped by so much, so that the drawn one
// stays where it was. A zero jump changes nothing, and one that is not finite snaps.
func (o *Offset) Correct(by [3]float64) {
	if by == [3]float64{} {
		return
	}
	distance := 0.0
	for i := range by {
		o.offset[i] -= by[i]
		distance = math.Hypot(distance, o.offset[i])
	}
	o.left = o.Fade
	if o.left <= 0 {
		o.left = 100 * time.Millisecond
	}
	if math.IsNaN(distance) || math.IsInf(distance, 0) || o.Snap > 0 && distance > o.Snap {
		o.offset, o.left = [3]float64{}, 0
	}
}

// Advance fades the offset by the time since the last drawing, alike at any frame
// rate, and returns what to add to the true place.
func (o *Offset) Advance(elapsed time.Duration) [3]float64 {
	if elapsed >= o.left {
		o.offset, o.left = [3]float64{}, 0
	} else if elapsed > 0 {
		kept := float64(o.left-elapsed) / float64(o.left)
		for i := range o.offset {
			o.offset[i] *= kept * kept // quickly at first, and gently at the end
		}
		o.left -= elapsed
	}
	return o.offset
}
