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

// arrivals is a binary heap of flights by arrival, with the buffers they reuse.
// container/heap would allocate for each packet.
type arrivals struct {
	heap   []flight
	free   []*buffer
	lent   *buffer // the receiver's until the next pop
	pushed uint64
}

func (a *arrivals) push(p *path, packet []byte, arrival time.Duration) {
	if len(a.free) == 0 {
		a.grow()
	}
	data := a.free[len(a.free)-1]
	a.free = a.free[:len(a.free)-1]
	a.pushed++
	f := flight{arrival: arrival, order: a.pushed, path: p, data: data, size: copy(data[:], packet)}

	i := len(a.heap)
	a.heap = append(a.heap, f)
	for ; i > 0 && f.before(&a.heap[(i-1)/2]); i = (i - 1) / 2 {
		a.heap[i] = a.heap[(i-1)/2]
	}
	a.heap[i] = f
}

// grow doubles the buffers, so that a slowly rising peak rarely allocates.
func (a *arrivals) grow() {
	added := make([]buffer, max(32, len(a.heap)))
	a.free = make([]*buffer, len(added), len(a.heap)+len(added)+1)
	for i := range added {
		a.free[i] = &added[i]
	}
	a.heap = slices.Grow(a.heap, len(added)+1)
}

func (a *arrivals) pop(now time.Duration) (flight, bool) {
	if a.lent != nil {
		a.free = append(a.free, a.lent)
		a.lent = nil
	}
	if len(a.heap) == 0 || a.heap[0].arrival > now {
		return flight{}, false
	}
	first, rest := a.heap[0], len(a.heap)-1
	last, i := a.heap[rest], 0
	for child := 1; child < rest; child = 2*i + 1 {
		if child+1 < rest && a.heap[child+1].before(&a.heap[child]) {
			child++
		}
		if !a.heap[child].before(&last) {
			break
		}
		a.heap[i], i = a.heap[child], child
	}
	a.heap[i] = last
	a.heap = a.heap[:rest]
	a.lent = first.data
	return first, true
}
