package delta

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	minCopy  = 4 // the shortest copy that is worth its counts
	longCopy = 24
	copyCost = 2 // what those usually take

	// Another shift is looked for once the debt is over the patience. That doubles with
	// each search that gains little, so that a state which really changed is not slow.
	minPatience, firstPatience, maxPatience = 6, 16, 512

	bytesPerRepayment = 64 // a delta that is this much smaller than its target runs up no debt
	bytesPerDoubt     = 128
	maxRewind         = 32 // bytes of a literal that a search takes up again
)

// Append appends what turns base into target. It takes linear time, and allocates only to grow dst.
func Append(dst, base, target []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(target)))
	e := encoder{base: base, target: target, start: len(dst), copyable: maxReuse * len(base), patience: firstPatience}
	e.recent[0] = len(base) - len(target) // right for all that follows the last change of size
	dst, done := e.run(dst, nil)
	if !done {
		dst = e.runIndexed(dst)
	}
	if e.literal < len(target) {
		dst = appendLiteral(dst, target[e.literal:])
	}
	return dst
}

// encoder keeps to one shift for as long as that is cheap. A wrong shift often matches a
// little, in zeros or in the high bytes of ids, so it is cost that starts a search, and not
// a mismatch.
type encoder struct {
	base, target []byte
	start        int // of the output
	copyable     int // bytes that may still be copied

	literal, at int    // target[literal:at] is to be a literal, and all before it is written
	shift       int    // target[at] is compared with base[at+shift]
	written     int    // the shift that the reader has
	trusted     int    // the shift of the last long copy, from which the right one is seldom far
	recent      [4]int // shifts to go back to

	debt, patience int // in bytes of output
	searched       int // where the last search was
}

// runIndexed is apart so that only those who need an index pay for its room on the stack.
//
//go:noinline
func (e *encoder) runIndexed(dst []byte) []byte {
	var x index
	x.fill(e.base)
	dst, _ = e.run(dst, &x)
	return dst
}

// run writes all but the last literal. Without an index it may stop early, to ask for one.
func (e *encoder) run(dst []byte, x *index) (_ []byte, done bool) {
	for e.at+minCopy <= len(e.target) && e.copyable >= minCopy {
		from := e.at
		limit := min(len(e.target), max(e.at, e.at+e.patience-e.debt, e.searched+1))
		e.at = e.nextMatch(e.shift, e.at, limit)
		e.debt += e.at - from
		if e.at < limit {
			dst = e.appendCopy(dst)
			continue
		}
		if e.at == len(e.target) {
			break
		}
		if !e.search(x) && x == nil && e.wantsIndex(len(dst)) {
			return dst, false
		}
	}
	return dst, true
}

// wantsIndex spares the usual state, in which a few values change and nothing moves.
func (e *encoder) wantsIndex(end int) bool {
	spent := end - e.start + e.at - e.literal
	return len(e.base) > 4*nearby && (spent > len(e.target)/bytesPerRepayment || len(e.base) != len(e.target) && spent > 2*maxRewind)
}

// appendCopy writes the waiting literal, and the match at e.at.
func (e *encoder) appendCopy(dst []byte) []byte {
	from := e.at
	end := from + shared(e.base[from+e.shift:], e.target[from:])
	for from > e.literal && from+e.shift > 0 && e.target[from-1] == e.base[from-1+e.shift] {
		from-- // the shift was right before it was found
	}
	length := min(end-from, e.copyable)
	var step [binary.MaxVarintLen64]byte
	code, stepSize := length<<1, 0
	if e.shift != e.written {
		code, stepSize = code|1, binary.PutVarint(step[:], int64(e.shift-e.written))
		if length < copyCost+stepSize {
			e.at, e.debt = e.at+1, e.debt+1
			return dst
		}
	}
	dst = binary.AppendUvarint(appendLiteral(dst, e.target[e.literal:from]), uint64(code))
	if stepSize > 0 {
		dst = append(dst, step[:stepSize]...)
	}
	e.literal, e.at, e.written, e.copyable = from+length, from+length, e.shift, e.copyable-length
	if length >= longCopy {
		e.trusted = e.shift
	}
	e.debt = max(0, e.debt+copyCost-length/bytesPerRepayment)
	if e.patience > firstPatience {
		e.patience = max(firstPatience, e.patience-length/bytesPerDoubt)
	}
	return dst
}

func appendLiteral(dst, literal []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(literal))), literal...)
}

// nextMatch returns the first place from at on where a copy could start, or else limit.
func (e *encoder) nextMatch(shift, at, limit int) int {
	base, target := e.base, e.target
	end := min(limit, len(target)-minCopy+1, len(base)-shift-minCopy+1)
	for at = max(at, -shift); at < end; {
		differs := binary.LittleEndian.Uint32(target[at:]) ^ binary.LittleEndian.Uint32(base[at+shift:])
		if differs == 0 {
			return at
		}
		at += (bits.Len32(differs) + 7) / 8 // past the last byte that differs
	}
	return limit
}

// shared counts the first bytes that a and b have in common.
func shared(a, b []byte) int {
	const block = 256
	n, common := 0, min(len(a), len(b))
	for n+8 <= common {
		if x := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); x != 0 {
			return n + bits.TrailingZeros64(x)/8
		}
		if n += 8; n == 64 { // a match that has come this far is likely to be long
			for n+block <= common && bytes.Equal(a[n:n+block], b[n:n+block]) {
				n += block
			}
		}
	}
	for n < common && a[n] == b[n] {
		n++
	}
	return n
}
