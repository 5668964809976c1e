// Package scene gets a server's state to a client. A scene is what a client may know after so
// many frames: the state or its View, then who is present and what they hold; see
// [serverwire.AppendScene]. A snapshot is the delta from an earlier scene, its base.
package scene

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
)

const (
	// A server keeps so many scenes that a client has not acknowledged, and a client as many
	// for the server to choose its base from.
	maxUnacked      = 128
	maxUnackedBytes = 16 << 20

	maxSpare = 4 * tandem.MaxPlayers
)

// Scene does not change once it has been filled. Any number of clients may share it, and then
// share its deltas too.
type Scene struct {
	ID    uint64
	Frame tandem.Frame
	Data  []byte

	pool    *Pool
	holders int
	deltas  []packedDelta
}

type packedDelta struct {
	base   uint64
	packed []byte
}

// Pool reuses the memory of scenes that nobody holds. The zero value is ready.
type Pool struct {
	spare   []*Scene
	scratch []byte
}

// New returns a scene with empty Data, which the caller holds.
func (p *Pool) New(id uint64, f tandem.Frame) *Scene {
	var s *Scene
	if last := len(p.spare) - 1; last >= 0 {
		s, p.spare = p.spare[last], p.spare[:last]
	} else {
		s = &Scene{pool: p}
	}
	s.ID, s.Frame, s.Data, s.deltas, s.holders = id, f, s.Data[:0], s.deltas[:0], 1
	return s
}

// Hold keeps the scene until one more Release. Both take nil too.
func (s *Scene) Hold() *Scene {
	if s != nil {
		s.holders++
	}
	return s
}

// Release undoes New or Hold.
func (s *Scene) Release() {
	if s == nil {
		return
	}
	if s.holders--; s.holders == 0 && len(s.pool.spare) < maxSpare {
		s.pool.spare = append(s.pool.spare, s)
	}
}

// from returns the packed delta from a base, or from nothing.
func (s *Scene) from(base *Scene) []byte {
	if base == nil {
		base = &Scene{}
	}
	for _, d := range s.deltas {
		if d.base == base.ID {
			return d.packed
		}
	}
	s.pool.scratch = delta.Append(s.pool.scratch[:0], base.Data, s.Data)
	s.deltas = slices.Grow(s.deltas, 1)[:len(s.deltas)+1]
	d := &s.deltas[len(s.deltas)-1]
	d.base, d.packed = base.ID, wire.PackInto(d.packed, s.pool.scratch)
	return d.packed
}
