package main

// #include "border.h"
import "C"

import (
	"bytes"
	"slices"
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// largestStruct bounds a size, so that one which was never set is noticed.
const largestStruct = 4096

// sized returns the memory of a caller's struct that begins with its size, which may be that of
// an older or a newer header.
func sized[T any](what string, p *T) ([]byte, error) {
	if p == nil {
		return nil, badArgument("the %s is NULL", what)
	}
	const pointerSize = 8 // what sizeof gives by mistake
	size := uintptr(*(*uint32)(unsafe.Pointer(p)))
	if size <= pointerSize || size > largestStruct || size%unsafe.Alignof(*p) != 0 {
		return nil, badArgument("the size of the %s is %d: set it to the struct's sizeof", what, size)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), size), nil
}

func memoryOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// readInto copies a caller's struct to a zeroed one of ours.
func readInto[T any](ours *T, what string, theirs *T) error {
	src, err := sized(what, theirs)
	if unknown := src[copy(memoryOf(ours), src):]; len(bytes.TrimLeft(unknown, "\x00")) > 0 {
		return errorf(C.TANDEM_ERROR_UNSUPPORTED, "the %s has a field set that this library, of ABI version %d, does not know", what, C.TANDEM_ABI_VERSION)
	}
	return err
}

// read returns a copy of a caller's struct. That is on the heap, where the runtime does not mind
// what the pointers of empty buffers hold.
//
//go:noinline
func read[T any](what string, theirs *T) (*T, error) {
	ours := new(T)
	return ours, readInto(ours, what, theirs)
}

// readOptional takes NULL for a struct of defaults.
func readOptional[T any](what string, theirs *T) (*T, error) {
	if theirs == nil {
		return new(T), nil
	}
	return read(what, theirs)
}

// fill sets all but the size of a caller's struct to what find returns. It calls that only if
// the struct is sound, so that no item is lost.
func fill[T any](what string, theirs *T, find func() (T, error)) error {
	dst, err := sized(what, theirs)
	if err != nil {
		return err
	}
	ours, err := find()
	if err == nil {
		const sizeField = 4
		rest := dst[sizeField:]
		clear(rest[copy(rest, memoryOf(&ours)[sizeField:]):])
	}
	return err
}

// put writes one of a function's results.
func put[T any](what string, out *T, find func() (T, error)) error {
	if out == nil {
		return badArgument("the pointer for the %s is NULL", what)
	}
	value, err := find()
	if err == nil {
		copy(memoryOf(out), memoryOf(&value)) // an assignment would show the collector whatever was there
	}
	return err
}

// borrow returns a caller's array, for the time of the call.
func borrow[T any, N C.size_t | C.int32_t](what string, first *T, count N, most int) ([]T, error) {
	if count < 0 || uint64(count) > uint64(most) {
		return nil, &tandem.LimitError{What: "length of the " + what, Got: int(count), Max: most}
	}
	if first == nil && count > 0 {
		return nil, badArgument("the pointer to the %s is NULL", what)
	}
	return unsafe.Slice(first, count), nil
}

func borrowData(what string, data unsafe.Pointer, length C.size_t) ([]byte, error) {
	return borrow(what, (*byte)(data), length, tandem.MaxState)
}

func borrowBytes(what string, b *C.tandem_bytes) ([]byte, error) {
	if b.length == 0 { // its pointer may be anything
		return nil, nil
	}
	return borrowData(what, unsafe.Pointer(b.data), b.length)
}

// fields copies what a caller's struct points to, and keeps the first error.
type fields struct{ err error }

func (f *fields) note(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) bytes(what string, b *C.tandem_bytes) []byte {
	data, err := borrowBytes(what, b)
	f.note(err)
	return slices.Clone(data)
}

// choice returns one of an enum's values, which count from 0.
func (f *fields) choice(what string, value, last C.int32_t) int {
	f.note(limit.Within(what, int(value), 0, int(last)))
	return int(min(max(value, 0), last))
}

func (f *fields) peer(what string, id C.int32_t) tandem.PeerID {
	return tandem.PeerID(f.choice(what, id, C.TANDEM_NO_PEER))
}

func milliseconds(n C.int32_t) time.Duration { return time.Duration(n) * time.Millisecond }

func flag(set bool) C.int32_t {
	if set {
		return 1
	}
	return 0
}

// loan is the C memory that one function's result points to.
type loan struct{ blocks []unsafe.Pointer }

// renew ends the loan, and returns it for the next result.
func (l *loan) renew() *loan {
	for _, block := range l.blocks {
		C.free(block)
	}
	l.blocks = l.blocks[:0]
	return l
}

func (l *loan) keep(block unsafe.Pointer) unsafe.Pointer {
	l.blocks = append(l.blocks, block)
	return block
}

func (l *loan) text(s string) *C.char { return (*C.char)(l.keep(unsafe.Pointer(C.CString(s)))) }

func (l *loan) bytes(data []byte) C.tandem_bytes {
	return C.tandem_bytes{data: (*C.uint8_t)(lend(l, data)), length: C.size_t(len(data))}
}

// lend copies values that hold no pointers.
func lend[T any](l *loan, values []T) *T {
	if len(values) == 0 {
		return nil
	}
	first := (*T)(l.keep(C.malloc(C.size_t(len(values)) * C.size_t(unsafe.Sizeof(values[0])))))
	copy(unsafe.Slice(first, len(values)), values)
	return first
}

func endLoans(loans ...*loan) {
	for _, l := range loans {
		l.renew()
	}
}

// array is C memory that is reused from frame to frame.
type array[T any] struct{ room []T }

// first returns room for n values. What it returned before may be gone.
func (a *array[T]) first(n int) []T {
	if n > len(a.room) {
		a.grow(2*n - 1)
	}
	return a.room[:n]
}

func (a *array[T]) grow(count int) {
	a.free()
	var element T
	size := C.size_t(count) * C.size_t(unsafe.Sizeof(element))
	// Zeroed, because storing a pointer shows the collector the one that it replaces.
	a.room = unsafe.Slice((*T)(C.memset(C.malloc(size), 0, size)), count)
}

func (a *array[T]) free() {
	C.free(unsafe.Pointer(unsafe.SliceData(a.room)))
	a.room = nil
}

// address returns where C finds some bytes of Go's, during one call.
func address(data []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.SliceData(data)) }
