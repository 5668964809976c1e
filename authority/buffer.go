package authority

import (
	"math"
	"slices"
	"sort"

	"github.com/tandem/tandem"
)

const (
	bufferedSamples = 128
	noTeleport      = tandem.Frame(math.MinInt64)
)

// Buffer keeps what the last 128 snapshots said of remote objects, for drawing
// between them. The zero value is ready, and does not extrapolate. Once full it
// allocates nothing, so a copy of a Buffer shares its memory.
type Buffer[T any] struct {
	// Extrapolate is the most frames by which At goes on past the newest snapshot.
	Extrapolate int

	samples []sample[T] // a ring
	oldest  int
	ahead   []tandem.Frame // teleports that no snapshot shows yet, in order
}

type sample[T any] struct {
	frame    tandem.Frame
	teleport tandem.Frame // the last one since the sample before
	value    T
}

// Add keeps the value of the snapshot after f frames, unless it has that one or a later one.
// The value must share no memory with the game, which the next snapshot overwrites.
func (b *Buffer[T]) Add(f tandem.Frame, value T) {
	n := len(b.samples)
	if n > 0 && f <= b.nth(n-1).frame {
		return
	}
	if n < bufferedSamples {
		b.samples = append(b.samples, sample[T]{})
	} else {
		b.oldest = (b.oldest + 1) % bufferedSamples
	}
	newest := b.nth(len(b.samples) - 1)
	newest.frame, newest.teleport, newest.value = f, noTeleport, value
	for len(b.ahead) > 0 && b.ahead[0] <= f {
		newest.teleport = b.ahead[0]
		b.ahead = slices.Delete(b.ahead, 0, 1)
	}
}

// Put is Add for a client that outlives a match or a pause, and always keeps the value.
// One for the newest frame replaces that frame's. One for an earlier frame means that the
// count has started again, in a next match or on a restarted server, and resets the Buffer.
func (b *Buffer[T]) Put(f tandem.Frame, value T) {
	if n := len(b.samples); n > 0 {
		if newest := b.nth(n - 1); f == newest.frame {
			newest.value = value
		} else if f < newest.frame {
			b.Reset()
		}
	}
	b.Add(f, value)
}

// Reset forgets every snapshot and teleport.
func (b *Buffer[T]) Reset() {
	clear(b.samples)
	b.samples, b.oldest, b.ahead = b.samples[:0], 0, b.ahead[:0]
}

// Teleport says that the whole value jumped, and is first in its new place after f
// frames: that is Tick.Frame+1 in the Step that moved it. At then gives the old value
// until f and the new one from f on, and nothing between or beyond them.
//
// Snapshots get lost, so keep f in the state and pass it on every snapshot, before or after
// adding that. Repeats do nothing, and nor does 0. Of teleports that are later than the
// newest snapshot, the first 128 are kept. If only a part of T jumps, see [Buffer.Fraction].
func (b *Buffer[T]) Teleport(f tandem.Frame) {
	if i := sort.Search(len(b.samples), func(i int) bool { return b.nth(i).frame >= f }); i < len(b.samples) {
		b.nth(i).teleport = max(b.nth(i).teleport, f)
	} else if at, known := slices.BinarySearch(b.ahead, f); !known {
		b.ahead = slices.Insert(b.ahead, at, f)
		b.ahead = b.ahead[:min(len(b.ahead), bufferedSamples)]
	}
}

// At returns the values on either side of a time such as [Client.Viewed]: draw
// from + (to-from)*fraction. Past the newest snapshot, fraction is over 1. Before
// the oldest it gives the oldest, and an empty Buffer gives zero values. With a
// teleport between from and to, fraction is 0 or 1.
func (b *Buffer[T]) At(viewed float64) (from, to T, fraction float64) {
	if len(b.samples) == 0 {
		return from, to, 0
	}
	earlier, later := b.around(viewed)
	return earlier.value, later.value, b.between(earlier, later, viewed, noTeleport)
}

// Fraction is At's fraction for one of many objects in T, which last jumped on the
// frame teleported, as [Buffer.Teleport] counts it. Read that from the object in At's to.
func (b *Buffer[T]) Fraction(viewed float64, teleported tandem.Frame) float64 {
	if len(b.samples) == 0 {
		return 0
	}
	earlier, later := b.around(viewed)
	return b.between(earlier, later, viewed, teleported)
}

// nth counts from the oldest sample.
func (b *Buffer[T]) nth(i int) *sample[T] { return &b.samples[(b.oldest+i)%bufferedSamples] }

func (b *Buffer[T]) around(viewed float64) (earlier, later *sample[T]) {
	i := sort.Search(len(b.samples)-1, func(i int) bool { return float64(b.nth(i).frame) > viewed })
	return b.nth(max(i-1, 0)), b.nth(i)
}

func (b *Buffer[T]) between(earlier, later *sample[T], viewed float64, teleported tandem.Frame) float64 {
	if earlier == later {
		return 0
	}
	start, end := float64(earlier.frame), float64(later.frame)
	jump := later.teleport
	if teleported <= later.frame {
		jump = max(jump, teleported)
	} else {
		viewed = min(viewed, float64(teleported-1))
	}
	if jump > earlier.frame {
		if viewed < float64(jump) {
			return 0
		}
		return 1
	}
	if len(b.ahead) > 0 {
		viewed = min(viewed, float64(b.ahead[0]-1))
	}
	return (min(viewed, end+float64(max(b.Extrapolate, 0))) - start) / (end - start)
}
