package inbox

import (
	"time"

	"github.com/tandem/tandem"
)

// Queue is a ring of packets, oldest first. When full it drops the oldest, since a
// newer packet repeats what matters of it. It is not safe for concurrent use.
type Queue struct {
	slots       []tandem.Packet
	first, size int
}

// NewQueue returns an empty queue for up to maxPackets, which must be positive.
func NewQueue(maxPackets int) Queue { return Queue{slots: make([]tandem.Packet, maxPackets)} }

// Len is the number of packets that wait.
func (q *Queue) Len() int { return q.size }

// Push copies data into a buffer that the queue reuses.
func (q *Queue) Push(data []byte, at time.Time) {
	slot, _ := q.pushSlot()
	slot.Data, slot.At = append(slot.Data[:0], data...), at
}

// Pop appends the oldest packet to dst, and returns its time. The queue must not be empty.
func (q *Queue) Pop(dst []byte) ([]byte, time.Time) {
	slot := q.popSlot()
	return append(dst, slot.Data...), slot.At
}

// pushSlot returns the slot for a new packet, and whether it held the oldest one.
func (q *Queue) pushSlot() (slot *tandem.Packet, dropped bool) {
	slot = &q.slots[(q.first+q.size)%len(q.slots)]
	if q.size == len(q.slots) {
		q.first = (q.first + 1) % len(q.slots)
		return slot, true
	}
	q.size++
	return slot, false
}

// popSlot returns the slot of the oldest packet, which the next push may overwrite.
func (q *Queue) popSlot() *tandem.Packet {
	slot := &q.slots[q.first]
	q.first = (q.first + 1) % len(q.slots)
	q.size--
	if q.size == 0 {
		q.first = 0 // a queue that keeps up touches only its first few buffers
	}
	return slot
}
