package exchange

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

type outbox struct {
	period      time.Duration // between packets: a frame, or less at low rates
	dueAt       time.Duration
	deliveredAt time.Duration // when a member or the relay last took some of a stream
	passedOn    tandem.Frame  // complete, as of the last packet
	timingAt    time.Duration
	fresh       bool // there are new local entries
	streams     bool // some link's stream may have work
	viewReady   bool // frame.View is up to date

	frame    wire.Frame
	spans    []span
	packet   []byte
	envelope []byte
}

// span is some entries that a link is owed.
type span struct {
	seat       tandem.Player
	first, end tandem.Frame
}

const (
	timingEvery = 60 * time.Millisecond
	// One packet nearly always does. These bound the cost of large inputs and of catching up.
	memberPackets   = 24
	followerPackets = 6
)

func (o *outbox) init(period time.Duration) {
	o.period = period
	o.packet, o.envelope = make([]byte, 0, 2*tandem.MaxPacket), make([]byte, 0, tandem.MaxPacket)
}

// transmit sends each peer its packet for this frame, if one is due.
func (e *Engine) transmit() {
	o := &e.outbox
	if len(e.links) == 0 || e.err != nil {
		return
	}
	dueAt := o.dueAt - o.period/8
	// A relay cannot tell thinking from play, except that in play new frames keep coming.
	if e.resting() && (!e.relaying() || o.passedOn == e.complete) {
		dueAt, o.fresh = dueAt+e.quietest()-o.period, false
	}
	if e.pacing.flowing {
		dueAt += o.period / 2 // the next frame's inputs are worth waiting for
	}
	if o.fresh || e.now >= dueAt {
		if o.fresh || o.dueAt < e.now-o.period/8 {
			o.dueAt = e.now
		}
		o.dueAt, o.fresh, o.passedOn = o.dueAt+o.period, false, e.complete
		if e.phase == parting {
			e.sayGoodbye()
			return
		}
		timed := e.now >= o.timingAt
		if timed {
			o.timingAt = e.now + timingEvery
		}
		o.viewReady = false
		for _, l := range e.links {
			if l.greeted {
				e.sendFrame(l, timed)
			}
		}
	}
	if o.streams {
		e.pumpStreams()
	}
}

// sendFrame sends every entry that l has not acknowledged. Repeating them is the
// only answer to loss: a retransmission on request would come a round trip later.
func (e *Engine) sendFrame(l *link, timed bool) {
	o := &e.outbox
	p := &o.frame
	fed := l.member == nil || l.complete < l.fedUntil || e.relaying()
	p.Complete, p.Ack, p.Wide, p.Deaf = e.complete, e.ackFor(l), fed && (l != e.upstream || e.self == nil), e.deaf(l)
	p.HasView = e.showsView(l)
	if p.HasTiming = timed; timed {
		e.stamp(l, &p.Timing)
	}
	spans, shown := e.owed(l)
	p.HashAt, p.Hash, p.HasHash = e.hashFor(l, shown)

	budget := memberPackets
	if l.follower.role != tandem.Playing {
		budget = followerPackets
	}
	packet := e.startPacket(l)
	empty, first := true, 0
	if l.firstSpan < len(spans) {
		first = l.firstSpan
	}
	l.firstSpan = 0
	for n := range spans {
		i := (first + n) % len(spans)
		s := spans[i]
		if e.seats[s.seat].usedBatchAt >= s.first {
			e.pushLogged(l, s.seat, s.first, s.end)
		}
		// Seats rise within a packet, so wrapping around starts a new one.
		for full := n > 0 && i == 0; s.first < s.end; full = true {
			if full {
				if budget--; budget == 0 {
					l.firstSpan = (first + max(n, 1)) % len(spans)
					e.send(l, p.Seal(packet, l.sendKey))
					return
				}
				e.send(l, p.Seal(packet, l.sendKey))
				p.HasTiming, p.HasView, p.HasHash = false, false, false
				packet, empty = e.startPacket(l), true
			}
			own := empty && !p.Wide && s.seat == e.self.seats[0]
			packet, s.first = p.AppendRun(packet, s.seat, own, e.seats[s.seat].log, s.first, s.end)
			empty = false
		}
	}
	e.send(l, p.Seal(packet, l.sendKey))
}

func (e *Engine) startPacket(l *link) []byte {
	l.seq++
	e.outbox.frame.Seq = l.seq
	return e.outbox.frame.AppendHeader(e.outbox.packet[:0])
}

// ackFor is how much we hold of the seats of l's member.
func (e *Engine) ackFor(l *link) tandem.Frame {
	if l.member == nil {
		return e.complete
	}
	ack := noLimit
	for _, p := range l.member.seats {
		ack = min(ack, e.seats[p].log.Next())
	}
	return ack
}

// owed lists what l lacks, in seat order, and how many frames that lets it run.
func (e *Engine) owed(l *link) (spans []span, shown tandem.Frame) {
	spans, shown = e.outbox.spans[:0], noLimit
	add := func(p tandem.Player, first, end tandem.Frame) {
		s := &e.seats[p]
		if s.closed {
			end = min(end, s.end+1)
		}
		if end = min(end, s.log.Next(), first+wire.MaxRun); first < end && first > s.log.First() {
			spans = append(spans, span{p, first, end})
		}
	}
	switch {
	case l.member != nil && e.relaying():
		for p := range tandem.Player(len(e.seats)) {
			if e.seats[p].holder == l.member {
				add(p, l.complete, l.member.from)
			} else {
				add(p, l.complete, noLimit)
			}
		}
	case l.follower.role != tandem.Playing || l.complete < l.fedUntil:
		shown = min(e.horizonFor(l), l.complete+wire.MaxRun)
		for p := 0; p < len(e.seats) && l.placed(); p++ {
			add(tandem.Player(p), l.complete, shown)
		}
	case e.self == nil:
	case l.wanting:
		wants := l.view.Wants
		for p := range tandem.Player(len(e.seats)) {
			if len(wants) > 0 && wants[0].Seat == p {
				add(p, wants[0].Held, noLimit)
				wants = wants[1:]
			} else if e.seats[p].holder == e.self {
				add(p, l.ack, noLimit)
			}
		}
		l.wanting = false
	default:
		for _, p := range e.self.seats {
			if e.seats[p].holder == e.self {
				add(p, l.ack, noLimit)
			}
		}
	}
	e.outbox.spans = spans
	return spans, shown
}

// send puts a packet on its way to l, by a detour as well if that is needed.
func (e *Engine) send(l *link, packet []byte) {
	e.sendTo(l.peer, packet)
	if len(e.members) > 2 && e.detouring(l) {
		e.sendAround(l, packet)
	}
}

func (e *Engine) sendTo(peer tandem.PeerID, packet []byte) {
	e.stats.PacketsSent++
	e.stats.BytesSent += int64(len(packet))
	_ = e.cfg.Transport.Send(peer, packet) // an error counts as loss
}

// sendSealed seals a packet that was built in the outbox, and sends it.
func (e *Engine) sendSealed(l *link, packet []byte) { e.send(l, l.sendKey.Seal(packet)) }
