package standin

import "github.com/tandem/tandem"

// queued is more frames than a local player's inputs can lie ahead of the first that is still needed.
const queued = 2 * tandem.MaxDelay

// queue holds one local player's inputs by frame, since each has a delay of its own.
type queue struct {
	ring []byte
	next tandem.Frame
}

func (q *queue) at(f tandem.Frame) []byte {
	size := len(q.ring) / queued
	return q.ring[int((f+queued)%queued)*size:][:size]
}

// fill repeats the last input, or none, until there are so many.
func (q *queue) fill(frames tandem.Frame) {
	for ; q.next < frames; q.next++ {
		copy(q.at(q.next), q.at(q.next-1))
	}
}

// put drops an input whose frame has one already, as when the delay has been shortened.
func (q *queue) put(f tandem.Frame, input []byte) {
	if q.fill(f); q.next == f {
		slot := q.at(f)
		clear(slot[copy(slot, input):])
		q.next++
	}
}
