// Package stream delivers messages whole, once and in order over a link that
// loses packets, slowly enough to leave the link's inputs undisturbed.
package stream

import (
	"errors"
	"time"

	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire"
)

// window is how many chunks may be on their way: the bits of a [wire.ChunkAck].
const window = 64

// ErrRefused means that a chunk or an ack is one that no honest peer sends.
var ErrRefused = errors.New("stream: out of bounds")

// Sender is the sending half of a stream. The zero value is ready.
type Sender struct {
	queue       []message // not yet cut into chunks
	flight      []chunk   // from acked on
	acked       uint64
	queuedBytes int
	posted      uint64
	delivered   uint64

	overtakenBefore time.Duration // when the latest chunk that is known to have arrived was sent
	sent, resent    int           // chunks, since the loss was last asked for
}

type message struct{ head, body []byte }

type chunk struct {
	wire.Chunk
	sentAt time.Duration
	acked  bool
	resent bool
}

// Post queues the message head+body, and keeps both. It returns a ticket for Delivered.
func (s *Sender) Post(head, body []byte) uint64 {
	s.queue = append(s.queue, message{head, body})
	s.queuedBytes += len(head) + len(body)
	s.posted++
	return s.posted
}

// Delivered reports whether the peer has the message with this ticket.
func (s *Sender) Delivered(ticket uint64) bool { return ticket <= s.delivered }

// Queued is the number of bytes that the peer has not acknowledged.
func (s *Sender) Queued() int { return s.queuedBytes }

// Path is what a Sender needs to know of its link.
type Path struct {
	RoundTrip, Jitter time.Duration
	Floor             time.Duration // the round trip without queues
	Capacity          *capacity.Estimate
}

const (
	// AckWithin is the longest that a receiver holds an ack back.
	AckWithin = 100 * time.Millisecond
	// minChunk keeps the overhead in bounds where a whole chunk would hold up inputs.
	minChunk = 160
)

// Pump calls send with the chunks that are due, lost ones first.
func (s *Sender) Pump(now time.Duration, path Path, send func(wire.Chunk)) {
	// Acks wait for the peer's next Update, which the round trip does not include.
	patience := path.RoundTrip + 4*path.Jitter + 60*time.Millisecond
	if len(s.queue) > 0 { // a needless resend would cost more than the wait
		patience += AckWithin
	}
	lost := func(c *chunk) bool {
		return !c.acked && (now-c.sentAt >= patience || c.sentAt+2*path.Jitter+5*time.Millisecond < s.overtakenBefore)
	}
	room := max(path.Capacity.Window(path.Floor+2*path.Jitter), 2*minChunk)
	for i := range s.flight {
		if c := &s.flight[i]; !c.acked && !lost(c) {
			room -= len(c.Data) + capacity.Overhead
		}
	}
	for i := range window {
		switch fresh := i == len(s.flight); {
		case !fresh && !lost(&s.flight[i]):
			continue
		case fresh && len(s.queue) == 0, !path.Capacity.Allows(now, 1):
			return
		case room <= 0:
			path.Capacity.Want(now)
			return
		case fresh:
			s.flight = append(s.flight, chunk{Chunk: s.cut(min(max(path.Capacity.Burst(), minChunk), wire.MaxChunk))})
		default:
			s.flight[i].resent = true
			s.resent++
		}
		s.sent++
		s.flight[i].sentAt = now
		cost := len(s.flight[i].Data) + capacity.Overhead
		path.Capacity.Spend(cost)
		room -= cost
		send(s.flight[i].Chunk)
	}
}

// TakeLoss returns the share of chunks that were resends, once enough have gone to tell.
func (s *Sender) TakeLoss() (loss float64, known bool) {
	const enough = 24
	if s.sent < enough {
		return 0, false
	}
	loss, s.sent, s.resent = float64(s.resent)/float64(s.sent), 0, 0
	return loss, true
}

func (s *Sender) cut(size int) wire.Chunk {
	m := &s.queue[0]
	size = min(len(m.body), size-len(m.head))
	data := m.body[:size]
	if m.head != nil {
		data = append(m.head[:len(m.head):len(m.head)], data...)
	}
	m.head, m.body = nil, m.body[size:]
	last := len(m.body) == 0
	if last {
		*m, s.queue = message{}, s.queue[1:]
	}
	return wire.Chunk{Number: s.acked + uint64(len(s.flight)), Last: last, Data: data}
}

// Acknowledge takes the peer's ack.
func (s *Sender) Acknowledge(ack wire.ChunkAck) error {
	sent := s.acked + uint64(len(s.flight))
	if ack.Next > sent || ack.Later>>(sent-ack.Next) != 0 {
		return ErrRefused
	}
	for i := range s.flight {
		if c := &s.flight[i]; c.Number < ack.Next || ack.Later>>(c.Number-ack.Next)&1 != 0 {
			if c.acked = true; !c.resent { // else it is not known which copy arrived
				s.overtakenBefore = max(s.overtakenBefore, c.sentAt)
			}
		}
	}
	for ; s.acked < ack.Next; s.acked++ {
		s.queuedBytes -= len(s.flight[0].Data)
		if s.flight[0].Last {
			s.delivered++
		}
		s.flight[0], s.flight = chunk{}, s.flight[1:]
	}
	return nil
}

// Receiver is the receiving half of a stream. The zero value is ready.
type Receiver struct {
	ack     wire.ChunkAck
	owesAck bool
	early   *[window]wire.Chunk // by number
	message []byte
}

// Accept takes a chunk, and copies its data. Call Next afterwards.
func (r *Receiver) Accept(c wire.Chunk) error {
	if c.Number >= r.ack.Next+window {
		return ErrRefused
	}
	r.owesAck = true
	if c.Number < r.ack.Next {
		return nil
	}
	if r.early == nil {
		r.early = new([window]wire.Chunk)
	}
	slot := &r.early[c.Number%window]
	slot.Last, slot.Data = c.Last, append(slot.Data[:0], c.Data...)
	r.ack.Later |= 1 << (c.Number - r.ack.Next)
	return nil
}

// Next returns the next whole message, which is the caller's to keep, or nil. A
// message of more than limit bytes blocks the stream for good.
func (r *Receiver) Next(limit int) ([]byte, error) {
	for r.ack.Later&1 != 0 {
		c := &r.early[r.ack.Next%window]
		if len(r.message)+len(c.Data) > limit {
			return nil, ErrRefused
		}
		r.message = append(r.message, c.Data...)
		r.ack.Next, r.ack.Later = r.ack.Next+1, r.ack.Later>>1
		if c.Last {
			message := r.message
			r.message = nil
			return message, nil
		}
	}
	return nil, nil
}

// OwesAck reports whether a chunk has arrived since the last Ack.
func (r *Receiver) OwesAck() bool { return r.owesAck }

// Taken is the number of chunks that have arrived without a gap.
func (r *Receiver) Taken() uint64 { return r.ack.Next }

// Ack returns the ack to send, if a chunk has arrived since the last call.
func (r *Receiver) Ack() (wire.ChunkAck, bool) {
	owed := r.owesAck
	r.owesAck = false
	return r.ack, owed
}
