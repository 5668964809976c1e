// Package seatlog holds a match's inputs, as one log for each seat, and the roster
// that follows from them.
package seatlog

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/late"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// MaxAhead is more than any honest log runs ahead of a frame that is still missing.
	MaxAhead = 1024

	// Logs reach back SpareTime beyond need, for a spectator that changes hosts or
	// freezes, and for a repair. One that is over spareBytes keeps MinSpare frames only.
	SpareTime  = 30 * time.Second
	MinSpare   = 512
	spareBytes = 4 << 20
	// maxLogBytes is the most that one seat's log may hold for a follower's sake.
	maxLogBytes = 64 << 20
	slotBytes   = 12 // of that, for each frame
)

// Set is the logs of all seats. A log is append-only and has no gaps: frames on
// which its seat is empty get absent entries, which every peer fills in by itself.
// Confirmed <= Complete, and between two calls of Open both only rise.
type Set struct {
	seats []seat
	rate  pace.Rate
	spare tandem.Frame

	complete, confirmed     tandem.Frame
	roster, confirmedRoster wire.Roster
	pastRosters             []pastRoster // the confirmed one after each change, as far back as the logs
	quietFrom               tandem.Frame
	awaited                 *Track // the one that lacked an entry at the last Extend, if any

	overruled tandem.Frame // see TakeOverruled

	changes []tandem.Event
	data    [tandem.MaxInput]byte
	extra   []byte
}

type seat struct {
	Track
	offers *offers // nil unless a relay writes the log for its holder
	batches
}

// New returns a set that is yet to be opened.
func New(rate pace.Rate) *Set {
	return &Set{rate: rate, spare: max(rate.Frames(SpareTime), MinSpare), overruled: wire.MaxFrame}
}

// Open starts the logs afresh at a frame, and keeps roster. last is each seat's held
// input on the frame before, or nil. Each occupied seat then needs a call of Give.
func (s *Set) Open(start tandem.Frame, roster wire.Roster, last [][]byte) {
	s.complete, s.confirmed, s.quietFrom = start, start, start
	s.roster, s.confirmedRoster = roster, roster
	s.confirmedRoster.Seats = slices.Clone(roster.Seats)
	s.seats, s.pastRosters, s.awaited = make([]seat, len(roster.Seats)), nil, nil
	s.rememberRoster()
	for p, place := range roster.Seats {
		before := inputbuf.Entry{Absent: !presentBefore(place, start)}
		if last != nil && !before.Absent {
			before.Data = last[p]
		}
		s.seats[p] = seat{Track: Track{log: s.newHistory(start, before), closed: place.Vacant, end: start - 1}, batches: batches{usedAt: -1}}
	}
}

func (s *Set) newHistory(next tandem.Frame, before inputbuf.Entry) *inputbuf.History {
	return inputbuf.NewHistory(next, before, int(s.spare)+wire.MaxRun/2)
}

// Forget empties the log of a seat that has one of the first members, while no frame is complete.
func (s *Set) Forget(p tandem.Player) {
	seat := &s.seats[p]
	seat.Track = Track{log: s.newHistory(s.complete, seat.log.At(s.complete-1)), end: s.complete - 1}
	if o := seat.offers; o != nil {
		o.unsettled, o.unmatched, o.held = s.complete, 0, late.New(s.rate, s.complete)
	}
}

// Give opens a seat's log to a member, from the frame that the roster names.
func (s *Set) Give(p tandem.Player, holder wire.Member) {
	seat, from := &s.seats[p], s.roster.Seats[p].From
	for seat.log.Next() < from {
		seat.log.Repeat()
	}
	seat.closed, seat.offers = false, nil
	seat.forgetBatches(BatchID(holder, 0))
	s.quietFrom = max(s.quietFrom, from+1)
}

// Append adds a seat's next entry.
func (s *Set) Append(p tandem.Player, entry inputbuf.Entry) {
	seat := &s.seats[p]
	if len(entry.Extra) > 0 {
		s.quietFrom = max(s.quietFrom, seat.log.Next()+1)
	}
	seat.append(entry)
}

// Restore is Append for an entry that comes with its batch's commands.
func (s *Set) Restore(p tandem.Player, entry inputbuf.Entry) {
	if id := wire.ReadExtra(entry.Extra).Batch; id != 0 && !entry.Absent {
		s.useBatch(p, id)
	}
	s.Append(p, entry)
}

// Leaving is the entry with which a seat's holder leaves.
func Leaving(reason tandem.Reason) inputbuf.Entry {
	return inputbuf.Entry{Absent: true, Extra: []byte{byte(reason)}}
}

// Close appends that.
func (s *Set) Close(p tandem.Player, reason tandem.Reason) { s.Append(p, Leaving(reason)) }

// MayExtend is false if Extend would do nothing.
func (s *Set) MayExtend() bool {
	return s.awaited == nil || s.awaited.closed || s.awaited.log.Next() > s.complete
}

