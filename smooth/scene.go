package smooth

import (
	"iter"
	"time"
)

// Scene keeps an [Offset] for each object that a rollback has moved. Give its BeforeRollback and
// AfterRollback to the rollback Config's fields of those names. Both see the game at the same
// frame, so an object that was guessed right gets no offset at all.
type Scene[ID comparable] struct {
	// Places yields each object's true place, from the game as it stands.
	Places iter.Seq2[ID, [3]float64]
	// Fade and Snap are those of each Offset.
	Fade time.Duration
	Snap float64

	before  map[ID][3]float64
	offsets map[ID]Offset
}

// BeforeRollback notes where the objects are.
func (s *Scene[ID]) BeforeRollback() {
	if s.before == nil {
		s.before, s.offsets = map[ID][3]float64{}, map[ID]Offset{}
	}
	clear(s.before)
	for id, place := range s.Places {
		s.before[id] = place
	}
}

// AfterRollback corrects those that are still there, and have moved.
func (s *Scene[ID]) AfterRollback() {
	for id, place := range s.Places {
		if was, known := s.before[id]; known && was != place {
			o := s.offsets[id]
			o.Fade, o.Snap = s.Fade, s.Snap
			o.Correct([3]float64{place[0] - was[0], place[1] - was[1], place[2] - was[2]})
			s.offsets[id] = o
		}
	}
}

// Advance fades the offsets by the time since the last drawing.
func (s *Scene[ID]) Advance(elapsed time.Duration) {
	for id, o := range s.offsets {
		if o.Advance(elapsed) == [3]float64{} {
			delete(s.offsets, id)
		} else {
			s.offsets[id] = o
		}
	}
}

// Offset returns what to add to an object's true place.
func (s *Scene[ID]) Offset(id ID) [3]float64 { return s.offsets[id].offset }
