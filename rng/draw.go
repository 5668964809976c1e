package rng

import (
	"math/bits"

	"github.com/tandem/tandem/fixed"
)

// Uint64N returns a number in [0, n), without bias, or 0 if n is 0.
func (r *Rand) Uint64N(n uint64) uint64 {
	// Lemire's method: scale a draw by n, and redraw the 2⁶⁴ mod n values that
	// would favour some results.
	result, fraction := bits.Mul64(r.Uint64(), n)
	if fraction < n {
		for surplus := -n % n; fraction < surplus; {
			result, fraction = bits.Mul64(r.Uint64(), n)
		}
	}
	return result
}

// IntN returns a number in [0, n), without bias, or 0 if n <= 0.
func (r *Rand) IntN(n int) int { return r.Range(0, n) }

// Range returns a number in [lo, hi), without bias, or lo if hi <= lo. A die
// is Range(1, 7).
func (r *Rand) Range(lo, hi int) int {
	return lo + int(r.Uint64N(uint64(max(lo, hi))-uint64(lo)))
}

// Fixed returns a number in [0, 1).
func (r *Rand) Fixed() fixed.Num { return r.FixedRange(0, fixed.One) }

// FixedRange returns a number in [lo, hi), each equally likely, or lo if hi <= lo.
func (r *Rand) FixedRange(lo, hi fixed.Num) fixed.Num {
	return fixed.Num(r.Range(int(lo), int(hi)))
}

// Chance returns true with probability p: never if p <= 0, always if p >= 1.
// It takes one draw whatever p is.
func (r *Rand) Chance(p fixed.Num) bool { return r.Fixed() < p }

// Shuffle puts n elements in random order, every order equally likely, by
// calling swap with pairs of indexes. It does nothing if n < 2.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for ; n > 1; n-- {
		swap(n-1, r.IntN(n))
	}
}

// Weighted returns an index i with probability weights[i] over their sum. A
// weight of zero is never chosen; if there is no other, it returns -1.
func (r *Rand) Weighted(weights []uint32) int {
	var total uint64
	for _, weight := range weights {
		total += uint64(weight)
	}
	ticket := r.Uint64N(total)
	for i, weight := range weights {
		if ticket < uint64(weight) {
			return i
		}
		ticket -= uint64(weight)
	}
	return -1
}
