package room

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Store keeps rooms by code and carries news to their members. It is all that
// the server's connections share, so servers on one Store act as one.
type Store interface {
	// Update replaces a room with change's result, atomically, and tells those who
	// are online members before or after. Only what Remains of it is kept,
	// and a member's grace is ended when it is due.
	// change may run more than once; its error is returned as it is, and changes nothing.
	Update(ctx context.Context, code string, change func(Room) (Room, error)) error
	// UpdateQueue does the same for a queue, and tells nobody.
	UpdateQueue(ctx context.Context, name string, change func(Queue) Queue) error
	// Send passes a signal to a member of a room, if it is listening.
	Send(ctx context.Context, code string, to MemberID, signal rendezvous.Signal) error
	// Listen gives a member's news to l until stop is called.
	Listen(code string, id MemberID, l Listener) (stop func())
	// NewID returns an id for a connection to this server.
	NewID() MemberID
	// Ready returns why rooms cannot be changed now, or nil.
	Ready() error
	// Close ends this server's use of the store.
	Close()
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
	queues    map[string]Queue
	listeners map[MemberID]Listener
	expiries  map[string]*time.Timer // of the rooms in which someone is away
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{
		rooms: map[string]Room{}, queues: map[string]Queue{}, listeners: map[MemberID]Listener{}, expiries: map[string]*time.Timer{},
	}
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
	r, kept := r.Remains(time.Now())
	if kept {
		s.rooms[code] = r
	} else {
		delete(s.rooms, code)
	}
	s.scheduleExpiry(code, r)
	told := map[MemberID]bool{}
	for _, m := range slices.Concat(r.Members, old.Members) {
		if l := s.listeners[m.ID]; l != nil && m.Online && !told[m.ID] {
			told[m.ID] = true
			l.RoomChanged(r)
		}
	}
	return nil
}

func (s *Memory) scheduleExpiry(code string, r Room) {
	if timer := s.expiries[code]; timer != nil {
		timer.Stop()
		delete(s.expiries, code)
	}
	if due, ok := r.NextExpiry(); ok {
		s.expiries[code] = time.AfterFunc(time.Until(due), func() {
			_ = s.Update(context.Background(), code, func(r Room) (Room, error) { return r.Expire(time.Now(), NewSeed()), nil })
		})
	}
}

// Send implements [Store].
func (s *Memory) Send(_ context.Context, _ string, to MemberID, signal rendezvous.Signal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.listeners[to]; l != nil {
		l.Signalled(signal)
	}
	return nil
}

// Listen implements [Store].
func (s *Memory) Listen(_ string, id MemberID, l Listener) func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[id] = l
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, id)
	}
}

// UpdateQueue implements [Store].
func (s *Memory) UpdateQueue(_ context.Context, name string, change func(Queue) Queue) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[name] = change(s.queues[name])
	if len(s.queues[name]) == 0 {
		delete(s.queues, name)
	}
	return nil
}

// NewID implements [Store].
func (*Memory) NewID() MemberID { return MemberID(rand.Text()) }

// Ready implements [Store].
func (*Memory) Ready() error { return nil }

// Close implements [Store].
func (s *Memory) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, timer := range s.expiries {
		timer.Stop()
	}
}
