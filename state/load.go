package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"unsafe"
)

// loader loads encodings of one type.
type loader struct {
	root    *layout
	target  unsafe.Pointer // the value that storage's slices were last lent to
	storage storage
}

func (ld *loader) load(value unsafe.Pointer, src []byte) error {
	if err := ld.root.check(src); err != nil {
		return err
	}
	if value != ld.target {
		ld.target = value
		ld.storage.abandon()
	}
	if overlaps(src, value, ld.root.stride) || ld.storage.overlaps(src) {
		src = bytes.Clone(src) // or loading would change what was checked
	}
	ld.storage.reclaim()
	ld.values(ld.root, value, 1, src, false)
	return nil
}

// values decodes count values from checked bytes, and returns the rest.
func (ld *loader) values(l *layout, first unsafe.Pointer, count int, src []byte, inSlice bool) []byte {
	if l.mirror || l.stride == 0 {
		return src[copy(memory(first, count*l.size), src):]
	}
	for i := range count {
		value := l.index(first, i)
		for j := range l.plan {
			s := &l.plan[j]
			switch at := unsafe.Add(value, s.offset); s.action {
			case copyBytes:
				src = src[copy(memory(at, s.count), src):]
			case padBytes:
				src = src[s.count:]
			case repeat:
				src = ld.values(s.layout, at, s.count, src, inSlice)
			case convert:
				s.layout.storeInteger(at, s.layout.decodeInteger(src))
				src = src[s.layout.size:]
			case text:
				end := lengthSize + int(binary.LittleEndian.Uint32(src))
				if old := (*string)(at); *old != string(src[lengthSize:end]) {
					*old = ld.storage.intern(src[lengthSize:end])
				}
				src = src[end:]
			case list:
				src = ld.slice(s.layout, (*sliceHeader)(at), src)
			case omit:
				// The memory may have held another element, whose leftovers would mislead.
				if inSlice {
					reflect.NewAt(s.omitted, at).Elem().SetZero()
				}
			}
		}
	}
	return src
}

func (ld *loader) slice(l *layout, slice *sliceHeader, src []byte) []byte {
	length, src := binary.LittleEndian.Uint32(src), src[lengthSize:]
	if length == nilLength {
		*slice = sliceHeader{}
		return src
	}
	*slice = ld.storage.lend(l, int(length), *slice)
	return ld.values(l.elem, slice.data, slice.len, src, true)
}
