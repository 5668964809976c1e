package feed

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/link/resend"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// freeResend is so few bytes beside a packet's overhead that no link is spared them.
	freeResend = 24
	// deafAfter is how long an acknowledgement may be overdue before the peer is unlikely
	// to get what we repeat.
	deafAfter = 250 * time.Millisecond
	// A round reaches only as far as fits in roundBytes, and never has more than maxPackets.
	roundBytes = 48 << 10
	maxPackets = 96
)

// affords reports whether p's link can carry so many bytes of repeated entries, and
// charges a tight one for them.
func (f *Feed) affords(p *peers.Peer, size int) bool {
	now, estimate := f.cfg.Endpoint.Now(), p.Capacity()
	switch {
	case now-p.Fed.AckedAt > deafAfter+p.RoundTrip():
		return false
	case !estimate.Tight(now):
		return true
	case !estimate.Allows(now, size):
		return false
	}
	estimate.Spend(size)
	return true
}

// sendLean sends each entry in only a few rounds, as many as the loss calls for. The
// new frames always go. Repeats and a backlog get what the link has to spare.
func (f *Feed) sendLean(p *peers.Peer) {
	now, estimate := f.cfg.Endpoint.Now(), p.Capacity()
	if p.Fed.Sent == nil {
		p.Fed.Sent = resend.New(f.cfg.Logs.Seats())
	}
	ledger, period := p.Fed.Sent, f.cfg.Rate.Period()
	ledger.BeginRound(f.acked, now-p.Silence(now)-p.Patience()-2*period, now)

	frameSize, tight := max(ledger.FrameSize(), 1), estimate.Tight(now)
	depth := ledger.Depth(p.Loss(), 1+frameSize/wire.MaxSize, now)
	if repeats := depth * frameSize; tight && repeats > freeResend {
		if estimate.Allows(now, 1) {
			estimate.Spend(repeats)
		} else {
			depth = 0
		}
	}
	fresh := tandem.Frame(min(now-p.Fed.SentAt, deafAfter)/period) + 2
	reach, metered := fresh, tight || p.Kind() == peers.Follower
	switch {
	case ledger.FrameSize() == 0:
	case !metered:
		reach += tandem.Frame(roundBytes / frameSize)
	case estimate.Spare(now) > 0:
		reach += tandem.Frame(1 + min(estimate.Spare(now), roundBytes)/frameSize)
	}

	advanced, backlog := f.sendSpans(p, depth, reach)
	if metered && advanced > fresh {
		estimate.Spend(int(advanced-fresh) * frameSize)
	}
	if metered && backlog {
		estimate.Want(now)
	}
}

// sendSpans sends of each span what the last depth rounds had, and up to reach more
// frames. It returns the most by which one advanced, and whether any has more to come.
func (f *Feed) sendSpans(p *peers.Peer, depth int, reach tandem.Frame) (advanced tandem.Frame, backlog bool) {
	ledger, header := p.Fed.Sent, &f.out
	packet, packets, empty := header.AppendHeader(f.buffer), 1, true
	bytes, entries := 0, 0
	for i := range f.spans {
		owed := &f.spans[i]
		sent := max(ledger.End(owed.seat, 0), owed.first)
		s := span{owed.seat, max(ledger.End(owed.seat, depth), owed.first), min(owed.end, sent+reach)}
		if owed.first != f.acked { // a lost member's, which the peer asks for until it has them
			s.first, s.end = owed.first, min(owed.end, owed.first+reach)
		}
		for full := false; s.first < s.end && packets < maxPackets; full = true {
			if full {
				f.finishPacket(p, packet)
				header.HasTiming, header.HasView, header.HasHash = false, false, false
				packet, packets, empty = f.startPacket(p), packets+1, true
			}
			before, first := len(packet), s.first
			packet, s.first = f.appendRun(packet, empty, s)
			bytes, entries, empty = bytes+len(packet)-before, entries+int(s.first-first), empty && s.first == first
		}
		advanced, backlog = max(advanced, s.first-sent), backlog || max(s.first, sent) < owed.end
		ledger.Sent(owed.seat, s.first)
	}
	f.finishPacket(p, packet)
	if entries > 0 {
		ledger.Measure(bytes * len(f.spans) / entries)
	}
	f.expectAck(p)
	return advanced, backlog
}

// noteWhole keeps the ledger true over a round that had all that is owed.
func (f *Feed) noteWhole(p *peers.Peer) {
	for _, s := range f.spans {
		p.Fed.Sent.Sent(s.seat, s.end)
	}
	p.Fed.Sent.BeginRound(f.acked, 0, f.cfg.Endpoint.Now())
	f.expectAck(p)
}

// expectAck notes how many frames the peer can acknowledge once all that was sent arrives.
func (f *Feed) expectAck(p *peers.Peer) {
	frames := f.ackable
	for _, s := range f.spans {
		if end := p.Fed.Sent.End(s.seat, 0); s.first == f.acked && end < s.end {
			frames = min(frames, end)
		}
	}
	if frames > f.acked {
		p.Fed.Sent.Expect(frames, f.cfg.Endpoint.Now())
	}
}
