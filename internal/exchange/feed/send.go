package feed

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

// span is some entries that a peer is owed.
type span struct {
	seat       tandem.Player
	first, end tandem.Frame
}

// BeginRound comes before each round of Prepare and Send.
func (f *Feed) BeginRound() { f.viewReady = false }

// Prepare works out what p is owed. It returns the header, to which the caller adds
// the timing and the hash before Send, and how many frames the packet lets p run.
func (f *Feed) Prepare(p *peers.Peer) (header *wire.Frame, shown tandem.Frame) {
	header, logs := &f.out, f.cfg.Logs
	header.Complete, header.Ack, header.NeedsDetour = logs.Complete(), logs.Complete(), f.cfg.Peers.NeedsDetour(p)
	if p.Kind() == peers.Member {
		header.Ack = logs.Held(p.Member().Seats())
		header.Complete = min(header.Complete, header.Ack) // stand-ins may have gone past its offers
	}
	// Only a player's packets to the other players or to its relay can be narrow.
	player := f.cfg.Life.Role() == lifecycle.Player
	header.Wide = !player || p.Kind() == peers.Follower || p.Newcomer()
	header.HasView = f.needsView(p) && player && f.cfg.Peers.Meshed()
	if header.HasView && !f.viewReady {
		header.View, f.viewReady = f.cfg.Members.View(), true
	}
	return header, f.listOwed(p)
}

// needsView is always true for a joiner. Frames that its host's side alone has agreed
// on then come with the news of who is not on that side.
func (f *Feed) needsView(p *peers.Peer) bool {
	if p.Kind() == peers.Member {
		return p.Newcomer() || f.cfg.Members.ViewDue(p.Complete(), f.cfg.Endpoint.Now())
	}
	return p.Request().Role == tandem.Joining
}

// listOwed fills spans, in seat order.
func (f *Feed) listOwed(p *peers.Peer) (shown tandem.Frame) {
	const all = lifecycle.NoLimit
	f.spans, f.acked, f.ackable = f.spans[:0], p.Complete(), f.cfg.Logs.Complete()
	members, role := f.cfg.Members, f.cfg.Life.Role()
	switch {
	case role == lifecycle.Relay && p.Kind() == peers.Member:
		for seat := range f.cfg.Logs.Seats() {
			if members.Holder(seat) == p.Member() && !f.cfg.Logs.HasOffers(seat) {
				f.owe(seat, p.Complete(), p.Member().From()) // those of its earlier holders
			} else {
				f.owe(seat, p.Complete(), all)
			}
		}
	case p.Kind() == peers.Follower || p.Newcomer():
		shown = min(f.cfg.Peers.Horizon(p), p.Complete()+wire.MaxRun)
		f.ackable = shown
		for seat := tandem.Player(0); seat < f.cfg.Logs.Seats() && p.Placed(); seat++ {
			f.owe(seat, p.Complete(), shown)
		}
		return shown
	case role == lifecycle.Player:
		f.acked, f.ackable = p.Acked(), f.outgoing(members.Self().Seats()[0]).Next()
		f.listOwn(p)
	}
	return all
}

// listOwn lists our own entries, and those of lost members that p has asked for.
func (f *Feed) listOwn(p *peers.Peer) {
	members := f.cfg.Members
	var wants []wire.Want
	if p.Kind() == peers.Member {
		wants = members.TakeWants(p.Member())
	}
	if wants == nil {
		for _, seat := range members.Self().Seats() {
			if members.Own(seat) {
				f.owe(seat, p.Acked(), lifecycle.NoLimit)
			}
		}
		return
	}
	for seat := range f.cfg.Logs.Seats() {
		if len(wants) > 0 && wants[0].Seat == seat {
			f.owe(seat, wants[0].Held, lifecycle.NoLimit)
			wants = wants[1:]
		} else if members.Own(seat) {
			f.owe(seat, p.Acked(), lifecycle.NoLimit)
		}
	}
}

func (f *Feed) owe(seat tandem.Player, first, end tandem.Frame) {
	if end = min(end, f.outgoing(seat).SendableEnd(first)); first < end {
		f.spans = append(f.spans, span{seat, first, end})
	}
}

// Send sends what Prepare found. Where that is cheap, all of it goes in one packet, for
// a retransmission on request would come a round trip later. Else see [Feed.sendLean].
func (f *Feed) Send(p *peers.Peer) {
	now := f.cfg.Endpoint.Now()
	if note := &p.Fed; len(f.spans) == 0 || f.acked != note.Acked {
		note.Acked, note.AckedAt = f.acked, now
	}
	packet := f.startPacket(p)
	bare, whole := len(packet), true
	for i := range f.spans {
		s := &f.spans[i]
		if _, lastBatchAt := f.cfg.Logs.LastBatch(s.seat); lastBatchAt >= s.first && f.outgoing(s.seat) == f.cfg.Logs.Logged(s.seat) {
			f.pushLogged(p, s.seat, s.first, s.end)
			f.stopAtBatch(p, s)
		}
		if whole && s.first < s.end {
			var end tandem.Frame
			packet, end = f.appendRun(packet, len(packet) == bare, *s)
			whole = end == s.end
		}
	}
	size := len(packet) - bare
	p.Fed.Backlog = !whole || size > freeResend && !f.affords(p, size)
	if !p.Fed.Backlog {
		f.finishPacket(p, packet)
		if p.Fed.Sent != nil {
			f.noteWhole(p)
		}
	} else {
		f.sendLean(p)
	}
	p.Fed.SentAt = now
}

// appendRun adds as much of a span as fits, and returns the first frame left out.
func (f *Feed) appendRun(packet []byte, isFirst bool, s span) ([]byte, tandem.Frame) {
	unnamed := isFirst && !f.out.Wide && s.seat == f.cfg.Members.Self().Seats()[0]
	return f.out.AppendRun(packet, s.seat, unnamed, f.outgoing(s.seat).History(), s.first, s.end)
}

func (f *Feed) startPacket(p *peers.Peer) []byte {
	f.out.Seq = p.NextSeq()
	return f.out.AppendHeader(f.buffer)
}

func (f *Feed) finishPacket(p *peers.Peer, packet []byte) {
	f.cfg.Peers.Send(p, f.out.Seal(packet, p.SendKey()))
}
