package desync

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
)

// Chain is the running hash of the confirmed states, with its values after each of
// the last so many frames. Those have no gaps. Call Open first.
type Chain struct {
	head        uint64
	ring        []uint64
	first, last tandem.Frame
}

// Open starts the chain at a frame, with a memory of at least keep frames.
func (c *Chain) Open(start tandem.Frame, head uint64, keep tandem.Frame) {
	*c = Chain{head: head, first: start, last: start - 1}
	c.Reserve(keep)
	c.Mark(start)
}

// Reserve lengthens the memory to at least so many frames.
func (c *Chain) Reserve(frames tandem.Frame) {
	size := max(len(c.ring), 1)
	for size < int(frames) {
		size *= 2
	}
	if size > len(c.ring) {
		old := *c
		c.ring = make([]uint64, size)
		for at := c.first; at <= c.last; at++ {
			c.ring[int(at)&(size-1)], _ = old.At(at)
		}
	}
}

// Head is the present value.
func (c *Chain) Head() uint64 { return c.head }

// Fold adds a checked state.
func (c *Chain) Fold(state []byte) { c.head = digest.Chain(c.head, digest.State(state)) }

// Replace takes over another peer's value, for a repair.
func (c *Chain) Replace(head uint64) { c.head = head }

// Mark remembers Head as the value after so many frames: as many as at the last
// Mark, or one more.
func (c *Chain) Mark(frames tandem.Frame) {
	c.ring[int(frames)&(len(c.ring)-1)] = c.head
	c.first, c.last = max(c.first, frames+1-tandem.Frame(len(c.ring))), frames
}

// At returns the value after so many frames, if it is remembered.
func (c *Chain) At(frames tandem.Frame) (uint64, bool) {
	return c.ring[int(frames)&(len(c.ring)-1)], frames >= c.first && frames <= c.last
}
