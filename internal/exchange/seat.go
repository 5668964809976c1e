package exchange

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

// seat is one player's log. It has no gaps: frames on which the seat is empty get
// absent entries, which every peer fills in by itself.
type seat struct {
	log    *inputbuf.History
	holder *member // the latest; nil if there never was one
	// closed means that the log holds the entry, at end, with which the holder left.
	closed bool
	end    tandem.Frame

	batches     []batch // on their way, or arrived, but not yet in the log
	batchBytes  int
	usedBatch   wire.BatchID // the newest in the log
	usedBatchAt tandem.Frame
	heldByAll   wire.BatchID
	queue       commandQueue // of a local seat
}

const (
	// maxAhead is more than any honest log runs ahead of a frame that is still missing.
	maxAhead = 1024
	// Logs reach back this far beyond need, for a spectator that changes hosts or
	// freezes, and for a repair.
	spareTime  = 30 * time.Second
	spareBytes = 4 << 20
	leastSpare = 512 // frames
	// maxLogBytes is the most that one seat's log may hold for a follower's sake.
	maxLogBytes = 64 << 20
)

// open starts the logs and the ledger at a frame. last is each seat's held input
// on the frame before, or nil.
func (e *Engine) open(start tandem.Frame, chain uint64, roster wire.Roster, last [][]byte) {
	e.complete, e.confirmed, e.busyUntil = start, start, start
	e.roster, e.members = roster, nil
	e.seats = make([]seat, len(roster.Seats))
	for p, place := range roster.Seats {
		before := inputbuf.Entry{Absent: place.Vacant || place.From >= max(start, 1)}
		if last != nil && !before.Absent {
			before.Data = last[p]
		}
		s := &e.seats[p]
		*s = seat{log: inputbuf.NewHistory(start, before, int(e.spare())+wire.MaxRun/2), closed: place.Vacant, end: start - 1, usedBatchAt: -1}
		if !place.Vacant {
			e.give(tandem.Player(p), e.memberFor(place))
		}
	}
	e.ledger.open(start, chain, roster, int(e.spare())+8*e.cfg.HashEvery)
}

func (e *Engine) spare() tandem.Frame { return max(e.frames(spareTime), leastSpare) }

// give opens a seat's log to m, from the frame that the roster names.
func (e *Engine) give(p tandem.Player, m *member) {
	s := &e.seats[p]
	m.seats, m.from = append(m.seats, p), e.roster.Seats[p].From
	for s.log.Next() < m.from {
		s.log.Repeat()
	}
	s.holder, s.closed = m, false
	s.useBatch(wire.BatchID(m.number) << 32)
	e.busyUntil = max(e.busyUntil, m.from+1)
}

// append adds a seat's next entry.
func (e *Engine) append(s *seat, entry inputbuf.Entry) {
	if len(entry.Extra) > 0 {
		e.busyUntil = max(e.busyUntil, s.log.Next()+1)
		s.closed, s.end = entry.Absent, s.log.Next()
	}
	s.log.Append(entry)
}

// close appends the entry with which a seat's holder leaves.
func (e *Engine) close(s *seat, reason tandem.Reason) {
	e.append(s, inputbuf.Entry{Absent: true, Extra: []byte{byte(reason)}})
}

// extendComplete moves complete over the frames for which every entry is held.
func (e *Engine) extendComplete() {
	for {
		f, held, vacancies := e.complete, false, false
		for i := range e.seats {
			switch s := &e.seats[i]; {
			case s.log.Next() > f:
				held = true
			case s.closed:
				vacancies = true
			default:
				return
			}
		}
		if !held {
			return
		}
		for i := 0; vacancies && i < len(e.seats); i++ {
			if log := e.seats[i].log; log.Next() == f {
				log.Repeat()
			}
		}
		e.complete++
		if f < e.busyUntil {
			e.amend(&e.roster, f, e.enter)
		}
	}
}

// forget trims the logs to what some peer may still need.
func (e *Engine) forget() {
	needed := e.confirmed
	if e.relaying() {
		needed = e.complete
	}
	keep := needed - e.spare() - e.frames(e.cfg.SpectatorDelay)
	for _, l := range e.links {
		if l != e.upstream && !l.follower.unplaced {
			needed = min(needed, l.complete)
		}
	}
	for i := range e.seats {
		if log := e.seats[i].log; log.Size() > spareBytes {
			log.Trim(needed - leastSpare)
		} else {
			log.Trim(min(keep, needed-1))
		}
	}
}

// holds reports whether every log can be sent from frame f on.
func (e *Engine) holds(f tandem.Frame) bool {
	for i := range e.seats {
		if e.seats[i].log.First() >= f {
			return false
		}
	}
	return true
}
