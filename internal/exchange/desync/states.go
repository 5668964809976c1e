package desync

import (
	"slices"

	"github.com/tandem/tandem"
)

const (
	maxKeptBytes  = 32 << 20
	maxKeptStates = 256
)

// states keeps copies of recent states, oldest first, and reuses their buffers.
type states struct {
	kept  []keptState
	spare [][]byte
}

type keptState struct {
	at    tandem.Frame
	state []byte
}

// reserve makes small states' buffers at once, so that a bad second allocates nothing.
func (s *states) reserve(size int) {
	const count, bytes = 96, 256 << 10
	s.kept, s.spare = make([]keptState, 0, maxKeptStates), make([][]byte, 0, maxKeptStates)
	for block := make([]byte, min(count*size, bytes)); len(block) >= size && size > 0; block = block[size:] {
		s.spare = append(s.spare, block[:0:size])
	}
}

func (s *states) keep(at tandem.Frame, state []byte) {
	if n := len(s.kept); n == maxKeptStates || n >= 2 && (n+1)*len(state) > maxKeptBytes {
		s.drop(1)
	}
	var buffer []byte
	if last := len(s.spare) - 1; last >= 0 {
		buffer, s.spare = s.spare[last], s.spare[:last]
	}
	s.kept = append(s.kept, keptState{at, append(buffer[:0], state...)})
}

func (s *states) dropBefore(at tandem.Frame) {
	count := 0
	for count < len(s.kept) && s.kept[count].at < at {
		count++
	}
	if count > 0 {
		s.drop(count)
	}
}

func (s *states) drop(count int) {
	for _, old := range s.kept[:count] {
		s.spare = append(s.spare, old.state)
	}
	s.kept = s.kept[:copy(s.kept, s.kept[count:])]
}

// release drops them all, and keeps none of their buffers.
func (s *states) release() { s.kept = nil }

func (s *states) find(at tandem.Frame) []byte {
	if i := slices.IndexFunc(s.kept, func(k keptState) bool { return k.at == at }); i >= 0 {
		return s.kept[i].state
	}
	return nil
}
