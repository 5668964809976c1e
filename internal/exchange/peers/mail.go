package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Mail sends and receives the messages that must arrive, in the streams of a table's
// links. No peer can make it queue without bound by asking, and a follower can send
// it only small ones.
type Mail struct {
	table      *Table
	streaming  bool
	advancedAt time.Duration
}

// NewMail returns the mail of a table.
func NewMail(table *Table) *Mail { return &Mail{table: table} }

// post queues a message, keeps its body, and returns its ticket. otherEnd is NoPeer
// unless the message passes a relay.
func (m *Mail) post(p *Peer, otherEnd tandem.PeerID, message wire.Message) uint64 {
	message.OtherEnd, m.streaming = otherEnd, true
	if message.Topic == wire.TopicState || message.Topic == wire.TopicSnapshot {
		return p.PostBulk(message.AppendHead(nil), message.Body)
	}
	return p.Post(message.AppendHead(nil), message.Body)
}

// Tell sends a message to a member, through the relay if there is one.
func (m *Mail) Tell(to *agree.Member, message wire.Message) {
	if p := m.table.Of(to); p != nil {
		m.post(p, tandem.NoPeer, message)
	} else if m.table.upstream != nil && !to.Lost() {
		m.post(m.table.upstream, to.Peer(), message)
	}
}

// UpstreamID is NoPeer if there is none.
func (m *Mail) UpstreamID() tandem.PeerID { return m.table.UpstreamID() }

// TellUpstream sends a message that is for the relay or the host itself.
func (m *Mail) TellUpstream(message wire.Message) { m.post(m.table.upstream, tandem.NoPeer, message) }

// Return is the way back to a message's sender.
type Return struct {
	mail     *Mail
	via      *Peer
	otherEnd tandem.PeerID
}

// Return leads over a link, and on to otherEnd if a relay is at either end of it.
func (m *Mail) Return(via *Peer, otherEnd tandem.PeerID) Return { return Return{m, via, otherEnd} }

// Reachable reports whether the link is still open.
func (r Return) Reachable() bool { return r.via.greeted }

// Reply sends a message that a peer can ask for, and so drops it if that peer has
// not taken what it asked for already.
func (r Return) Reply(message wire.Message) {
	room := wire.MaxMessage
	if r.via.kind == Follower {
		room = tandem.MaxWaitingBytes
	}
	if r.via.greeted && r.via.Queued() < room {
		r.mail.post(r.via, r.otherEnd, message)
	}
}

// Streaming reports whether some link's stream may have work.
func (m *Mail) Streaming() bool { return m.streaming }

// Pump sends the chunks and the acks that are due.
func (m *Mail) Pump() {
	now, buffer := m.table.now(), m.table.cfg.Endpoint.Buffer()
	m.streaming = false
	for _, p := range m.table.all {
		if p.AckDue(now) {
			ack, _ := p.Ack()
			m.table.Send(p, p.SendKey().Seal(ack.Append(buffer)))
		}
		if p.Queued() > 0 && p.greeted {
			p.Pump(now, buffer, func(packet []byte) { m.table.Send(p, packet) })
		}
		m.streaming = m.streaming || p.Queued() > 0 || p.OwesAck()
	}
}

// OnChunk takes a chunk, calls handle with each message that it completes, and
// reports whether all were valid.
func (m *Mail) OnChunk(p *Peer, body []byte, how Arrival, handle func(*Peer, *wire.Message) bool) bool {
	if !p.TakeChunk(body, how.At) {
		return false
	}
	m.table.Heard(p, how)
	m.streaming = true
	limit, valid := wire.MaxMessage, true
	if p.kind == Follower {
		limit = wire.MaxSmallMessage
	}
	for {
		raw, err := p.NextMessage(limit)
		if raw == nil {
			m.noteAdvance(p)
			return valid && err == nil
		}
		message, err := wire.ParseMessage(raw)
		valid = err == nil && handle(p, &message) && valid
	}
}

// OnChunkAck reports whether the ack was valid.
func (m *Mail) OnChunkAck(p *Peer, body []byte, how Arrival) bool {
	ack, err := wire.ParseChunkAck(body)
	if err != nil || !p.TakeAck(ack, how.At) {
		return false
	}
	m.table.Heard(p, how)
	m.noteAdvance(p)
	for len(p.receipts) > 0 && p.Delivered(p.receipts[0].ticket) {
		p.batches[p.receipts[0].seat].held, p.receipts = p.receipts[0].id, p.receipts[1:]
	}
	return true
}

func (m *Mail) noteAdvance(p *Peer) {
	if p.kind != Follower {
		m.advancedAt = max(m.advancedAt, p.AdvancedAt())
	}
}

// AdvancedAt is when a transfer last moved on between this peer and a member or its upstream.
func (m *Mail) AdvancedAt() time.Duration { return m.advancedAt }

type batchProgress struct{ sent, held wire.BatchID }

type receipt struct {
	ticket uint64
	seat   tandem.Player
	id     wire.BatchID
}

// PushBatch sends one of a seat's batches, unless it or a later one has been sent.
func (m *Mail) PushBatch(p *Peer, seat tandem.Player, batch seatlog.Batch) {
	if p.batches == nil {
		p.batches = make([]batchProgress, m.table.cfg.Logs.Seats())
	}
	if batch.ID > p.batches[seat].sent {
		p.batches[seat].sent = batch.ID
		ticket := m.post(p, tandem.NoPeer, wire.Message{Topic: wire.TopicBatch, Seat: seat, Number: uint64(batch.ID), Body: batch.List})
		p.receipts = append(p.receipts, receipt{ticket, seat, batch.ID})
	}
}

// Batches returns the newest of a seat's batches that was sent to p, and that p holds.
func (p *Peer) Batches(seat tandem.Player) (sent, held wire.BatchID) {
	if p.batches == nil {
		return 0, 0
	}
	return p.batches[seat].sent, p.batches[seat].held
}

// ReleaseSnapshot sends p's snapshot once its delay has passed, or at once if it is
// of no later frame than the match's first.
func (m *Mail) ReleaseSnapshot(p *Peer, first tandem.Frame) {
	if f := &p.follower; f.withheld != nil && f.frame <= max(m.table.Horizon(p), first) {
		f.ticket = m.post(p, tandem.NoPeer, wire.Message{Topic: wire.TopicSnapshot, Body: f.withheld})
		f.withheld = nil
	}
}
