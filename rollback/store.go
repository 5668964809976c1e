package rollback

import "github.com/tandem/tandem"

// store keeps the states before consecutive frames, from the first that is not
// confirmed. A state is saved only when it is asked for.
type store struct {
	game  tandem.Game
	first tandem.Frame
	saved [][]byte
	spare [][]byte // the most recently used last, as it is the likeliest to be in cache
}

func newStore(game tandem.Game, window int) store {
	const smallState = 16 << 10
	s := store{game: game, saved: make([][]byte, 0, window+2), spare: make([][]byte, 0, window+2)}
	state := game.AppendState(nil)
	s.spare = append(s.spare, state)
	// A first deep rollback should not be the moment to allocate.
	for len(s.spare) < cap(s.spare) && len(state) <= smallState {
		s.spare = append(s.spare, make([]byte, 0, cap(state)))
	}
	return s
}

// get returns the state before frame f. If that is not saved, the game must be in it.
func (s *store) get(f tandem.Frame) []byte {
	if len(s.saved) == 0 {
		s.first = f
	}
	if i := int(f - s.first); i < len(s.saved) {
		return s.saved[i]
	}
	var buffer []byte
	if last := len(s.spare) - 1; last >= 0 {
		buffer, s.spare = s.spare[last], s.spare[:last]
	}
	buffer = s.game.AppendState(buffer[:0])
	s.saved = append(s.saved, buffer)
	return buffer
}

// rewind returns the saved state before frame f, and forgets the later ones.
func (s *store) rewind(f tandem.Frame) []byte {
	kept := int(f-s.first) + 1
	s.spare, s.saved = append(s.spare, s.saved[kept:]...), s.saved[:kept]
	return s.saved[kept-1]
}

// release forgets the state before frame f, which is now confirmed.
func (s *store) release(f tandem.Frame) {
	if len(s.saved) > 0 && s.first == f {
		s.spare = append(s.spare, s.saved[0])
		s.first, s.saved = f+1, s.saved[:copy(s.saved, s.saved[1:])]
	}
}

func (s *store) reset() { s.spare, s.saved = append(s.spare, s.saved...), s.saved[:0] }
