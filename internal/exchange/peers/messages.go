package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// post queues a message, keeps its body, and returns its ticket. otherEnd is NoPeer
// unless the message passes a relay.
func (t *Table) post(p *Peer, otherEnd tandem.PeerID, m wire.Message) uint64 {
	m.OtherEnd, t.streaming = otherEnd, true
	return p.Post(m.AppendHead(nil), m.Body)
}

// Tell sends a message to a member, through the relay if there is one.
func (t *Table) Tell(to *agree.Member, m wire.Message) {
	if p := t.Of(to); p != nil {
		t.post(p, tandem.NoPeer, m)
	} else if t.upstream != nil && !to.Lost() {
		t.post(t.upstream, to.Peer(), m)
	}
}

// TellUpstream sends a message that is for the relay or the host itself.
func (t *Table) TellUpstream(m wire.Message) { t.post(t.upstream, tandem.NoPeer, m) }

// UpstreamID is NoPeer if there is none.
func (t *Table) UpstreamID() tandem.PeerID {
	if t.upstream == nil {
		return tandem.NoPeer
	}
	return t.upstream.ID()
}

// Return is the way back to a message's sender.
type Return struct {
	table    *Table
	via      *Peer
	otherEnd tandem.PeerID
}

// Return leads over a link, and on to otherEnd if a relay is at either end of it.
func (t *Table) Return(via *Peer, otherEnd tandem.PeerID) Return { return Return{t, via, otherEnd} }

// Reachable reports whether the link is still open.
func (r Return) Reachable() bool { return r.via.greeted }

// Reply sends a message that a peer can ask for, and so drops it if that peer has
// not taken what it asked for already.
func (r Return) Reply(m wire.Message) {
	room := wire.MaxMessage
	if r.via.kind == Follower {
		room = tandem.MaxWaitingBytes
	}
	if r.via.greeted && r.via.Queued() < room {
		r.table.post(r.via, r.otherEnd, m)
	}
}

// Streaming reports whether some link's stream may have work.
func (t *Table) Streaming() bool { return t.streaming }

// Pump sends the chunks and the acks that are due.
func (t *Table) Pump() {
	busy := 0
	for _, p := range t.all {
		if p.Queued() > 0 {
			busy++
		}
	}
	t.streaming = busy > 0
	if t.cfg.Life.Role() == lifecycle.Relay {
		busy = 1 // a server's uplink is not the bottleneck
	}
	buffer := t.cfg.Endpoint.Buffer()
	for _, p := range t.all {
		if ack, owed := p.Ack(); owed {
			t.Send(p, p.SendKey().Seal(ack.Append(buffer)))
		}
		if p.Queued() > 0 && p.greeted && !p.Interrupted() {
			p.Pump(t.now(), busy, buffer, func(packet []byte) { t.Send(p, packet) })
		}
	}
}

// OnChunk takes a chunk, calls handle with each message that it completes, and
// reports whether all were valid.
func (t *Table) OnChunk(p *Peer, body []byte, handle func(*Peer, *wire.Message) bool) bool {
	if !p.TakeChunk(body) {
		return false
	}
	t.streaming = true
	limit, valid := wire.MaxMessage, true
	if p.kind == Follower {
		limit = wire.MaxSmallMessage
	}
	for {
		raw, err := p.NextMessage(limit)
		if raw == nil {
			return valid && err == nil
		}
		m, err := wire.ParseMessage(raw)
		valid = err == nil && handle(p, &m) && valid
	}
}

// OnChunkAck reports whether the ack was valid.
func (t *Table) OnChunkAck(p *Peer, body []byte) bool {
	ack, err := wire.ParseChunkAck(body)
	queued := p.Queued()
	if err != nil || !p.TakeAck(ack) {
		return false
	}
	if p.Queued() < queued && p.kind != Follower {
		t.NoteDelivery()
	}
	for len(p.receipts) > 0 && p.Delivered(p.receipts[0].ticket) {
		p.batches[p.receipts[0].seat].held, p.receipts = p.receipts[0].id, p.receipts[1:]
	}
	return true
}

// NoteDelivery says that a member or the relay has just taken some of our messages.
func (t *Table) NoteDelivery() { t.deliveredAt = t.now() }

// DeliveredAt is when that last happened.
func (t *Table) DeliveredAt() time.Duration { return t.deliveredAt }

type batchProgress struct{ sent, held wire.BatchID }

type receipt struct {
	ticket uint64
	seat   tandem.Player
	id     wire.BatchID
}

// PushBatch sends one of a seat's batches, unless it or a later one has been sent.
func (t *Table) PushBatch(p *Peer, seat tandem.Player, batch seatlog.Batch) {
	if p.batches == nil {
		p.batches = make([]batchProgress, t.cfg.Logs.Seats())
	}
	if batch.ID > p.batches[seat].sent {
		p.batches[seat].sent = batch.ID
		ticket := t.post(p, tandem.NoPeer, wire.Message{Topic: wire.TopicBatch, Seat: seat, Number: uint64(batch.ID), Body: batch.List})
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
