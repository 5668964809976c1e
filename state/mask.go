package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
)

const (
	maxMasked = 1024 // bytes in the largest type that gets a mask
	maskBlock = 64   // bytes that the inner loops take at a time
)

// mask holds the bits that may be set in a run of encoded values: all of an
// integer's, the lowest of a bool's and none of padding's. It lets an array of
// structs be saved and checked without a look at their fields. Its length is a
// whole number of values and of blocks, and it repeats.
type mask []byte

func newMask(l *layout) mask {
	if !l.mirror || !l.strict || l.size > maxMasked {
		return nil
	}
	one := l.appendAllowed(nil)
	m := bytes.Clone(one)
	for len(m)%maskBlock != 0 || len(m) < maxMasked && len(m) > 0 {
		m = append(m, one...)
	}
	return m
}

func (l *layout) appendAllowed(bits []byte) []byte {
	switch {
	case l.size == 0:
	case l.kind == reflect.Bool:
		bits = append(bits, 1)
	case l.kind == reflect.Array:
		bits = append(bits, bytes.Repeat(l.elem.appendAllowed(nil), l.count)...)
	case l.kind == reflect.Struct:
		for _, m := range l.members {
			if m.layout != nil {
				bits = append(m.layout.appendAllowed(bits), make([]byte, m.padding)...)
			}
		}
	default:
		bits = append(bits, bytes.Repeat([]byte{0xFF}, l.size)...)
	}
	return bits
}

// copy copies src to dst without the bits that may not be set. Go leaves
// whatever it likes in padding.
func (m mask) copy(dst, src []byte) {
	for len(src) > 0 {
		n := min(len(src), len(m))
		i := copyBlocks(dst[:n], src[:n], m)
		for ; i+8 <= n; i += 8 {
			binary.NativeEndian.PutUint64(dst[i:], word(src, i)&word(m, i))
		}
		for ; i < n; i++ {
			dst[i] = src[i] & m[i]
		}
		dst, src = dst[n:], src[n:]
	}
}

// firstStray returns the index of the first byte with a bit that may not be set, or -1.
func (m mask) firstStray(src []byte) int {
	for start := 0; start < len(src); start += len(m) {
		part := src[start:min(start+len(m), len(src))]
		i := cleanBlocks(part, m)
		for i+8 <= len(part) && word(part, i)&^word(m, i) == 0 {
			i += 8
		}
		for ; i < len(part); i++ {
			if part[i]&^m[i] != 0 {
				return start + i
			}
		}
	}
	return -1
}

func word(b []byte, i int) uint64 { return binary.NativeEndian.Uint64(b[i : i+8]) }
