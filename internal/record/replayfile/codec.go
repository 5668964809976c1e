package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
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

// decoder reads what encoder wrote. After its first failure it yields zeros, so
// a caller checks err once.
type decoder struct {
	buf     []byte
	current byte // the byte that bits are coming from
	left    int  // its unread bits, at most 7
	err     error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		*d = decoder{err: err}
	}
}

// raw returns the next n bytes without copying them, or nil.
func (d *decoder) raw(n int) []byte {
	if n > len(d.buf) {
		d.fail(errShortBody)
		return nil
	}
	b := d.buf[:n:n]
	d.buf, d.left = d.buf[n:], 0
	return b
}

// fixed reads a little-endian number of size bytes.
func (d *decoder) fixed(size int) uint64 {
	var padded [8]byte
	copy(padded[:], d.raw(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (d *decoder) uvarint(what string, most uint64) uint64 {
	v, size := binary.Uvarint(d.buf)
	switch {
	case size <= 0:
		d.fail(fmt.Errorf("the %s is malformed", what))
	case v > most:
		d.fail(fmt.Errorf("the %s is %d, over the limit of %d", what, v, most))
	default:
		d.raw(size)
		return v
	}
	return 0
}

func (d *decoder) varint(what string) int64 {
	zigzag := d.uvarint(what, math.MaxUint64)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (d *decoder) count(what string, most int) int   { return int(d.uvarint(what, uint64(most))) }
func (d *decoder) blob(what string, most int) []byte { return d.raw(d.count(what, most)) }
func (d *decoder) text(what string, most int) string { return string(d.blob(what, most)) }

// peek returns the next 64 bits, the first at the top, with zeros past the end.
func (d *decoder) peek() uint64 {
	var next uint64
	if len(d.buf) >= 8 {
		next = binary.BigEndian.Uint64(d.buf)
	} else {
		for i, b := range d.buf {
			next |= uint64(b) << ((56 - 8*i) & 63)
		}
	}
	return uint64(d.current)<<(63-d.left&7)<<1 | next>>(d.left&7)
}

// skip consumes n bits, and reports whether there were so many.
func (d *decoder) skip(n int) bool {
	if fetch := (n - d.left + 7) >> 3; fetch > len(d.buf) {
		d.fail(errShortBody)
		return false
	} else if fetch > 0 {
		d.current, d.buf = d.buf[fetch-1], d.buf[fetch:]
	}
	d.left = (d.left - n) & 7
	return true
}

func (d *decoder) gap() int {
	next := d.peek()
	width := 2*min(bits.LeadingZeros64(next), 16) + 3 // 16 is past the end of any record
	if !d.skip(width) || next>>48 == 0 {
		return math.MaxInt32 // which the caller refuses
	}
	return int(next>>(64-width)) - 4
}
