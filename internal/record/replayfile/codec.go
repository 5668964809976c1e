package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/tandem/tandem/internal/wire/bytereader"
)

// encoder appends the format's primitive values. Bits fill a byte from the top;
// every other value starts on a fresh byte.
type encoder struct {
	buf  []byte
	free int // unused bits of the last byte
}

func (e *encoder) reset()         { e.set(e.buf[:0]) }
func (e *encoder) set(buf []byte) { e.buf, e.free = buf, 0 }

func (e *encoder) uvarint(v uint64) { e.set(binary.AppendUvarint(e.buf, v)) }
func (e *encoder) varint(v int64)   { e.set(binary.AppendVarint(e.buf, v)) }
func (e *encoder) count(n int)      { e.uvarint(uint64(n)) }
func (e *encoder) u16(v uint16)     { e.set(binary.LittleEndian.AppendUint16(e.buf, v)) }
func (e *encoder) u64(v uint64)     { e.set(binary.LittleEndian.AppendUint64(e.buf, v)) }
func (e *encoder) raw(b []byte)     { e.set(append(e.buf, b...)) }

func (e *encoder) blob(b []byte) {
	e.count(len(b))
	e.raw(b)
}

func (e *encoder) text(s string) {
	e.count(len(s))
	e.buf = append(e.buf, s...)
}

// bits appends v, which must fit in n bits.
func (e *encoder) bits(v uint, n int) {
	for n > e.free {
		if e.free > 0 {
			n -= e.free
			e.buf[len(e.buf)-1] |= byte(v >> n)
		}
		e.buf, e.free = append(e.buf, 0), 8
	}
	if n > 0 {
		e.free -= n
		e.buf[len(e.buf)-1] |= byte(v << e.free)
	}
}

// gap appends n in the exponential Golomb code of order 2.
func (e *encoder) gap(n int) {
	v := uint(n) + 4
	e.bits(v, 2*bits.Len(v)-3)
}

var errShortBody = errors.New("its contents end too soon")

// decoder reads what encoder wrote. To a [bytereader.Reader] it adds bits, and the
// reason for its first failure. After that it yields zeros, so a caller checks err once.
type decoder struct {
	in   bytereader.Reader
	used int // bits at the front of in that have been read
	err  error
}

func newDecoder(body []byte) decoder { return decoder{in: bytereader.New(body)} }

func (d *decoder) fail(err error) {
	if d.err == nil {
		*d = decoder{err: err}
	}
}

// bytesLeft counts the bytes of which no bit has been read.
func (d *decoder) bytesLeft() int { return d.in.Len() - (d.used+7)>>3 }

// aligned returns the reader, moved on to a fresh byte.
func (d *decoder) aligned() *bytereader.Reader {
	d.in.Take((d.used + 7) >> 3)
	d.used = 0
	return &d.in
}

// failIfShort follows a read of a known size.
func (d *decoder) failIfShort() {
	if d.in.Failed() {
		d.fail(errShortBody)
	}
}

// raw returns the next n bytes without copying them, or nil.
func (d *decoder) raw(n int) []byte {
	b := d.aligned().Take(n)
	d.failIfShort()
	return b
}

func (d *decoder) u16() uint16 {
	v := d.aligned().Uint16()
	d.failIfShort()
	return v
}

func (d *decoder) u64() uint64 {
	v := d.aligned().Uint64()
	d.failIfShort()
	return v
}

func (d *decoder) uvarint(what string, limit uint64) uint64 {
	v := d.aligned().Uvarint(math.MaxUint64)
	switch {
	case d.in.Failed():
		d.fail(fmt.Errorf("the %s is malformed", what))
	case v > limit:
		d.fail(fmt.Errorf("the %s is %d, over the limit of %d", what, v, limit))
	default:
		return v
	}
	return 0
}

func (d *decoder) varint(what string) int64 {
	return bytereader.Signed(d.uvarint(what, math.MaxUint64))
}

func (d *decoder) count(what string, limit int) int   { return int(d.uvarint(what, uint64(limit))) }
func (d *decoder) blob(what string, limit int) []byte { return d.raw(d.count(what, limit)) }
func (d *decoder) text(what string, limit int) string { return string(d.blob(what, limit)) }

// peek returns at least the next 57 bits, the first at the top, with zeros past the end.
func (d *decoder) peek() uint64 {
	var next uint64
	if rest := d.in.Peek()[d.used>>3:]; len(rest) >= 8 {
		next = binary.BigEndian.Uint64(rest)
	} else {
		for i, b := range rest {
			next |= uint64(b) << ((56 - 8*i) & 63)
		}
	}
	return next << (d.used & 7)
}

// skip consumes n bits, and reports whether there were so many.
func (d *decoder) skip(n int) bool {
	if d.used+n > 8*d.in.Len() {
		d.fail(errShortBody)
		return false
	}
	d.used += n
	return true
}

func (d *decoder) gap() int {
	next := d.peek()
	width := 2*min(bits.LeadingZeros64(next), 16) + 3 // 16 zeros mean more inputs than any record holds
	if !d.skip(width) || next>>48 == 0 {
		return math.MaxInt32 // which the caller refuses
	}
	return int(next>>(64-width)) - 4
}
