package state

import (
	"encoding/binary"
	"unsafe"
)

func (l *layout) appendInteger(dst []byte, at unsafe.Pointer) []byte {
	var bits uint64
	switch l.stride {
	case 2:
		bits = uint64(*(*uint16)(at))
	case 4:
		bits = l.extend(uint64(*(*uint32)(at)), 4)
	default:
		bits = *(*uint64)(at)
	}
	var encoded [8]byte
	binary.LittleEndian.PutUint64(encoded[:], bits)
	return append(dst, encoded[:l.size]...)
}

// decodeInteger reads the integer or bool at the start of src, widened to 64 bits.
func (l *layout) decodeInteger(src []byte) uint64 {
	var encoded [8]byte
	copy(encoded[:], src[:l.size])
	return l.extend(binary.LittleEndian.Uint64(encoded[:]), l.size)
}

func (l *layout) storeInteger(at unsafe.Pointer, bits uint64) {
	switch l.stride {
	case 1:
		*(*uint8)(at) = uint8(bits)
	case 2:
		*(*uint16)(at) = uint16(bits)
	case 4:
		*(*uint32)(at) = uint32(bits)
	default:
		*(*uint64)(at) = bits
	}
}

// fits reports whether memory can hold bits. A 32-bit int may not.
func (l *layout) fits(bits uint64) bool { return l.extend(bits, int(l.stride)) == bits }

// extend widens the low size bytes of bits, by sign if l has one.
func (l *layout) extend(bits uint64, size int) uint64 {
	unused := 64 - 8*size
	if l.signed() {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}
