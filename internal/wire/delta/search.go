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
	maxHits = 6  // of one needle, on each side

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
	for _, shift := range e.recent {
		e.try(&best, shift)
	}
	at, end := from, min(from+present, len(e.target)-gram)
	for range needles {
		if at = e.nextNeedle(at, end); at >= end || best.reach == maxReach {
			break
		}
		e.tryNearby(&best, at)
		if x != nil {
			e.tryIndexed(&best, at, x)
		}
		at += gram - 1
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

// tryNearby tries the places around the expected one at which the base has the needle.
func (e *encoder) tryNearby(best *choice, at int) {
	last := len(e.base) - minCopy + 1
	if last <= 0 {
		return
	}
	needle := binary.LittleEndian.Uint32(e.target[at:])
	middle, radius := min(max(at+e.shift, 0), last), nearby+2*e.patience
	for _, side := range [...][2]int{{max(middle-radius, 0), middle}, {middle, min(middle+radius, last)}} {
		from, to := side[0], side[1]
		for hits := 0; hits < maxHits; from++ {
			skip := bytes.IndexByte(e.base[from:to], byte(needle))
			if skip < 0 {
				break
			}
			if from += skip; binary.LittleEndian.Uint32(e.base[from:]) == needle {
				e.try(best, from-at)
				hits++
			}
		}
	}
}

// tryIndexed looks up each gram that holds the byte at at, since the index has only some of the base's.
func (e *encoder) tryIndexed(best *choice, at int, x *index) {
	tried := e.shift
	for first := max(0, at-gram+1); first <= at; first++ {
		word := binary.LittleEndian.Uint64(e.target[first:])
		if from := int(x[slot(word)]); from-first != tried && binary.LittleEndian.Uint64(e.base[from:]) == word {
			tried = from - first
			e.try(best, tried)
		}
	}
}

// index has the places of an even sample of the base's grams, by their hash.
type index [1 << indexBits]uint32

func slot(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 >> (64 - indexBits) }

func (x *index) fill(base []byte) {
	stride := (len(base)/len(x) + 2) | 1 // odd, or it might meet the same field of every row
	for at := 0; at+gram <= len(base); at += stride {
		x[slot(binary.LittleEndian.Uint64(base[at:]))] = uint32(at)
	}
}
