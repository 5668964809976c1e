package seatlog

import (
	"bytes"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/late"
	"github.com/tandem/tandem/internal/wire"
)

// offers are the entries that a seat's holder asks for, when a relay that keeps time writes
// the log. The holder and the relay both keep them. One that is on time becomes the entry of
// its frame. Of a late one, the held input and the Extra each queue for a later frame.
type offers struct {
	Track
	held      late.Queue
	unsettled tandem.Frame // the first whose Extra is not in the log
	unmatched int          // the weight of the Extras in the log that are yet to be found here
	batch     wire.BatchID // the newest that one refers to
}

// OpenOffers makes a seat's holder write offers from here on, until the seat is given again.
func (s *Set) OpenOffers(p tandem.Player) {
	log := s.seats[p].log
	before := log.At(log.Next() - 1)
	s.ResumeOffers(p, log.Next(), wire.OffersNote{Before: inputbuf.Entry{Data: before.Data, Absent: before.Absent}, Unsettled: log.Next()}, log.Next())
}

// ResumeOffers is OpenOffers for a relay that has taken over. The holder made its note when
// its own log reached up to frame held.
func (s *Set) ResumeOffers(p tandem.Player, first tandem.Frame, note wire.OffersNote, held tandem.Frame) {
	seat := &s.seats[p]
	o := &offers{Track: Track{log: s.newHistory(first, note.Before)}, held: late.New(s.rate, seat.Next()), unsettled: note.Unsettled}
	for f := held; f < seat.Next(); f++ {
		o.unmatched += weight(seat.log.At(f))
	}
	seat.offers = o
}

// OffersNotes are the other end of ResumeOffers, for the holder of some seats.
func (s *Set) OffersNotes(seats []tandem.Player) (first tandem.Frame, notes []wire.OffersNote) {
	first = wire.MaxFrame
	for _, p := range seats {
		first = min(first, s.seats[p].offers.unsettled)
	}
	for _, p := range seats {
		o := s.seats[p].offers
		before := o.log.At(first - 1)
		note := wire.OffersNote{Before: inputbuf.Entry{Data: before.Data, Absent: before.Absent}, Unsettled: o.unsettled}
		for f := o.unsettled; f < o.playable(); f++ {
			note.Prints = wire.AppendPrints(note.Prints, o.log.At(f).Extra)
		}
		notes = append(notes, note)
	}
	return first, notes
}

// HasOffers reports whether a seat's holder writes offers.
func (s *Set) HasOffers(p tandem.Player) bool { return s.seats[p].offers != nil }

// Written is what a seat's holder writes: its offers, or else the log itself.
func (s *Set) Written(p tandem.Player) *Track {
	seat := &s.seats[p]
	if seat.offers != nil {
		return &seat.offers.Track
	}
	return &seat.Track
}

// Write adds the next entry to what Written returns.
func (s *Set) Write(p tandem.Player, entry inputbuf.Entry) {
	if len(entry.Extra) > 0 && !s.HasOffers(p) {
		s.quietFrom = max(s.quietFrom, s.Next(p)+1)
	}
	s.Written(p).append(entry)
}

// Offered is the first frame for which one of some seats lacks an offer. Those that have
// offered to leave lack none.
func (s *Set) Offered(seats []tandem.Player) tandem.Frame {
	offered := tandem.Frame(wire.MaxFrame)
	for _, p := range seats {
		if o := s.Written(p); !o.closed {
			offered = min(offered, o.Next())
		}
	}
	return offered
}

// Shortest is the first frame for which the log of one of some seats has no entry.
func (s *Set) Shortest(seats []tandem.Player) tandem.Frame {
	shortest := tandem.Frame(wire.MaxFrame)
	for _, p := range seats {
		shortest = min(shortest, s.Next(p))
	}
	return shortest
}

// Commit writes that frame's entries of one member's seats, which are open, from whatever
// offers have come. The seats close together, once all before that has been played.
func (s *Set) Commit(seats []tandem.Player) {
	f, leaves := s.Shortest(seats), true
	for _, p := range seats {
		o := s.seats[p].offers
		o.match(s.Next(p))
		leaves = leaves && s.Next(p) == f && o.closed && min(o.held.Next(), o.unsettled) >= o.end
	}
	for _, p := range seats {
		switch seat := &s.seats[p]; {
		case leaves:
			s.Close(p, tandem.Departed)
		case seat.Next() == f:
			held := seat.offers.held.Pick(seat.offers.log, seat.offers.playable(), f, seat.log.Data(f-1))
			s.Append(p, inputbuf.Entry{Data: append(s.data[:0], held...), Extra: s.takeExtras(p)})
		}
	}
}

