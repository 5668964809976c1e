// Package link is the bookkeeping that every protocol here does for the machines
// that it talks to. The peer-to-peer engine and package authority both build on it.
package link

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/link/meter"
	"github.com/tandem/tandem/internal/link/stream"
	"github.com/tandem/tandem/internal/wire"
)

// unknownTrip stands in for a round trip that has yet to be timed.
const unknownTrip = 500 * time.Millisecond

// Link is the conversation with one [Address]: how long it has been silent, how
// good the path is, and a stream of messages each way. The time at which it was
// last heard only rises, and each message arrives whole, once and in
// the order of its lane.
type Link struct {
	Address
	meter       meter.Meter
	out         stream.Sender
	in          stream.Receiver
	capacity    capacity.Estimate
	seq         uint8
	ackedAt     time.Duration // when our last ack went out
	advancedAt  time.Duration
	heardAt     time.Duration
	interrupted bool
}

// Heard notes a sign of life.
func (l *Link) Heard(at time.Duration) { l.heardAt = max(l.heardAt, at) }

// Excuse leaves a time in which this end did not listen out of the silence.
func (l *Link) Excuse(deaf time.Duration) { l.heardAt += deaf }

// Silence is the time since the last sign of life.
func (l *Link) Silence(now time.Duration) time.Duration { return now - l.heardAt }

// Interrupted reports whether the game has been told that the peer is silent.
func (l *Link) Interrupted() bool { return l.interrupted }

// SetInterrupted reports whether that is news.
func (l *Link) SetInterrupted(interrupted bool) (changed bool) {
	changed, l.interrupted = l.interrupted != interrupted, interrupted
	return changed
}

// NextSeq numbers an outgoing packet.
func (l *Link) NextSeq() uint8 {
	l.seq++
	return l.seq
}

// CountSeq notes an incoming packet's number, for the loss.
func (l *Link) CountSeq(seq uint8) { l.meter.Count(seq) }

// Stamp fills in the wall-clock fields of an outgoing timing.
func (l *Link) Stamp(t *wire.Timing, now time.Duration) { l.meter.Stamp(t, now) }

// Observe takes a timing that arrived at the given time, and returns when it was
// sent, if that can be told. knownQueue is a wait that other links show on the same
// uplink: one that opened behind a standing queue takes it for the length of the way.
func (l *Link) Observe(t *wire.Timing, at, knownQueue time.Duration) (time.Duration, bool) {
	sentAt, known := l.meter.Observe(t, at)
	signs := capacity.Signs{RoundTrip: l.meter.Patience(), Queue: max(l.meter.Queue(), knownQueue), Waited: l.meter.Waited()}
	if loss, measured := l.out.TakeLoss(); measured {
		// The other way's loss shows what is usual. Beside a queue, little more than that is overflow.
		margin := 0.25
		if signs.Queue > 0 {
			margin = 0.05
		}
		signs.Overflow = loss > 2*l.meter.Loss()+margin
	}
	l.capacity.Observe(at, signs)
	return sentAt, known
}

// Queue is how long our packets wait on their way.
func (l *Link) Queue() time.Duration { return l.meter.Queue() }

// Capacity is the estimate from which all but fresh input draws.
func (l *Link) Capacity() *capacity.Estimate { return &l.capacity }

// Patience is how long an answer may take, with the queues as they are.
func (l *Link) Patience() time.Duration { return l.meter.Patience() }

// Loss is the share of the peer's recent packets that did not arrive.
func (l *Link) Loss() float64 { return l.meter.Loss() }

// Measured reports whether a round trip has been timed.
func (l *Link) Measured() bool { return l.meter.Measured() }

// RoundTrip is smoothed.
func (l *Link) RoundTrip() time.Duration { return l.meter.RoundTrip }

// Jitter is the round trip's mean deviation.
func (l *Link) Jitter() time.Duration { return l.meter.Jitter }

