package command

import (
	"reflect"
	"unsafe"
)

const blockBytes = 16 << 10

// arena is the memory of decoded commands. None of it is used twice: a handler
// may put a command's slice into the game's state, where the next command, or
// another game's, must not change it. To spare an allocation for each, small
// slices are cut from blocks, which the collector frees.
type arena struct {
	blocks map[reflect.Type]*block // by the type of slice
	source []byte                  // the header of the slice being moved, whatever its type
}

type block struct {
	array reflect.Value
	used  int
}

// detach points every slice within v, which is addressable, at a copy of its own
// with no spare capacity.
func (a *arena) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			a.detach(v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		elem := v.Type().Elem()
		if elem.Size() == 0 {
			return
		}
		if v.Kind() == reflect.Slice && !v.IsNil() {
			a.move(v.Type(), v.Addr().UnsafePointer())
		}
		if !elem.Comparable() { // a comparable type holds no slice
			for i := range v.Len() {
				a.detach(v.Index(i))
			}
		}
	}
}

// move goes through the slice's header, since package reflect would allocate to
// cut a slice, and refuses to set an unexported one.
func (a *arena) move(slice reflect.Type, at unsafe.Pointer) {
	header := (*[]byte)(at)
	length := len(*header)
	if length == 0 {
		*header = []byte{}
		return
	}
	a.source, *header = *header, unsafe.Slice((*byte)(a.cut(slice, length)), length)
	reflect.Copy(reflect.NewAt(slice, at).Elem(), reflect.NewAt(slice, unsafe.Pointer(&a.source)).Elem())
}

// cut returns the first of length elements that have never been handed out.
func (a *arena) cut(slice reflect.Type, length int) unsafe.Pointer {
	b := a.blocks[slice]
	if b == nil || b.array.Len()-b.used < length {
		if a.blocks == nil {
			a.blocks = map[reflect.Type]*block{}
		}
		size := max(length, blockBytes/int(slice.Elem().Size()))
		b = &block{array: reflect.MakeSlice(slice, size, size)}
		a.blocks[slice] = b
	}
	b.used += length
	return b.array.Index(b.used - length).Addr().UnsafePointer()
}
