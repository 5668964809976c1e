// Package delta writes bytes as their difference from a base that the reader has.
//
// A delta is the target's size, then pairs of a literal and a copy. A copy takes
// the base's bytes at the same distance from the start, or from the end, so that
// a list which grows in the middle of a state does not spoil all that follows it.
package delta

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/tandem/tandem/internal/wire/bytereader"
)

// ErrMalformed means that a delta is damaged, too large, or for another base.
var ErrMalformed = errors.New("malformed delta")

// minCopy is the shortest copy that is worth its own two counts.
const minCopy = 4

// Append appends what turns base into target.
func Append(dst, base, target []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(target)))
	shift := len(base) - len(target)
	for literal, at := 0, 0; literal < len(target); {
		length, fromEnd := shared(base, at, target[at:]), 0
		if shift != 0 {
			if other := shared(base, at+shift, target[at:]); other > length {
				length, fromEnd = other, 1
			}
		}
		if length < minCopy && at+length < len(target) {
			at++
			continue
		}
		dst = append(binary.AppendUvarint(dst, uint64(at-literal)), target[literal:at]...)
		dst = binary.AppendUvarint(dst, uint64(length<<1|fromEnd))
		at += length
		literal = at
	}
	return dst
}

// shared counts the first bytes of b that base has from the given offset on.
func shared(base []byte, from int, b []byte) int {
	if from < 0 || from >= len(base) {
		return 0
	}
	a := base[from:]
	n, common := 0, min(len(a), len(b))
	for ; n+8 <= common; n += 8 {
		if x := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); x != 0 {
			return n + bits.TrailingZeros64(x)/8
		}
	}
	for n < common && a[n] == b[n] {
		n++
	}
	return n
}

// Apply returns the target, in new memory, if it has at most limit bytes.
func Apply(base, delta []byte, limit int) ([]byte, error) {
	r := bytereader.New(delta)
	size := r.Count(min(limit, 2*len(base)+len(delta)))
	target := make([]byte, 0, size)
	for len(target) < size && !r.Failed() {
		target = append(target, r.Blob(size-len(target))...)
		code := r.Count((size-len(target))<<1 | 1)
		from, length := len(target)+(code&1)*(len(base)-size), code>>1
		if length == 0 {
			continue
		}
		if from < 0 || from+length > len(base) {
			return nil, ErrMalformed
		}
		target = append(target, base[from:from+length]...)
	}
	if !r.Done() {
		return nil, ErrMalformed
	}
	return target, nil
}
