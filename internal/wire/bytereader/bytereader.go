// Package bytereader takes numbers and bytes off the front of untrusted input.
package bytereader

import "encoding/binary"

// Reader consumes a slice, and returns parts of it without copying.
//
// It never reads past the end. A failure is final: nothing is left after it, and
// every read yields zero or nil. So a decoder checks once, at its end, and a loop
// that runs while Len is above 0 always stops.
type Reader struct {
	rest   []byte
	failed bool
}

// New returns a Reader of src.
func New(src []byte) Reader { return Reader{rest: src} }

// Len returns the number of bytes left.
func (r *Reader) Len() int { return len(r.rest) }

// Peek returns the bytes that are left, without consuming them.
func (r *Reader) Peek() []byte { return r.rest }

// Failed reports whether a read or a requirement has failed.
func (r *Reader) Failed() bool { return r.failed }

// Done reports whether every byte has been read without a failure.
func (r *Reader) Done() bool { return !r.failed && len(r.rest) == 0 }

// Fail makes the reader fail.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Require fails unless ok.
func (r *Reader) Require(ok bool) {
	if !ok {
		r.Fail()
	}
}

// Take reads n bytes, where n is not negative. The result has no spare capacity.
func (r *Reader) Take(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

// Tail reads all that is left.
func (r *Reader) Tail() []byte { return r.Take(len(r.rest)) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.rest) == 0 {
		r.Fail()
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

// Uint16 reads two bytes, little-endian.
func (r *Reader) Uint16() uint16 {
	if b := r.Take(2); len(b) == 2 {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Uint64 reads eight bytes, little-endian.
func (r *Reader) Uint64() uint64 {
	if b := r.Take(8); len(b) == 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Uvarint reads a number of at most limit. Like [binary.Uvarint], it accepts an
// encoding that is longer than it need be, up to ten bytes.
func (r *Reader) Uvarint(limit uint64) uint64 {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value > limit {
		r.Fail()
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

// Count is Uvarint for an int.
func (r *Reader) Count(limit int) int { return int(r.Uvarint(uint64(limit))) }

// Bool reads a Count of 0 or 1.
func (r *Reader) Bool() bool { return r.Count(1) == 1 }

// Blob reads a Count of at most limit, and then that many bytes.
func (r *Reader) Blob(limit int) []byte { return r.Take(r.Count(limit)) }

// Signed undoes the zigzag coding of [binary.AppendVarint] on a Uvarint's result.
func Signed(zigzag uint64) int64 { return int64(zigzag>>1) ^ -int64(zigzag&1) }
