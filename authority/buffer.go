package authority

import (
	"slices"

	"github.com/tandem/tandem"
)

// Buffer keeps what the last 128 snapshots said of remote objects, for drawing
// between them. The zero value is ready, and does not extrapolate.
type Buffer[T any] struct {
	// Extrapolate is the most frames by which At goes on past the newest snapshot.
	Extrapolate int

	samples []sample[T] // oldest first
}

type sample[T any] struct {
	frame float64
	value T
}

// Add keeps the value of the snapshot after f frames, unless it has a later one.
// The value must share no memory with the game, which the next snapshot overwrites.
func (b *Buffer[T]) Add(f tandem.Frame, value T) {
	const maxSamples = 128
	n := len(b.samples)
	if n == 0 || float64(f) > b.samples[n-1].frame {
		b.samples = append(b.samples[max(n+1-maxSamples, 0):], sample[T]{float64(f), value})
	}
}

// At returns the values on either side of a time such as [Client.Viewed]: draw
// from + (to-from)*fraction. Past the newest snapshot, fraction is over 1. Before
// the oldest it gives the oldest, and an empty Buffer gives zero values.
func (b *Buffer[T]) At(viewed float64) (from, to T, fraction float64) {
	n := len(b.samples)
	if n == 0 {
		return from, to, 0
	}
	i := slices.IndexFunc(b.samples, func(s sample[T]) bool { return s.frame > viewed })
	if i < 0 {
		i = n - 1
	}
	later := &b.samples[i]
	if i == 0 {
		return later.value, later.value, 0
	}
	earlier := &b.samples[i-1]
	viewed = min(viewed, later.frame+float64(max(b.Extrapolate, 0)))
	return earlier.value, later.value, (viewed - earlier.frame) / (later.frame - earlier.frame)
}
