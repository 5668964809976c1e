package rollback

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/tandem/tandem"
)

// deltaStore keeps the newest state whole, and for each older one only how to get
// back to it from the next.
type deltaStore struct {
	game            tandem.Game
	filled          bool
	newest, scratch []byte
	undos           shelf
}

func (s *deltaStore) last() tandem.Frame { return s.undos.first + tandem.Frame(len(s.undos.used)) }

func (s *deltaStore) get(f tandem.Frame) []byte {
	switch {
	case !s.filled:
		s.newest, s.undos.first, s.filled = s.game.AppendState(s.newest[:0]), f, true
	case f > s.last():
		s.scratch = s.game.AppendState(s.scratch[:0])
		s.undos.used = append(s.undos.used, appendUndo(s.undos.take(), s.newest, s.scratch))
		s.newest, s.scratch = s.scratch, s.newest
	case f < s.last():
		s.scratch = s.undoTo(f, append(s.scratch[:0], s.newest...))
		return s.scratch
	}
	return s.newest
}

func (s *deltaStore) undoTo(f tandem.Frame, state []byte) []byte {
	for _, undo := range slices.Backward(s.undos.used[f-s.undos.first:]) {
		state = applyUndo(state, undo)
	}
	return state
}

func (s *deltaStore) rewind(f tandem.Frame) []byte {
	s.newest = s.undoTo(f, s.newest)
	s.undos.keepOnly(int(f - s.undos.first))
	return s.newest
}

func (s *deltaStore) release(f tandem.Frame) {
	if s.filled && s.undos.first == f {
		s.filled = len(s.undos.used) > 0
		if s.filled {
			s.undos.dropFirst()
		}
	}
}

func (s *deltaStore) reset() {
	s.filled = false
	s.undos.keepOnly(0)
}

// appendUndo writes older's length, and then its runs of words that differ in newer:
// each a uvarint gap, a uvarint length and the bytes.
func appendUndo(dst, older, newer []byte) []byte {
	const block, word = 256, 8
	dst = binary.AppendUvarint(dst, uint64(len(older)))
	differs := func(at int) bool {
		return binary.NativeEndian.Uint64(older[at:]) != binary.NativeEndian.Uint64(newer[at:])
	}
	done, common := 0, min(len(older), len(newer))/word*word
	put := func(start, end int) {
		dst = append(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(start-done)), uint64(end-start)), older[start:end]...)
		done = end
	}
	for at := 0; at < common; {
		end := min(at+block, common)
		if bytes.Equal(older[at:end], newer[at:end]) {
			at = end
		}
		for ; at < end; at += word {
			start := at
			for at < common && differs(at) {
				at += word
			}
			if at > start {
				put(start, at)
			}
		}
	}
	put(common, len(older))
	return dst
}

func applyUndo(state, undo []byte) []byte {
	next := func() int {
		value, size := binary.Uvarint(undo)
		undo = undo[size:]
		return int(value)
	}
	size := next()
	state = slices.Grow(state, max(size-len(state), 0))[:size]
	for at := 0; len(undo) > 0; {
		at += next()
		length := next()
		at, undo = at+copy(state[at:], undo[:length]), undo[length:]
	}
	return state
}