// Extend moves Complete over the frames for which every entry is held. It stops
// after one that changes the roster, and returns the changes, which are valid until
// the next Extend or Confirm. Act on them, and call it again until there are none.
//
// A Joined event is for a member's first seat, and comes before it is present.
func (s *Set) Extend() []tandem.Event {
	for {
		f, held, vacancies := s.complete, false, false
		for i := range s.seats {
			switch seat := &s.seats[i]; {
			case seat.log.Next() > f:
				held = true
			case seat.closed:
				vacancies = true
			default:
				s.awaited = &seat.Track
				return nil
			}
		}
		if !held {
			return nil
		}
		for i := 0; vacancies && i < len(s.seats); i++ {
			if log := s.seats[i].log; log.Next() == f {
				log.Repeat()
			}
		}
		s.complete++
		if f < s.quietFrom {
			if changes := s.amend(&s.roster, f); len(changes) > 0 {
				return changes
			}
		}
	}
}

// Confirm moves Confirmed over one complete frame, and returns its events for the
// game, valid as Extend's. Here Joined is for each seat, on its first frame.
func (s *Set) Confirm() []tandem.Event {
	s.confirmed++
	if s.confirmed > s.quietFrom {
		return nil
	}
	return s.confirmedEvents(s.confirmed - 1)
}

// Seats is their number.
func (s *Set) Seats() tandem.Player { return tandem.Player(len(s.seats)) }

// Complete is the number of frames for which every entry is held.
func (s *Set) Complete() tandem.Frame { return s.complete }

// Confirmed is the number of frames that have also run, and are final.
func (s *Set) Confirmed() tandem.Frame { return s.confirmed }

// QuietFrom is the frame from which no entry has an Extra, and nobody enters.
func (s *Set) QuietFrom() tandem.Frame { return s.quietFrom }

// Log is a seat's entries, for reading only. It is valid until Open.
func (s *Set) Log(p tandem.Player) *inputbuf.History { return s.seats[p].log }

// Logged is the same, for sending and receiving.
func (s *Set) Logged(p tandem.Player) *Track { return &s.seats[p].Track }

// Next is the first frame for which a seat has no entry.
func (s *Set) Next(p tandem.Player) tandem.Frame { return s.seats[p].log.Next() }

// Held is how much there is of what the holder of some seats has written.
func (s *Set) Held(seats []tandem.Player) tandem.Frame {
	held := tandem.Frame(wire.MaxFrame)
	for _, p := range seats {
		held = min(held, s.Written(p).Next())
	}
	return held
}

// Closed reports whether a seat's holder has left, or it never had one.
func (s *Set) Closed(p tandem.Player) bool { return s.seats[p].closed }

// End is the frame on which a closed seat's holder left.
func (s *Set) End(p tandem.Player) tandem.Frame { return s.seats[p].end }

// Repeats reports whether every entry of a complete frame repeats the one before.
func (s *Set) Repeats(f tandem.Frame) bool {
	for i := range s.seats {
		if !s.seats[i].log.Repeats(f) {
			return false
		}
	}
	return true
}

// Spare is how many frames the logs keep beyond need.
func (s *Set) Spare() tandem.Frame { return s.spare }

// Trim forgets old entries. It keeps all that it takes to send the frames from
// needed on, and those from wanted on too, unless a log has grown large.
func (s *Set) Trim(needed, wanted tandem.Frame) {
	for i := range s.seats {
		seat := &s.seats[i]
		if trim(seat.log, needed, wanted); seat.offers != nil && !seat.closed {
			s.trimOffers(i, needed, wanted)
		}
	}
	for len(s.pastRosters) > 1 && s.pastRosters[1].from <= min(wanted, needed) {
		s.pastRosters = s.pastRosters[1:]
	}
}

func trim(log *inputbuf.History, needed, wanted tandem.Frame) {
	if log.Size() > spareBytes {
		log.Trim(needed - MinSpare)
	} else {
		log.Trim(min(wanted, needed-1))
	}
}

// ReachesBackTo reports whether every log can be sent from frame f on.
func (s *Set) ReachesBackTo(f tandem.Frame) bool {
	return !slices.ContainsFunc(s.seats, func(seat seat) bool { return seat.log.First() >= f })
}

// Overfull reports whether some log holds more than a follower is worth.
func (s *Set) Overfull() bool {
	return slices.ContainsFunc(s.seats, func(seat seat) bool {
		return seat.log.Size()+slotBytes*int(seat.log.Next()-seat.log.First()) > maxLogBytes
	})
}

// ExtraBytes is the size of the commands and the like on the complete frames from first on.
func (s *Set) ExtraBytes(first tandem.Frame) (size int) {
	for i := range s.seats {
		log := s.seats[i].log
		for f := max(first, log.First()); f < s.complete; f++ {
			size += len(log.At(f).Extra)
		}
	}
	return size
}
