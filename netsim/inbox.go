package netsim

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
)

type buffer [tandem.MaxPacket]byte

// flight is a packet on its way.
type flight struct {
	arrival time.Duration
	order   uint64 // breaks ties, so that a steady link keeps its order
	path    *path
	data    *buffer
	size    int
}

func (f *flight) before(other *flight) bool {
	return f.arrival < other.arrival || f.arrival == other.arrival && f.order < other.order
}

// inbox is a binary heap of flights by arrival, with the buffers they reuse.
// container/heap would allocate for each packet.
type inbox struct {
	heap   []flight
	free   []*buffer
	lent   *buffer // the receiver's until the next pop
	pushed uint64
}

func (in *inbox) push(p *path, packet []byte, arrival time.Duration) {
	if len(in.free) == 0 {
		in.grow()
	}
	data := in.free[len(in.free)-1]
	in.free = in.free[:len(in.free)-1]
	in.pushed++
	f := flight{arrival: arrival, order: in.pushed, path: p, data: data, size: copy(data[:], packet)}

	i := len(in.heap)
	in.heap = append(in.heap, f)
	for ; i > 0 && f.before(&in.heap[(i-1)/2]); i = (i - 1) / 2 {
		in.heap[i] = in.heap[(i-1)/2]
	}
	in.heap[i] = f
}

// grow doubles the buffers, so that a slowly rising peak rarely allocates.
func (in *inbox) grow() {
	added := make([]buffer, max(32, len(in.heap)))
	in.free = make([]*buffer, len(added), len(in.heap)+len(added)+1)
	for i := range added {
		in.free[i] = &added[i]
	}
	in.heap = slices.Grow(in.heap, len(added)+1)
}

func (in *inbox) pop(now time.Duration) (flight, bool) {
	if in.lent != nil {
		in.free = append(in.free, in.lent)
		in.lent = nil
	}
	if len(in.heap) == 0 || in.heap[0].arrival > now {
		return flight{}, false
	}
	first, rest := in.heap[0], len(in.heap)-1
	last, i := in.heap[rest], 0
	for child := 1; child < rest; child = 2*i + 1 {
		if child+1 < rest && in.heap[child+1].before(&in.heap[child]) {
			child++
		}
		if !in.heap[child].before(&last) {
			break
		}
		in.heap[i], i = in.heap[child], child
	}
	in.heap[i] = last
	in.heap = in.heap[:rest]
	in.lent = first.data
	return first, true
}
