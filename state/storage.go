package state

import (
	"reflect"
	"unsafe"
)

const (
	maxSpareBytes     = 4096     // of capacity kept for a slice, beyond twice its length
	maxSpareTotal     = 1 << 20  // the same, for all slices together
	maxIdleBytes      = 16 << 20 // held beyond four times what the last load needed
	maxInterned       = 4096     // strings
	maxInternedLength = 256      // bytes
)

// storage is the memory that loaded slices and strings live in. A game's own
// slices may overlap each other or a table that must not change, so a load never
// writes to them. It lends arrays from here, the n-th slice of a type getting
// the same array each time, and takes them all back for the next load.
type storage struct {
	pools    map[*layout]*arrayPool
	held     int64 // bytes in all arrays
	needed   int64 // bytes that the last load asked for
	spare    int   // of those, the bytes counted against maxSpareTotal
	interned map[string]string
	scratch  sliceHeader
}

// arrayPool holds the arrays of one slice type.
type arrayPool struct {
	arrays []sliceHeader
	lent   int
}

// abandon leaves the arrays to whoever has them.
func (s *storage) abandon() {
	clear(s.pools)
	s.held = 0
}

func (s *storage) reclaim() {
	if s.held > 4*s.needed+maxIdleBytes {
		s.abandon()
	}
	s.needed, s.spare = 0, 0
	for _, pool := range s.pools {
		pool.lent = 0
	}
}

// lend returns a slice of type l to replace old. It has about old's capacity, so
// that a game which appends after every load does not allocate each time.
func (s *storage) lend(l *layout, length int, old sliceHeader) sliceHeader {
	stride := int(l.elem.stride)
	if stride == 0 {
		return sliceHeader{unsafe.Pointer(&zeros), length, length}
	}
	// A short view of a big table has a big capacity, which must not be copied.
	capacity := max(length, min(old.cap, 2*old.len+min(maxSpareBytes, maxSpareTotal-s.spare)/stride))
	s.spare += max(0, capacity-max(length, 2*old.len)) * stride
	s.needed += int64(capacity) * int64(stride)

	array := s.nextArray(l)
	if array.data == nil || array.cap < capacity {
		capacity = max(capacity, array.cap+array.cap/2)
		s.held += int64(capacity-array.cap) * int64(stride)
		*array = sliceHeader{data: reflect.MakeSlice(l.typ, 0, capacity).UnsafePointer(), cap: capacity}
	} else if spare := array.cap - length; spare > 0 && (!l.elem.flat || l.elem.omits) {
		// Old elements past the end may point at arrays that are now lent elsewhere.
		s.scratch = sliceHeader{l.elem.index(array.data, length), spare, spare}
		reflect.NewAt(l.typ, unsafe.Pointer(&s.scratch)).Elem().Clear()
	}
	return sliceHeader{array.data, length, array.cap}
}

func (s *storage) nextArray(l *layout) *sliceHeader {
	pool := s.pools[l]
	if pool == nil {
		if s.pools == nil {
			s.pools = map[*layout]*arrayPool{}
		}
		pool = new(arrayPool)
		s.pools[l] = pool
	}
	if pool.lent == len(pool.arrays) {
		pool.arrays = append(pool.arrays, sliceHeader{})
	}
	pool.lent++
	return &pool.arrays[pool.lent-1]
}

// intern spares the allocation when a short string returns to an earlier value.
func (s *storage) intern(text []byte) string {
	if len(text) > maxInternedLength {
		return string(text)
	}
	known, ok := s.interned[string(text)]
	if !ok {
		if s.interned == nil || len(s.interned) >= maxInterned {
			s.interned = map[string]string{}
		}
		known = string(text)
		s.interned[known] = known
	}
	return known
}

func (s *storage) overlaps(src []byte) bool {
	for l, pool := range s.pools {
		for _, array := range pool.arrays {
			if overlaps(src, array.data, uintptr(array.cap)*l.elem.stride) {
				return true
			}
		}
	}
	return false
}

func overlaps(src []byte, at unsafe.Pointer, size uintptr) bool {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	return start < uintptr(at)+size && uintptr(at) < start+uintptr(len(src))
}
