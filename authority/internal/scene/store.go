package scene

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// ErrNoBase means that a snapshot has overtaken its base, which is still in the stream.
var ErrNoBase = errors.New("a snapshot's base is missing")

// Newest is the latest scene that a client has, decoded. Its ID is 0 before the first.
type Newest struct {
	ID    uint64
	Frame tandem.Frame
	State []byte
	Seats []tandem.Input
	News  uint64 // how many items of news the server had sent before it
}

// Store holds the scenes that a client has received in one match, for as long as the server
// may base a delta on them.
type Store struct {
	Newest
	seats   int
	pool    Pool
	scenes  []*Scene // the base of the newest, and then oldest first
	partial [4]partial

	codec    serverwire.Codec
	snapshot serverwire.Snapshot
	changes  []byte
	parsed   []tandem.Input
}

// partial is a snapshot of which some parts have come.
type partial struct {
	scene       uint64
	parts, size int
	arrived     uint32
	message     []byte
}

// NewStore is for a match with so many seats.
func NewStore(seats int) *Store { return &Store{seats: seats} }

// Assemble takes a status, and returns the snapshot that it completes, if any. That is valid until the next call.
func (s *Store) Assemble(status *serverwire.Status) []byte {
	if status.Parts <= 1 {
		return status.Data
	}
	last := status.Part == status.Parts-1
	if status.Scene <= s.ID || !last && len(status.Data) != serverwire.Room {
		return nil
	}
	a := &s.partial[0] // this snapshot's, or else the oldest
	for i := range s.partial {
		other := &s.partial[i]
		if found := a.scene == status.Scene; other.scene == status.Scene || !found && other.scene < a.scene {
			a = other
		}
	}
	if a.scene != status.Scene || a.parts != status.Parts {
		room := status.Parts * serverwire.Room
		*a = partial{scene: status.Scene, parts: status.Parts, message: slices.Grow(a.message[:0], room)[:room]}
	}
	from := status.Part * serverwire.Room
	if copy(a.message[from:], status.Data); last {
		a.size = from + len(status.Data)
	}
	if a.arrived |= 1 << status.Part; bits.OnesCount32(a.arrived) < a.parts {
		return nil
	}
	return a.message[:a.size]
}

// Take adds a snapshot's scene and returns its size, or 0 if a newer one is there.
func (s *Store) Take(message []byte) (size int, err error) {
	snapshot := &s.snapshot
	if err := s.codec.Parse(message, snapshot); err != nil || snapshot.Scene <= s.ID {
		return 0, err
	}
	var base []byte
	obsolete := len(s.scenes)
	if snapshot.Age > 0 { // the server's base never moves back
		if obsolete = slices.IndexFunc(s.scenes, func(old *Scene) bool { return old.ID == snapshot.Scene-snapshot.Age }); obsolete < 0 {
			return 0, ErrNoBase
		}
		base = s.scenes[obsolete].Data
	}
	if s.changes, err = wire.UnpackInto(s.changes, snapshot.Packed, wire.MaxMessage); err != nil {
		return 0, err
	}
	scene := s.pool.New(snapshot.Scene, snapshot.Frame)
	if scene.Data, err = delta.AppendTarget(scene.Data, base, s.changes, serverwire.MaxScene); err != nil {
		return 0, err
	}
	state, err := serverwire.ParseScene(scene.Data, &s.parsed)
	if err != nil || len(s.parsed) != s.seats || snapshot.Frame < s.Frame {
		return 0, wire.ErrMalformed
	}
	s.forget(0, obsolete)
	s.scenes = append(s.scenes, scene)
	s.Newest, s.parsed = Newest{scene.ID, scene.Frame, state, s.parsed, snapshot.News}, s.Seats
	s.trim()
	return len(scene.Data), nil
}

// trim drops the scenes that the server has forgotten for want of an ack.
func (s *Store) trim() {
	const slack = 2
	size := 0
	for i := len(s.scenes) - 1 - slack; i > 0; i-- {
		if len(s.scenes)-i > maxUnacked+slack || size > maxUnackedBytes {
			s.forget(1, i+1)
			return
		}
		size += len(s.scenes[i].Data)
	}
}

func (s *Store) forget(from, to int) {
	for _, old := range s.scenes[from:to] {
		old.Release()
	}
	s.scenes = slices.Delete(s.scenes, from, to)
}
