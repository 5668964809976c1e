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

// Lane keeps its messages in order. The chunks of the two take turns, so that a whole
// game state does not hold up a command.
type Lane uint8

const (
	Prompt Lane = iota
	Bulk
	lanes
)

func laneOf(c *wire.Chunk) Lane {
	if c.Bulk {
		return Bulk
	}
	return Prompt
}

// Sender is the sending half of a stream. The zero value is ready.
type Sender struct {
	queues                       [lanes][]message // not yet cut into chunks
	posted, sentWhole, delivered [lanes]uint64
	turn                         Lane

	flight      []chunk // from acked on
	acked       uint64
	arrived     uint64 // those, and the chunks that are acknowledged behind a gap
	queuedBytes int

	overtakenBefore time.Duration // when the latest chunk that is known to have arrived was sent
	answered        bool          // a chunk has been acknowledged since the last Pump
	answeredAt      time.Duration
	sent, resent    int // chunks, since the loss was last asked for
}

type message struct{ head, body []byte }

type chunk struct {
	wire.Chunk
	sentAt time.Duration
	acked  bool
	resent bool
}

// Post queues the message head+body, and keeps both. It returns a ticket for Delivered.
func (s *Sender) Post(lane Lane, head, body []byte) uint64 {
	s.queues[lane] = append(s.queues[lane], message{head, body})
	s.queuedBytes += len(head) + len(body)
	s.posted[lane]++
	return s.posted[lane]<<1 | uint64(lane)
}

// Delivered reports whether the peer has the message with this ticket.
func (s *Sender) Delivered(ticket uint64) bool { return ticket>>1 <= s.delivered[ticket&1] }

// Sent reports whether all of the message with this ticket has gone out once.
func (s *Sender) Sent(ticket uint64) bool { return ticket>>1 <= s.sentWhole[ticket&1] }

func (s *Sender) hasUncut() bool { return len(s.queues[Prompt])+len(s.queues[Bulk]) > 0 }

// Queued is the number of bytes that the peer has not acknowledged.
func (s *Sender) Queued() int { return s.queuedBytes }

// Arrived is the number of chunks that it has, in any order.
func (s *Sender) Arrived() uint64 { return s.arrived }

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
	if s.hasUncut() { // a needless resend would cost more than the wait
		patience += AckWithin
	}
	lost := func(c *chunk) bool {
		return !c.acked && (now-c.sentAt >= patience || c.sentAt+2*path.Jitter+5*time.Millisecond < s.overtakenBefore)
	}
	if len(s.flight) == 0 || s.answered {
		s.answered, s.answeredAt = false, now
	}
	if now-s.answeredAt > 3*patience {
		s.probe(now, patience, send)
		return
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
		case fresh && !s.hasUncut(), !path.Capacity.AllowsChunk(now):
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
		path.Capacity.SpendOnChunk(cost)
		room -= cost
		send(s.flight[i].Chunk)
	}
}

// probe sends one chunk now and then to a peer that has stopped answering.
func (s *Sender) probe(now, every time.Duration, send func(wire.Chunk)) {
	if first := &s.flight[0]; now-first.sentAt >= every {
		first.sentAt, first.resent = now, true
		send(first.Chunk)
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
	if other := s.turn ^ 1; len(s.queues[other]) > 0 {
		s.turn = other
	}
	queue := &s.queues[s.turn]
	m := &(*queue)[0]
	size = min(len(m.body), size-len(m.head))
	data := m.body[:size]
	if m.head != nil {
		data = append(m.head[:len(m.head):len(m.head)], data...)
	}
	m.head, m.body = nil, m.body[size:]
	last := len(m.body) == 0
	if last {
		*m, *queue = message{}, (*queue)[1:]
		s.sentWhole[s.turn]++
	}
	return wire.Chunk{Number: s.acked + uint64(len(s.flight)), Last: last, Bulk: s.turn == Bulk, Data: data}
}

// Acknowledge takes the peer's ack.
func (s *Sender) Acknowledge(ack wire.ChunkAck) error {
	sent := s.acked + uint64(len(s.flight))
	if ack.Next > sent || ack.Later>>(sent-ack.Next) != 0 {
		return ErrRefused
	}
	for i := range s.flight {
		if c := &s.flight[i]; c.Number < ack.Next || ack.Later>>(c.Number-ack.Next)&1 != 0 {
			if !c.acked {
				s.answered, s.arrived = true, s.arrived+1
			}
			if c.acked = true; !c.resent { // else it is not known which copy arrived
				s.overtakenBefore = max(s.overtakenBefore, c.sentAt)
			}
		}
	}
	for ; s.acked < ack.Next; s.acked++ {
		s.queuedBytes -= len(s.flight[0].Data)
		if s.flight[0].Last {
			s.delivered[laneOf(&s.flight[0].Chunk)]++
		}
		s.flight[0], s.flight = chunk{}, s.flight[1:]
	}
	return nil
}
