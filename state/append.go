package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"
)

// append encodes count values that start at first, within depth slices.
func (l *layout) append(dst []byte, first unsafe.Pointer, count, depth int) []byte {
	if l.size == 0 {
		return dst
	}
	if l.copied() {
		src := memory(first, count*l.size)
		if l.mask == nil {
			return append(dst, src...)
		}
		start := len(dst)
		dst = slices.Grow(dst, len(src))[:start+len(src)]
		l.mask.copy(dst[start:], src)
		return dst
	}
	for i := range count {
		value := l.index(first, i)
		for j := range l.plan {
			s := &l.plan[j]
			switch at := unsafe.Add(value, s.offset); s.action {
			case copyBytes:
				dst = append(dst, memory(at, s.count)...)
			case padBytes:
				dst = append(dst, zeros[:s.count]...)
			case repeat:
				dst = s.layout.append(dst, at, s.count, depth)
			case convert:
				dst = s.layout.appendInteger(dst, at)
			case text:
				dst = binary.LittleEndian.AppendUint32(dst, uint32(len(*(*string)(at))))
				dst = append(dst, *(*string)(at)...)
			case list:
				dst = s.layout.appendSlice(dst, (*sliceHeader)(at), depth+1)
			}
		}
	}
	return dst
}

// zeros is the longest padding.
var zeros [7]byte

func (l *layout) appendSlice(dst []byte, slice *sliceHeader, depth int) []byte {
	if depth > maxDepth {
		panic(fmt.Sprintf("state: a %v is nested over %d deep, or contains itself", l.typ, maxDepth))
	}
	if slice.data == nil && !l.keyed {
		return binary.LittleEndian.AppendUint32(dst, nilLength)
	}
	dst = binary.LittleEndian.AppendUint32(dst, uint32(slice.len))
	return l.elem.append(dst, slice.data, slice.len, depth)
}
