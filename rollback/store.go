package rollback

import "github.com/tandem/tandem"

// store keeps the states before consecutive frames, from the first that is not
// confirmed. A state is saved only when it is asked for. What a method returns is
// valid until the next call.
type store interface {
	// get returns the state before frame f. If that is not saved, the game must be in it.
	get(f tandem.Frame) []byte
	// rewind returns the saved state before frame f, and forgets the later ones.
	rewind(f tandem.Frame) []byte
	// release forgets the state before frame f, which is now confirmed.
	release(f tandem.Frame)
	reset()
}

// shelf holds a buffer for each of some consecutive frames, and reuses them.
type shelf struct {
	first tandem.Frame
	used  [][]byte
	spare [][]byte // the most recently used last, as it is the likeliest to be in cache
}

func newShelf(count int) shelf {
	return shelf{used: make([][]byte, 0, count), spare: make([][]byte, 0, count)}
}

func (s *shelf) take() (buffer []byte) {
	if last := len(s.spare) - 1; last >= 0 {
		buffer, s.spare = s.spare[last], s.spare[:last]
	}
	return buffer[:0]
}

func (s *shelf) keepOnly(count int) {
	s.spare, s.used = append(s.spare, s.used[count:]...), s.used[:count]
}

func (s *shelf) dropFirst() {
	s.spare = append(s.spare, s.used[0])
	s.first, s.used = s.first+1, s.used[:copy(s.used, s.used[1:])]
}

// wholeStore keeps each state whole.
type wholeStore struct {
	game tandem.Game
	shelf
}

func newWholeStore(game tandem.Game, states int) *wholeStore {
	const smallState = 16 << 10
	s := &wholeStore{game, newShelf(states)}
	state := game.AppendState(nil)
	s.spare = append(s.spare, state)
	// A first deep rollback should not be the moment to allocate.
	for len(s.spare) < states && len(state) <= smallState {
		s.spare = append(s.spare, make([]byte, 0, cap(state)))
	}
	return s
}

func (s *wholeStore) get(f tandem.Frame) []byte {
	if len(s.used) == 0 {
		s.first = f
	}
	if i := int(f - s.first); i < len(s.used) {
		return s.used[i]
	}
	state := s.game.AppendState(s.take())
	s.used = append(s.used, state)
	return state
}

func (s *wholeStore) rewind(f tandem.Frame) []byte {
	s.keepOnly(int(f-s.first) + 1)
	return s.used[f-s.first]
}

func (s *wholeStore) release(f tandem.Frame) {
	if len(s.used) > 0 && s.first == f {
		s.dropFirst()
	}
}

func (s *wholeStore) reset() { s.keepOnly(0) }
