package deadline

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
)

const (
	// repaySpeed is in percent of the rate. Every player that was held up can beat it.
	repaySpeed = 110
	// longestStep is the most frames whose time comes in one Update, should the relay itself freeze.
	longestStep = 3 * pace.One
)

// clock says when each frame's time has come, and when its deadline has passed.
type clock struct {
	deadline time.Duration

	// told is what the players follow, and keeps real time. due waits for the majority, and
	// then makes up for that. Frame f's time comes when due reaches f+1.
	told, due pace.Position

	waited  time.Duration   // time, as far as it counts against a deadline
	times   []time.Duration // of the frames from expired on whose time has come, from index first on
	first   int
	expired tandem.Frame // the frames before it are past their deadline
}

// set starts the clock. The time of the frames before first is long past.
func (c *clock) set(told pace.Position, first tandem.Frame) {
	c.told, c.due, c.expired = told, min(told, pace.At(first)), first
}

// timely is the number of frames whose time has come.
func (c *clock) timely() tandem.Frame { return c.expired + tandem.Frame(len(c.times)-c.first) }

// advance moves on by a step. At least half of the players have offered the frames before frontier.
func (c *clock) advance(step, debt pace.Position, frontier tandem.Frame) {
	c.due = min(c.due+min(step, longestStep)*repaySpeed/100, c.told+step, pace.At(frontier+1)-1)
	c.told = min(c.told+step, c.due+debt)
	if c.first > len(c.times)/2 {
		c.times, c.first = c.times[:copy(c.times, c.times[c.first:])], 0
	}
	for pace.At(c.timely()+1) <= c.due {
		c.times = append(c.times, c.waited)
	}
}

// wait counts time against the deadlines.
func (c *clock) wait(d time.Duration) {
	for c.waited += d; c.first < len(c.times) && c.waited-c.times[c.first] >= c.deadline; c.first++ {
		c.expired++
	}
}
