package exchange

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/stream"
	"github.com/tandem/tandem/internal/wire"
)

// address says where a message came from, and so where its answer goes.
type address struct {
	link *link
	far  tandem.PeerID
}

// post queues a message on a link, keeps its body, and returns its ticket.
func (e *Engine) post(l *link, m wire.Message) uint64 {
	e.outbox.streams = true
	return l.out.Post(m.AppendHead(nil), m.Body)
}

// reply posts a message that a peer can ask for, and so drops it if that peer does
// not take what it has asked for already.
func (e *Engine) reply(to address, m wire.Message) {
	room := wire.MaxMessage
	if to.link.follower.role != tandem.Playing {
		room = tandem.MaxWaitingBytes
	}
	if m.Far = to.far; to.link.greeted && to.link.out.Queued() < room {
		e.post(to.link, m)
	}
}

// tell sends a message to a member, through the relay if there is one.
func (e *Engine) tell(to *member, m wire.Message) {
	if to.link != nil {
		m.Far = tandem.NoPeer
		e.post(to.link, m)
	} else if e.upstream != nil && !to.lost {
		m.Far = to.peer
		e.post(e.upstream, m)
	}
}

func (e *Engine) pumpStreams() {
	busy := 0
	for _, l := range e.links {
		if l.out.Queued() > 0 {
			busy++
		}
	}
	e.outbox.streams = busy > 0
	if e.relaying() {
		busy = 1 // a server's uplink is not the bottleneck
	}
	for _, l := range e.links {
		if ack, owed := l.in.Ack(); owed {
			e.sendSealed(l, ack.Append(e.outbox.packet[:0]))
		}
		if l.out.Queued() > 0 && l.greeted && !l.interrupted {
			m := &l.meter
			l.out.Pump(e.now, stream.Link{RoundTrip: m.RoundTrip, Jitter: m.Jitter, Floor: m.Floor(), Sharers: busy}, func(c wire.Chunk) {
				e.sendSealed(l, c.Append(e.outbox.packet[:0]))
			})
		}
	}
}

func (e *Engine) onChunkAck(l *link, body []byte) bool {
	ack, err := wire.ParseChunkAck(body)
	queued := l.out.Queued()
	if err != nil || l.out.Acknowledge(ack) != nil {
		return false
	}
	if l.out.Queued() < queued && l.follower.role == tandem.Playing {
		e.outbox.deliveredAt = e.now
	}
	l.collectReceipts()
	return true
}

func (e *Engine) onChunk(l *link, body []byte) bool {
	chunk, err := wire.ParseChunk(body)
	if err != nil || l.in.Accept(chunk) != nil {
		return false
	}
	e.outbox.streams = true
	limit, valid := wire.MaxMessage, true
	if l.follower.role != tandem.Playing {
		limit = wire.MaxSmallMessage
	}
	for {
		raw, err := l.in.Next(limit)
		if raw == nil {
			return valid && err == nil
		}
		m, err := wire.ParseMessage(raw)
		valid = err == nil && e.onMessage(l, &m) && valid
	}
}

func (e *Engine) onMessage(l *link, m *wire.Message) bool {
	switch {
	case m.Topic == wire.TopicBatch:
		return e.onBatch(l, m)
	case m.Topic == wire.TopicReady:
		l.follower.ready = l.follower.role == tandem.Joining
		return true
	case e.relaying():
		return e.route(l, m)
	}
	from, sender := address{l, m.Far}, l.member
	fromRelay := l == e.upstream && l.peer == e.terms.Relay
	if fromRelay {
		sender = e.memberAt(m.Far)
	} else if m.Far != tandem.NoPeer {
		return false
	}
	switch m.Topic {
	case wire.TopicAskMarks:
		return e.onQuestion(from, sender, m)
	case wire.TopicMarks:
		return (sender != nil || l == e.upstream) && e.onAnswer(sender, m)
	case wire.TopicAskState:
		return sender != nil && e.onAskState(from, sender, m)
	case wire.TopicState:
		return sender != nil && e.onState(sender, m)
	case wire.TopicAskSnapshot:
		if sender == nil && !fromRelay || e.self == nil {
			return false
		}
		e.reply(from, wire.Message{Topic: wire.TopicSnapshot, Body: e.sharedSnapshot().body})
		return true
	case wire.TopicSnapshot:
		if l == e.upstream && e.search.awaitsSnapshot {
			return e.onFirstSnapshot(m.Body)
		}
		return sender != nil && e.onRepairSnapshot(sender, m.Body)
	case wire.TopicRepaired:
		return sender != nil && e.onRepaired(sender, m)
	}
	return fromRelay && m.Far == tandem.NoPeer && e.onRelayMessage(m)
}
