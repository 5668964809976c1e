package main

// #include "border.h"
import "C"

import (
	"strings"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/bindings/internal/standin"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// game is a [standin.Game]. Once it has closed its session, it is called only to free its buffers.
type game struct {
	callbacks *C.GGPOSessionCallbacks // a copy, in C's memory
	closed    bool
}

func theirs(s standin.State) C.border_state {
	return C.border_state{buffer: C.uintptr_t(s.Buffer), length: C.int(s.Length), checksum: C.int(s.Checksum)}
}

func (g *game) Save(frame int) standin.State {
	if g.closed {
		return standin.State{}
	}
	s := C.border_save(g.callbacks, C.int(frame))
	return standin.State{Buffer: uintptr(s.buffer), Length: int(s.length), Checksum: int32(s.checksum)}
}

func (g *game) Load(s standin.State) {
	if !g.closed {
		C.border_load(g.callbacks, theirs(s))
	}
}

func (g *game) Free(s standin.State) { C.border_free(g.callbacks, theirs(s)) }

func (g *game) Advance() {
	if !g.closed {
		C.border_advance(g.callbacks)
	}
}

func (g *game) Log(file string, s standin.State) {
	if !g.closed {
		withText(file, func(file *C.char) { C.border_log(g.callbacks, file, theirs(s)) })
	}
}

func (g *game) Notify(e standin.Event) {
	if !g.closed {
		C.border_notify(g.callbacks, C.int(e.Code), C.int(e.Values[0]), C.int(e.Values[1]), C.int(e.Values[2]))
	}
}

func (*game) Bytes(s standin.State) []byte {
	if s.Buffer == 0 || s.Length <= 0 {
		return nil
	}
	return unsafe.Slice((*byte)(C.border_bytes(theirs(s))), min(s.Length, tandem.MaxState))
}

func (g *game) Closed() bool { return g.closed }

func (*game) Warn(text string) { warn(text) }

func (g *game) Abort() {
	if !g.closed {
		C.border_abort()
	}
}

func warn(text string) {
	for line := range strings.Lines(text) {
		withText(rendezvous.Printable(strings.TrimSpace(line)), func(line *C.char) { C.border_warn(line) })
	}
}

func withText(text string, use func(*C.char)) {
	copied := C.CString(text)
	defer C.free(unsafe.Pointer(copied))
	use(copied)
}

// getenv asks C, since Go does not see what the game has set since it started.
func getenv(name string) (value string) {
	withText(name, func(name *C.char) { value = C.GoString(C.getenv(name)) })
	return value
}
