//go:build linux

package shm

import (
	"sync/atomic"

	"github.com/tandem/tandem"
)

const (
	// layoutVersion changes with any change to ring or slot.
	layoutVersion = 1
	ringSlots     = 256 // a power of two, so that packet numbers may wrap
	cacheLine     = 64
)

// ring carries packets one way, from one writer to one reader, and is laid out alike in
// 32-bit and 64-bit processes. The writer never waits: it overwrites the oldest packet.
//
// The other process can change any byte at any time. So each end keeps its position in
// its own memory, and reads a shared value once before it checks and uses it.
type ring struct {
	written atomic.Uint32 // the number of the next packet
	_       [cacheLine - 4]byte
	asleep  atomic.Bool // the reader wants to be woken for that packet
	_       [cacheLine - 4]byte
	slots   [ringSlots]slot
}

type slot struct {
	stamp      atomic.Uint32 // stampOf the packet that it holds, or 0 while it is being written
	size       atomic.Uint32
	sentUnixNs int64
	data       [tandem.MaxPacket]byte
	_          [cacheLine - (16+tandem.MaxPacket)%cacheLine]byte
}

func stampOf(number uint32) uint32 { return number<<1 | 1 }

type writer struct {
	ring *ring
	next uint32
}

// put writes a packet of up to MaxPacket bytes, and reports whether the reader must be woken.
func (w *writer) put(packet []byte, sentUnixNs int64) (wake bool) {
	s := &w.ring.slots[w.next%ringSlots]
	s.stamp.Swap(0) // unlike a Store, this keeps the writes below from passing it
	s.size.Store(uint32(copy(s.data[:], packet)))
	s.sentUnixNs = sentUnixNs
	s.stamp.Store(stampOf(w.next))
	w.next++
	// The writer stores written and then loads asleep; the reader stores asleep and then
	// loads written. One of them must see the other's store, so no wake-up is lost.
	w.ring.written.Store(w.next)
	return w.ring.asleep.Load() && w.ring.asleep.Swap(false)
}

type reader struct {
	ring *ring
	next uint32
}

func (r *reader) caughtUp() bool { return r.ring.written.Load() == r.next }

// take copies into buffer the oldest whole packet that was sent no earlier than sinceUnixNs.
// It looks at each slot at most once.
func (r *reader) take(buffer *[tandem.MaxPacket]byte, sinceUnixNs int64) (packet []byte, sentUnixNs int64, ok bool) {
	written := r.ring.written.Load()
	if written-r.next > ringSlots {
		r.next = written - ringSlots
	}
	for r.next != written {
		s, stamp := &r.ring.slots[r.next%ringSlots], stampOf(r.next)
		r.next++
		if s.stamp.Load() != stamp {
			continue
		}
		size, sentUnixNs := s.size.Load(), s.sentUnixNs
		if size > tandem.MaxPacket || sentUnixNs < sinceUnixNs {
			continue
		}
		copy(buffer[:], s.data[:size])
		// The writer may have come round meanwhile. Unlike a Load, this cannot pass the reads above.
		if s.stamp.CompareAndSwap(stamp, stamp) {
			return buffer[:size], sentUnixNs, true
		}
	}
	return nil, 0, false
}