// Backlogged reports whether one of some seats has an offer that Commit has yet to get to.
func (s *Set) Backlogged(seats []tandem.Player) bool {
	for _, p := range seats {
		if o := s.seats[p].offers; o != nil && o.unsettled < o.playable() {
			return true
		}
	}
	return false
}

// playable is the end of the offers, without that of leaving.
func (o *offers) playable() tandem.Frame {
	if o.closed {
		return o.end
	}
	return o.Next()
}

// takeExtras returns the Extra for a seat's next entry. Small commands of several offers
// share one, or a player who sends some on every frame would never catch up.
func (s *Set) takeExtras(p tandem.Player) []byte {
	o, extra := s.seats[p].offers, s.extra[:0]
	for end := min(o.held.Next(), o.playable()); o.unsettled < end && o.unmatched == 0; o.unsettled++ {
		offer := o.log.At(o.unsettled)
		switch inline := wire.InlineCommands(offer.Extra); {
		case len(offer.Extra) == 0:
		case len(extra) == 0 && inline == nil:
			o.unsettled++
			if offer.Extra = wire.Sent(offer.Extra); !s.attachBatch(p, &offer) {
				return nil // no honest peer names a batch twice
			}
			return offer.Extra
		case len(extra) == 0:
			extra = append(extra, offer.Extra...)
		case inline != nil && len(extra)+len(inline) <= wire.MaxInline:
			extra = append(extra, inline...)
		default:
			return extra
		}
		s.extra = extra
	}
	return extra
}

// weight is such that an entry weighs as much as the offers whose Extras it carries.
func weight(e inputbuf.Entry) int {
	if e.Absent || len(e.Extra) == 0 {
		return 0
	}
	return max(len(wire.InlineCommands(e.Extra)), 1)
}

// match passes over the offers whose Extras are in a log that reaches up to frame logged.
func (o *offers) match(logged tandem.Frame) {
	for end := min(logged, o.playable()); o.unsettled < end; o.unsettled++ {
		w := weight(o.log.At(o.unsettled))
		if w > 0 && o.unmatched == 0 {
			return
		}
		o.unmatched = max(o.unmatched-w, 0)
	}
}

// review is for the holder, whose log the relay has just written from frame first on.
func (s *Set) review(seat *seat, first tandem.Frame) {
	o := seat.offers
	for f := first; f < seat.Next(); f++ {
		o.unmatched += weight(seat.log.At(f))
		s.compareOffer(seat, f)
	}
	o.match(seat.Next())
	o.held = late.New(s.rate, seat.Next()) // for going on alone
}

func (s *Set) compareOffer(seat *seat, f tandem.Frame) {
	if offers := seat.offers.log; f < min(s.overruled, offers.Next()) && !Equal(seat.log.At(f), offers.At(f)) {
		s.overruled = f
	}
}

// Equal reports whether two entries are the same.
func Equal(a, b inputbuf.Entry) bool {
	return a.Absent == b.Absent && bytes.Equal(a.Data, b.Data) && bytes.Equal(a.Extra, b.Extra)
}

// CommitOwn is Commit for the seats' holder, once it has no relay.
func (s *Set) CommitOwn(seats []tandem.Player) {
	f := s.Shortest(seats)
	s.Commit(seats)
	for _, p := range seats {
		s.compareOffer(&s.seats[p], f)
	}
}

// TakeOverruled returns the first frame since the last call whose entry turned out not to be
// this peer's own offer, or else one that no match reaches.
func (s *Set) TakeOverruled() (f tandem.Frame) {
	f, s.overruled = s.overruled, wire.MaxFrame
	return f
}

// Unconfirmed calls visit with each entry of a seat that its holder wrote, and that is on
// no confirmed frame, up to that of leaving.
func (s *Set) Unconfirmed(p tandem.Player, written tandem.Frame, visit func(inputbuf.Entry)) {
	seat := &s.seats[p]
	if o := seat.offers; o != nil {
		written = seat.Next()
		for f := o.unsettled; f < o.Next(); f++ {
			visit(o.log.At(f))
		}
	}
	for f := s.confirmed; f < min(written, seat.Next()); f++ {
		visit(seat.log.At(f))
	}
}

// Settled reports whether the Extras of a seat's offers before a frame are all in its log.
func (s *Set) Settled(p tandem.Player, frames tandem.Frame) bool {
	o := s.seats[p].offers
	return o == nil || o.unsettled >= frames
}

// trimOffers keeps those from frame wanted on, and from the first that one of its holder's seats has not settled.
func (s *Set) trimOffers(p int, needed, wanted tandem.Frame) {
	for q := range s.seats {
		if o := s.seats[q].offers; o != nil && s.roster.Seats[q].Member == s.roster.Seats[p].Member {
			needed = min(needed, o.unsettled)
		}
	}
	trim(s.seats[p].offers.log, needed, wanted)
}
