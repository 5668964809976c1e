package seatlog

import (
	"bytes"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

// Consistent checks a run against one of the set's tracks, and changes nothing.
// Entries that are held must be the same, and new ones must fit those before.
func (s *Set) Consistent(t *Track, run *wire.Run) bool {
	log := t.log
	if run.First <= log.First() || run.First > log.Next()+MaxAhead {
		return false
	}
	if run.First > log.Next() {
		return true // it overtook the packet before it, and is checked again later
	}
	data, next, f := s.data[:0], log.Next(), run.First
	if len(run.Changes) > 0 {
		data = append(data, log.Data(f-1)...)
	}
	// Each pass checks the repeats from f up to until, and then the change at until.
	for i := 0; ; i++ {
		until := run.End
		if i < len(run.Changes) {
			until = run.Changes[i].Frame
		}
		if held := min(until, next); log.NextChange(f, held) < held {
			return false
		}
		firstNewRepeats := f <= next && until > next
		if firstNewRepeats && !t.closed && !log.Plain(next-1) && log.At(next-1).Absent {
			return false // a holder's first entry cannot repeat the empty seat
		}
		isNew := until >= next
		if until == run.End || isNew && t.closed {
			return true // any more is a later holder's, and will come again
		}
		change, fits := &run.Changes[i], false
		if data, fits = change.Apply(data); !fits || !isNew && !same(log, change, data) {
			return false
		}
		if isNew && change.Absent() {
			return len(change.Extra) > 0 // leaving needs a reason, and Take stops there
		}
		f = until + 1
	}
}

// same reports whether a change, which gives data, is the entry that the log holds.
func same(log *inputbuf.History, change *wire.Change, data []byte) bool {
	if log.Plain(change.Frame) {
		return !change.Absent() && len(change.Extra) == 0 && bytes.Equal(log.Data(change.Frame), data)
	}
	held := log.At(change.Frame)
	if !held.Absent {
		held.Extra = wire.Sent(held.Extra)
	}
	return held.Absent == change.Absent() && bytes.Equal(held.Data, data) && bytes.Equal(held.Extra, change.Extra)
}

// Take appends to a track of a run's seat what is new in that run, which is consistent with it,
// up to the frame end. It stops short at an entry whose batch has not arrived, and at MaxAhead.
func (s *Set) Take(t *Track, run *wire.Run, end tandem.Frame) {
	seat, first := &s.seats[run.Seat], t.Next()
	switch o := seat.offers; {
	case run.First > first:
	case o == nil:
		s.take(t, run, end, false)
	case t == &o.Track:
		s.take(t, run, min(end, o.unsettled+MaxAhead), true)
	default:
		s.take(t, run, end, false)
		s.review(seat, first)
	}
}

func (s *Set) take(t *Track, run *wire.Run, end tandem.Frame, offered bool) {
	log, changes := t.log, run.Changes
	for len(changes) > 0 && changes[0].Frame < log.Next() {
		changes = changes[1:]
	}
	end = min(end, run.End, s.complete+MaxAhead)
	for log.Next() < end && !t.closed {
		if len(changes) == 0 || changes[0].Frame > log.Next() {
			log.Repeat()
			continue
		}
		change := &changes[0]
		changes = changes[1:]
		entry := inputbuf.Entry{Extra: change.Extra, Absent: change.Absent()}
		entry.Data, _ = change.Apply(append(s.data[:0], log.Data(log.Next()-1)...))
		switch mayHaveBatch := !entry.Absent && len(entry.Extra) > 0; {
		case offered && (!mayHaveBatch || s.HasBatch(run.Seat, wire.ReadExtra(entry.Extra).Batch)):
			t.append(entry) // its batch stays pending, and so reaches newcomers, until it is in the log
		case !offered && (!mayHaveBatch || s.attachBatch(run.Seat, &entry)):
			s.Append(run.Seat, entry)
		default:
			return
		}
	}
}

// attachBatch adds to an entry the commands that it refers to, if any. It reports
// false if they have not arrived.
func (s *Set) attachBatch(p tandem.Player, entry *inputbuf.Entry) bool {
	id := wire.ReadExtra(entry.Extra).Batch
	if id == 0 {
		return true
	}
	list := s.seats[p].find(id)
	if list == nil {
		return false
	}
	s.extra = append(append(s.extra[:0], entry.Extra...), list...)
	entry.Extra = s.extra
	s.useBatch(p, id)
	return true
}
