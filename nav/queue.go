package nav

import "math/bits"

// entry is ordered by cost, and then by tie.
type entry struct{ cost, tie uint64 }

// before returns 1 if e comes before other, and else 0, without a branch.
func (e entry) before(other entry) int {
	_, borrow := bits.Sub64(e.tie, other.tie, 0)
	_, borrow = bits.Sub64(e.cost, other.cost, borrow)
	return int(borrow)
}

// queue is a binary heap.
type queue []entry

func (q *queue) push(e entry) {
	*q = append(*q, e)
	q.raise(len(*q)-1, e)
}

// raise puts e at hole, or above it.
func (q queue) raise(hole int, e entry) {
	for parent := (hole - 1) / 2; hole > 0 && e.before(q[parent]) != 0; parent = (hole - 1) / 2 {
		q[hole], hole = q[parent], parent
	}
	q[hole] = e
}

// pop removes the first entry. The hole sinks to the bottom, which takes no branch that is hard to predict.
func (q *queue) pop() entry {
	heap, last := *q, len(*q)-1
	first, hole := heap[0], 0
	for child := 1; child < last; child = 2*hole + 1 {
		child += heap[child+1].before(heap[child])
		heap[hole], hole = heap[child], child
	}
	heap.raise(hole, heap[last])
	*q = heap[:last]
	return first
}
