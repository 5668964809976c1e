package room

import (
	"context"
	"slices"
	"sync"

	"github.com/tandem/tandem/internal/rendezvous"
)

// Store keeps rooms by code and carries news to their members. It is all that
// the server's connections share, so servers on one Store act as one.
type Store interface {
	// Update replaces a room with change's result, atomically, and tells those who
	// are online members before or after. A room that no longer Exists is removed.
	// change may run more than once; its error is returned as it is, and changes nothing.
	Update(ctx context.Context, code string, change func(Room) (Room, error)) error
	// Send passes a signal to a member, if it is listening.
	Send(ctx context.Context, to MemberID, signal rendezvous.Signal) error
	// Listen gives a member's news to l until stop is called.
	Listen(id MemberID, l Listener) (stop func(), err error)
}

// Listener hears of changes in their order, and of a change before any signal
// that was sent in answer to it. Its methods must not block or call the Store.
type Listener interface {
	RoomChanged(Room)
	Signalled(rendezvous.Signal)
}

// Memory is the Store of a single process.
type Memory struct {
	mu        sync.Mutex
	rooms     map[string]Room
	listeners map[MemberID]Listener
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{rooms: map[string]Room{}, listeners: map[MemberID]Listener{}}
}

// Update implements [Store].
func (s *Memory) Update(_ context.Context, code string, change func(Room) (Room, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.rooms[code]
	r, err := change(old)
	if err != nil {
		return err
	}
	if r.Exists() {
		s.rooms[code] = r
	} else {
		r = Room{}
		delete(s.rooms, code)
	}
	told := map[MemberID]bool{}
	for _, m := range slices.Concat(r.Members, old.Members) {
		if l := s.listeners[m.ID]; l != nil && m.Online && !told[m.ID] {
			told[m.ID] = true
			l.RoomChanged(r)
		}
	}
	return nil
}

// Send implements [Store].
func (s *Memory) Send(_ context.Context, to MemberID, signal rendezvous.Signal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.listeners[to]; l != nil {
		l.Signalled(signal)
	}
	return nil
}

// Listen implements [Store].
func (s *Memory) Listen(id MemberID, l Listener) (func(), error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[id] = l
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, id)
	}, nil
}