// Present is RoundTrip and Jitter, without a queue that has just gone.
func (l *Link) Present() (roundTrip, jitter time.Duration) { return l.meter.Present() }

// Stats are the link's figures.
func (l *Link) Stats() tandem.PeerStats {
	return tandem.PeerStats{Peer: l.id, RoundTrip: l.meter.RoundTrip, Jitter: l.meter.Jitter, Loss: l.meter.Loss(), QueuedBytes: l.out.Queued()}
}

// Post queues the message head+body, keeps both, and returns a ticket for Delivered.
func (l *Link) Post(head, body []byte) uint64 { return l.out.Post(stream.Prompt, head, body) }

// PostBulk is Post for a message that others may overtake.
func (l *Link) PostBulk(head, body []byte) uint64 { return l.out.Post(stream.Bulk, head, body) }

// Delivered reports whether the peer has the message with this ticket.
func (l *Link) Delivered(ticket uint64) bool { return l.out.Delivered(ticket) }

// Sent reports whether all of it has gone out once.
func (l *Link) Sent(ticket uint64) bool { return l.out.Sent(ticket) }

// Queued is the number of posted bytes that the peer has not acknowledged.
func (l *Link) Queued() int { return l.out.Queued() }

// Arrived is the number of chunks that the peer has, in any order.
func (l *Link) Arrived() uint64 { return l.out.Arrived() }

// Pump calls send with a sealed packet, built in buffer, for each chunk that is due.
func (l *Link) Pump(now time.Duration, buffer []byte, send func(packet []byte)) {
	path := stream.Path{RoundTrip: l.meter.Patience(), Jitter: l.meter.Jitter, Floor: l.meter.Floor(), Capacity: &l.capacity}
	if !l.Measured() {
		path.RoundTrip = unknownTrip
	}
	l.out.Pump(now, path, func(c wire.Chunk) { send(l.SendKey().Seal(c.Append(buffer[:0]))) })
}

// TakeAck reports whether an honest peer could have sent the ack.
func (l *Link) TakeAck(ack wire.ChunkAck, now time.Duration) bool {
	queued := l.out.Queued()
	err := l.out.Acknowledge(ack)
	if left := l.out.Queued(); left < queued && left > 0 {
		l.advancedAt = now
	}
	return err == nil
}

// TakeChunk takes the body of a chunk packet, and reports whether it was valid.
func (l *Link) TakeChunk(body []byte, now time.Duration) bool {
	chunk, err := wire.ParseChunk(body)
	if err == nil && chunk.Number == l.in.Taken() && !chunk.Last {
		l.advancedAt = now
	}
	return err == nil && l.in.Accept(chunk) == nil
}

// NoteAdvance is for a transfer that this link waits for, but does not carry.
func (l *Link) NoteAdvance(now time.Duration) { l.advancedAt = now }

// AdvancedAt is when a transfer last moved on, in either direction, with more to come.
// Short messages do not count.
func (l *Link) AdvancedAt() time.Duration { return l.advancedAt }

// OwesAck reports whether a chunk has come since the last Ack.
func (l *Link) OwesAck() bool { return l.in.OwesAck() }

// AckDue reports whether an ack should go out in a packet of its own now. On a tight
// link those come seldom.
func (l *Link) AckDue(now time.Duration) bool {
	if !l.in.OwesAck() {
		return false
	}
	if l.capacity.Tight(now) && now-l.ackedAt < stream.AckWithin {
		return false
	}
	l.ackedAt = now
	return true
}

// Ack returns the ack to send, and whether a chunk has come since the last call.
func (l *Link) Ack() (wire.ChunkAck, bool) { return l.in.Ack() }

// NextMessage returns the next whole message, which is the caller's to keep, or nil.
// One of more than limit bytes blocks the stream for good.
func (l *Link) NextMessage(limit int) ([]byte, error) { return l.in.Next(limit) }
