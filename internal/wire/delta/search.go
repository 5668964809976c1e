package delta

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	// Shifts are compared by their reach: how far they get on a budget of output. Unlike
	// the length of one match, that tells the right shift from one that matches in parts.
	budget    = 32
	shiftCost = 5 // of changing the shift, and perhaps changing back
	maxReach  = 4096

	needles = 4  // places of the target that one search looks for
	nearby  = 96 // how far to each side it looks without an index, at the least
	nearest = 24
	maxHits = 12 // of a needle's first byte, in one part of that

	// wholeRows is a multiple of most rows' sizes. New rows are often like those before them.
	wholeRows = 480

	gram      = 8 // bytes that the index hashes
	indexBits = 14
)

// choice is the best shift so far for the target from some place on.
type choice struct{ from, shift, reach int }

// search looks for a shift that reaches further than the present one, and reports whether
// it found a much better one. Its time is bounded by a constant and that shift's reach.
func (e *encoder) search(x *index) bool {
	from := max(e.literal, e.at-maxRewind)
	present := e.reach(e.shift, from, budget)
	best := choice{from, e.shift, present}
	e.try(&best, e.trusted)
	for _, shift := range e.recent {
		e.try(&best, shift)
	}
	if len(e.base) != len(e.target) {
		e.try(&best, e.shift-wholeRows)
		// Where all but zeros has changed no needle is found, yet it pays to line the zeros up.
		for _, step := range [...]int{-4, 4, -8, 8} {
			e.try(&best, e.shift+step)
		}
	}
	at, end := from, min(from+present, len(e.target)-gram)
	for i := range needles {
		if at = e.nextNeedle(at, end); at >= end || best.reach == maxReach {
			break
		}
		e.tryNearby(&best, at, [...]int{e.trusted, e.shift}[i%2])
		if x != nil {
			e.tryIndexed(&best, max(at-gram+1, 0), at+1, x) // it has only some of the grams that hold the needle
		}
		at += gram - 1
	}

	if x != nil && best.reach < maxReach { // a large base's sample is thin
		e.tryIndexed(&best, from, from+min(2*stride(e.base), 2*e.patience), x)
	}
	found := 2*best.reach >= 3*present
	if found {
		e.patience = minPatience
	} else {
		e.patience = min(2*e.patience, maxPatience)
	}
	e.debt, e.searched = 0, e.at
	if best.shift != e.shift {
		last := slices.Index(e.recent[:len(e.recent)-1], best.shift)
		if last < 0 {
			last = len(e.recent) - 1
		}
		copy(e.recent[1:last+1], e.recent[:last])
		e.recent[0], e.shift, e.at = e.shift, best.shift, from
	}
	return found
}

func (e *encoder) try(best *choice, shift int) {
	if shift == e.shift || shift == best.shift {
		return
	}
	if reach := e.reach(shift, best.from, budget-shiftCost); reach > best.reach {
		best.shift, best.reach = shift, reach
	}
}

// reach counts the bytes of the target, from a place on, that shift covers with so many bytes of output.
func (e *encoder) reach(shift, from, left int) int {
	at, end := from, min(len(e.target), from+maxReach)
	for left > 0 && at < end {
		limit := min(end, at+left)
		next := e.nextMatch(shift, at, limit)
		at, left = next, left-(next-at)
		if next < limit {
			at, left = at+shared(e.base[at+shift:], e.target[at:end]), left-copyCost
		}
	}
	if at == end {
		return maxReach
	}
	return at - from
}

// nextNeedle finds a byte that the present shift gets wrong. A zero would be found everywhere.
func (e *encoder) nextNeedle(at, end int) int {
	for ; at < end; at++ {
		if from := at + e.shift; from >= 0 && from < len(e.base) {
			at += shared(e.base[from:], e.target[at:end])
		}
		if at < end && e.target[at] != 0 {
			break
		}
	}
	return at
}

// tryNearby tries the places at which the base has the needle, around where shift expects it.
func (e *encoder) tryNearby(best *choice, at, shift int) {
	last := len(e.base) - minCopy + 1
	if last <= 0 {
		return
	}
	needle := binary.LittleEndian.Uint32(e.target[at:])
	middle, radius := min(max(at+shift, 0), last), nearby+2*e.patience
	// The nearest part has hits of its own, so that a common byte cannot use them up further out.
	left, right := max(middle-nearest, 0), min(middle+nearest, last)
	for _, part := range [...][2]int{{left, right}, {max(middle-radius, 0), left}, {right, min(middle+radius, last)}} {
		from, to := part[0], part[1]
		for hits := 0; hits < maxHits; from, hits = from+1, hits+1 {
			skip := bytes.IndexByte(e.base[from:to], byte(needle))
			if skip < 0 {
				break
			}
			if from += skip; binary.LittleEndian.Uint32(e.base[from:]) == needle {
				e.try(best, from-at)
				hits += 2 // a try takes longer
			}
		}
	}
}

// tryIndexed looks up the grams that start in a part of the target.
func (e *encoder) tryIndexed(best *choice, at, end int, x *index) {
	tried, tries := e.shift, 0
	for end = min(end, len(e.target)-gram+1); at < end && tries < maxHits; at++ {
		word := binary.LittleEndian.Uint64(e.target[at:])
		if from := int(x[slot(word)]); from-at != tried && binary.LittleEndian.Uint64(e.base[from:]) == word {
			tried, tries = from-at, tries+1
			e.try(best, tried)
		}
	}
}

// index has the places of an even sample of the base's grams, by their hash.
type index [1 << indexBits]uint32

func slot(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 >> (64 - indexBits) }

// stride is odd, or the sample might have the same field of every row.
func stride(base []byte) int { return (len(base)>>indexBits + 2) | 1 }

// fill goes backwards, so that a run of equal bytes is found at its start.
func (x *index) fill(base []byte) {
	for at, step := len(base)-gram, stride(base); at >= 0; at -= step {
		x[slot(binary.LittleEndian.Uint64(base[at:]))] = uint32(at)
	}
}
