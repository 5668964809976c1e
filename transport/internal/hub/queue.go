package hub

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
)

// queueLength is the most packets that wait for one peer, or from one.
const queueLength = 256

// queue is a ring that drops its oldest packet when full. Its buffers are reused.
type queue struct {
	slots       [queueLength]stamped
	first, size int
}

type stamped struct {
	data []byte
	at   time.Time
}

func (q *queue) push(packet []byte, at time.Time) {
	slot := &q.slots[(q.first+q.size)%queueLength]
	slot.data, slot.at = append(slot.data[:0], packet...), at
	if q.size == queueLength {
		q.first = (q.first + 1) % queueLength
	} else {
		q.size++
	}
}

// pop appends the oldest packet to dst. The queue must not be empty.
func (q *queue) pop(dst []byte) ([]byte, time.Time) {
	slot := &q.slots[q.first]
	q.first = (q.first + 1) % queueLength
	if q.size--; q.size == 0 {
		q.first = 0 // a queue that keeps up touches only its first few buffers
	}
	return append(dst, slot.data...), slot.at
}

// inbox has a queue for each sender and serves them in turn, so that one who floods
// pushes out only their own packets.
type inbox struct {
	maxSenders int
	queues     map[tandem.PeerID]*queue // none is empty
	turns      []tandem.PeerID
	spare      []*queue
	lent       []byte
}

func (in *inbox) push(from tandem.PeerID, packet []byte, at time.Time) {
	q := in.queues[from]
	if q == nil {
		if len(in.queues) == in.maxSenders {
			return
		}
		if last := len(in.spare) - 1; last >= 0 {
			q, in.spare = in.spare[last], in.spare[:last]
		} else {
			q = new(queue)
		}
		in.queues[from], in.turns = q, append(in.turns, from)
	}
	q.push(packet, at)
}

func (in *inbox) pop() (tandem.Packet, bool) {
	if len(in.turns) == 0 {
		return tandem.Packet{}, false
	}
	packet := tandem.Packet{From: in.turns[0]}
	in.turns = slices.Delete(in.turns, 0, 1)
	q := in.queues[packet.From]
	in.lent, packet.At = q.pop(in.lent[:0])
	packet.Data = in.lent
	if q.size > 0 {
		in.turns = append(in.turns, packet.From)
	} else {
		delete(in.queues, packet.From)
		in.spare = append(in.spare, q)
	}
	return packet, true
}
