// Package inputbuf holds what a session knows of each player's input: the
// [History] of what was pressed, the [Predictor] that guesses the rest, and the
// [Delay] between pressing and taking effect.
//
// Most games need only [Fixed] or [Adaptive], for a mode's Config.
package inputbuf

import (
	"bytes"

	"github.com/tandem/tandem"
)

// Entry is one player's input for one frame.
type Entry struct {
	Data   []byte // held controls, at most tandem.MaxInput bytes
	Extra  []byte // whatever happens on this frame only; never predicted
	Absent bool   // nobody is in the seat
}

// History is one player's append-only log of inputs, from which old frames can
// be trimmed. It allocates only to outgrow its largest size so far.
type History struct {
	first, next tandem.Frame
	changed     tandem.Frame // the last frame that does not repeat
	slots       []slot       // a ring, indexed by frame
	arena       []byte       // the entries' bytes, in order; a repeat shares those before it
	arenaStart  uint32       // the position of arena[0], which may wrap
}

type slot struct {
	start          uint32
	extra          uint32
	data           uint16
	absent, repeat bool
}

// NewHistory returns a history whose first entry will be for frame next, with
// room for the given number of frames. Its entry for the frame before is last.
func NewHistory(next tandem.Frame, last Entry, frames int) *History {
	size := 2
	for size < frames {
		size *= 2
	}
	h := &History{first: next - 1, next: next - 1, slots: make([]slot, size), arena: make([]byte, 0, 8*size)}
	h.store(last)
	return h
}

// First is the oldest frame held.
func (h *History) First() tandem.Frame { return h.first }

// Next is the frame that Append fills. At least the one before it is held.
func (h *History) Next() tandem.Frame { return h.next }

// Size is the number of bytes that the entries held take up.
func (h *History) Size() int { return len(h.arena) - int(h.slot(h.first).start-h.arenaStart) }

func (h *History) slot(f tandem.Frame) *slot { return &h.slots[int(f)&(len(h.slots)-1)] }

// At returns the entry of a frame from First up to Next. Its slices are valid
// until the next Append, and must not be changed.
func (h *History) At(f tandem.Frame) Entry {
	s := h.slot(f)
	start := s.start - h.arenaStart
	split := start + uint32(s.data)
	end := split + s.extra
	return Entry{Data: h.arena[start:split:split], Extra: h.arena[split:end:end], Absent: s.absent}
}

// Data is At(f).Data.
func (h *History) Data(f tandem.Frame) []byte { return h.data(h.slot(f)) }

func (h *History) data(s *slot) []byte {
	start := s.start - h.arenaStart
	end := start + uint32(s.data)
	return h.arena[start:end:end]
}

// Plain reports whether a held frame is neither Absent nor has an Extra.
func (h *History) Plain(f tandem.Frame) bool {
	s := h.slot(f)
	return s.extra == 0 && !s.absent
}

// NextChange returns the first held frame from first up to end that does not repeat,
// or else the later of the two.
func (h *History) NextChange(first, end tandem.Frame) tandem.Frame {
	if first > h.changed && end <= h.next {
		return max(first, end)
	}
	for first < end && h.slot(first).repeat {
		first++
	}
	return first
}

// Repeats reports whether a held frame has no Extra and is otherwise like the
// frame before it.
func (h *History) Repeats(f tandem.Frame) bool { return h.slot(f).repeat }

// Append adds a copy of e, whose slices must not come from this history.
func (h *History) Append(e Entry) {
	if last := h.slot(h.next - 1); len(e.Extra) == 0 && e.Absent == last.absent && bytes.Equal(e.Data, h.data(last)) {
		h.Repeat()
		return
	}
	h.store(e)
}

// Repeat adds the last entry again, without its Extra.
func (h *History) Repeat() {
	h.makeRoom()
	last, next := h.slot(h.next-1), h.slot(h.next)
	*next = *last
	next.extra, next.repeat = 0, true
	h.next++
}

// Trim forgets the frames before first, but never the last one.
func (h *History) Trim(first tandem.Frame) { h.first = max(h.first, min(first, h.next-1)) }

func (h *History) store(e Entry) {
	if need := len(e.Data) + len(e.Extra); len(h.arena)+need > cap(h.arena) {
		h.compact(need)
	}
	start := h.arenaStart + uint32(len(h.arena))
	h.arena, h.changed = append(append(h.arena, e.Data...), e.Extra...), h.next
	h.makeRoom()
	*h.slot(h.next) = slot{start: start, data: uint16(len(e.Data)), extra: uint32(len(e.Extra)), absent: e.Absent}
	h.next++
}

// compact moves the live bytes to the front of an arena that they and need fill
// at most half, so that each byte is moved a constant number of times.
func (h *History) compact(need int) {
	var live []byte
	if h.next > h.first {
		live = h.arena[len(h.arena)-h.Size():]
	}
	h.arenaStart += uint32(len(h.arena) - len(live))
	if size := 2 * (len(live) + need); size > cap(h.arena) {
		h.arena = make([]byte, 0, 2*size)
	}
	h.arena = append(h.arena[:0], live...)
}

func (h *History) makeRoom() {
	if int(h.next-h.first) == len(h.slots) {
		h.grow()
	}
}

func (h *History) grow() {
	grown := make([]slot, 2*len(h.slots))
	for f := h.first; f < h.next; f++ {
		grown[int(f)&(len(grown)-1)] = *h.slot(f)
	}
	h.slots = grown
}
