// Package delta writes bytes as their difference from a base that the reader has.
//
// A delta is the target's size, then literals and copies in turn. A copy takes the base's
// bytes at some distance from its own place, its shift, which holds until a copy changes
// it. So a list that grows in the middle of a state costs a few bytes, once.
//
// Replays store deltas, so the format, which docs/replay-format.md defines, is fixed.
// Which of the possible deltas [Append] writes is not.
package delta

import (
	"errors"
	"math"
	"slices"

	"github.com/tandem/tandem/internal/wire/bytereader"
)

// ErrMalformed means that a delta is damaged, too large, or for another base.
var ErrMalformed = errors.New("malformed delta")

// maxReuse is how many times its own size a base can give, so that a few bytes cannot claim much memory.
const maxReuse = 2

// AppendTarget appends the target, if it has at most limit bytes, to dst, whose spare room must not
// overlap base or delta. With an error it returns dst as it was.
func AppendTarget(dst, base, delta []byte, limit int) ([]byte, error) {
	d := newDecoder(len(base), delta, limit)
	out := slices.Grow(dst, d.size)
	for d.more() {
		literal, from, to := d.next()
		out = append(append(out, literal...), base[from:to]...)
	}
	if !d.in.Done() {
		return dst, ErrMalformed
	}
	return out, nil
}

// TargetSize checks a delta as [AppendTarget] does, in time that depends on the delta alone.
func TargetSize(baseSize int, delta []byte, limit int) (int, error) {
	d := newDecoder(baseSize, delta, limit)
	for d.more() {
		d.next()
	}
	if !d.in.Done() {
		return 0, ErrMalformed
	}
	return d.size, nil
}

type decoder struct {
	in             bytereader.Reader
	baseSize, size int
	at, shift      int
}

func newDecoder(baseSize int, delta []byte, limit int) decoder {
	d := decoder{in: bytereader.New(delta), baseSize: baseSize}
	d.in.Require(limit >= 0)
	d.size = d.in.Count(min(limit, maxReuse*baseSize+len(delta)))
	return d
}

func (d *decoder) more() bool { return d.at < d.size && !d.in.Failed() }

// next reads a literal, and the part of the base that follows it. That is empty at the
// target's end, and after a fault.
func (d *decoder) next() (literal []byte, from, to int) {
	literal = d.in.Blob(d.size - d.at)
	if d.at += len(literal); d.at == d.size {
		return literal, 0, 0
	}
	code := d.in.Count((d.size-d.at)<<1 | 1)
	start, length := int64(d.at+d.shift), code>>1
	if code&1 != 0 {
		start += bytereader.Signed(d.in.Uvarint(math.MaxInt64))
	}
	d.in.Require(length > 0 && start >= 0 && start+int64(length) <= int64(d.baseSize))
	if d.in.Failed() {
		return nil, 0, 0
	}
	from = int(start)
	d.at, d.shift = d.at+length, from-d.at
	return literal, from, from + length
}
