// Package serverwire is the codec between an authoritative server and its
// clients, which [the server's protocol] describes. Decoded slices point into the bytes
// that were decoded, and every error is [wire.ErrMalformed].
//
// [the server's protocol]: https://github.com/tandem/tandem/blob/main/docs/server-protocol.md
package serverwire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// cursor moves through a layout in either direction, so that each layout is
// written down once. Once a read has failed, the rest yield zeros.
type cursor struct {
	reading bool
	in      bytereader.Reader // if reading
	out     []byte            // if not
}

// Layout is a packet or a message of this package.
type Layout interface{ walk(*cursor) }

// Codec is the room that coding needs. With one that is kept, it allocates nothing.
type Codec struct{ c cursor }

// Append appends the encoding of l.
func (k *Codec) Append(dst []byte, l Layout) []byte {
	k.c = cursor{out: dst}
	l.walk(&k.c)
	return k.c.out
}

// Parse fills l from the whole of src. After an error l holds nonsense.
func (k *Codec) Parse(src []byte, l Layout) error {
	k.c = cursor{reading: true, in: bytereader.New(src)}
	l.walk(&k.c)
	return k.c.end()
}

// Append is [Codec.Append] for what is seldom sent.
func Append(dst []byte, l Layout) []byte { return new(Codec).Append(dst, l) }

// Parse is [Codec.Parse] likewise.
func Parse(src []byte, l Layout) error { return new(Codec).Parse(src, l) }

func (c *cursor) end() error {
	if !c.in.Done() {
		return wire.ErrMalformed
	}
	return nil
}

func (c *cursor) require(ok bool) {
	if c.reading {
		c.in.Require(ok)
	}
}

func number[T ~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](c *cursor, n *T, limit T) {
	if c.reading {
		*n = T(c.in.Uvarint(uint64(limit)))
	} else {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
	}
}

func (c *cursor) frame(f *tandem.Frame) { number(c, f, wire.MaxFrame) }

func (c *cursor) uint64(n *uint64) { number(c, n, math.MaxUint64) }

func (c *cursor) int32(n *int32) {
	zigzag := uint32(*n<<1 ^ *n>>31)
	number(c, &zigzag, math.MaxUint32)
	*n = int32(bytereader.Signed(uint64(zigzag)))
}

func (c *cursor) bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	number(c, &n, 1)
	*b = n == 1
}

// raw is size bytes, with no count before them. A size of 0 is read as nil.
func (c *cursor) raw(b *[]byte, size int) {
	switch {
	case !c.reading:
		c.out = append(c.out, *b...)
	case size == 0:
		*b = nil
	default:
		*b = c.in.Take(size)
	}
}

func (c *cursor) tail(b *[]byte) { c.raw(b, c.in.Len()) }

func (c *cursor) bytes(b *[]byte, limit int) {
	size := len(*b)
	number(c, &size, limit)
	c.raw(b, size)
}

func (c *cursor) text(s *string, limit int) {
	b := []byte(*s)
	c.bytes(&b, limit)
	*s = string(b)
}

func (c *cursor) name(s *string) { c.text(s, tandem.MaxName) }

// player takes -1 too, which is nobody.
func (c *cursor) player(p *tandem.Player) {
	next := *p + 1
	number(c, &next, tandem.MaxPlayers)
	*p = next - 1
}

// flags packs up to seven into a byte.
func (c *cursor) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	number(c, &bits, 1<<len(flags)-1)
	for i, flag := range flags {
		*flag = bits>>i&1 != 0
	}
}

// list moves through a slice's length, and returns the slice to move through next.
func list[T any](c *cursor, items *[]T, limit int) []T {
	size := len(*items)
	number(c, &size, limit)
	if c.reading {
		*items = append((*items)[:0], make([]T, size)...)
	}
	return *items
}
