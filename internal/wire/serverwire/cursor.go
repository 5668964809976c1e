// Package serverwire is the codec between an authoritative server and its
// clients, which docs/authority.md describes. Decoded slices point into the bytes
// that were decoded, and every error is [wire.ErrMalformed].
package serverwire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// cursor moves through a layout in either direction, so that each layout is
// written down once. Once a read has failed, the rest yield zeros.
type cursor struct {
	buf             []byte // what is written so far, or what is left to read
	reading, failed bool
}

// Layout is a packet or a message of this package.
type Layout interface{ walk(*cursor) }

// Append appends the encoding of l.
func Append(dst []byte, l Layout) []byte {
	c := cursor{buf: dst}
	l.walk(&c)
	return c.buf
}

// Parse fills l from the whole of src. After an error l holds nonsense.
func Parse(src []byte, l Layout) error {
	c := cursor{buf: src, reading: true}
	if l.walk(&c); c.failed || len(c.buf) > 0 {
		return wire.ErrMalformed
	}
	return nil
}

func (c *cursor) require(ok bool) {
	if c.reading && !ok {
		c.buf, c.failed = nil, true
	}
}

func number[T ~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](c *cursor, n *T, most T) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.buf)
	if c.require(size > 0 && value <= uint64(most)); c.failed {
		*n = 0
		return
	}
	*n, c.buf = T(value), c.buf[size:]
}

func (c *cursor) frame(f *tandem.Frame) { number(c, f, wire.MaxFrame) }

func (c *cursor) uint64(n *uint64) { number(c, n, math.MaxUint64) }

func (c *cursor) int32(n *int32) {
	zigzag := uint32(*n<<1 ^ *n>>31)
	number(c, &zigzag, math.MaxUint32)
	*n = int32(zigzag>>1) ^ -int32(zigzag&1)
}

func (c *cursor) bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	number(c, &n, 1)
	*b = n == 1
}

// raw is size bytes, with no count before them.
func (c *cursor) raw(b *[]byte, size int) {
	if !c.reading {
		c.buf = append(c.buf, *b...)
	} else if c.require(size <= len(c.buf)); c.failed || size == 0 {
		*b = nil
	} else {
		*b, c.buf = c.buf[:size:size], c.buf[size:]
	}
}

func (c *cursor) tail(b *[]byte) { c.raw(b, len(c.buf)) }

func (c *cursor) bytes(b *[]byte, most int) {
	size := len(*b)
	number(c, &size, most)
	c.raw(b, size)
}

func (c *cursor) name(s *string) {
	b := []byte(*s)
	c.bytes(&b, tandem.MaxName)
	*s = string(b)
}

// list moves through a slice's length, and returns the slice to move through next.
func list[T any](c *cursor, items *[]T, most int) []T {
	size := len(*items)
	number(c, &size, most)
	if c.reading {
		*items = append((*items)[:0], make([]T, size)...)
	}
	return *items
}
