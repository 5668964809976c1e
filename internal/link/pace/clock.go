// Package pace decides how many frames are due in each Update.
//
// A Clock holds a position in the match, which moves with real time. Frames
// behind it are owed, and are repaid at a bounded rate. A loop that runs at the
// match's rate is "locked": the clock then bends to the loop, so that jitter in
// the calls never makes one of them run no frame or two.
package pace

import (
	"time"

	"github.com/tandem/tandem"
)

// Position is a point in the match, or a distance, in millionths of a frame.
// Frame f is due when the position reaches f+1.
type Position int64

// One is a whole frame.
const One Position = 1_000_000

// At is the position at which the given number of frames are due.
func At(frames tandem.Frame) Position { return Position(frames) * One }

// Rate is a match's frames a second.
type Rate int

// Frames converts a duration, rounding up.
func (r Rate) Frames(d time.Duration) tandem.Frame {
	return tandem.Frame((d*time.Duration(r) + time.Second - 1) / time.Second)
}

// Period is the length of a frame.
func (r Rate) Period() time.Duration { return time.Second / time.Duration(r) }

const (
	maxStep = 2 * time.Second
	bend    = One / 200 // a loop within 0.5% of the rate sets the pace
)

// Clock is made by New.
type Clock struct {
	rate     int64
	position Position
	residue  int64 // what rounding left of the last step

	loop   loop
	tokens Position // how much may run now

	slowdown int // percent, the worst of all peers'
	load     load
	ahead    time.Duration // for how long it has led its peers
	behind   time.Duration
}

// New returns a clock on which frame first is due at once.
func New(rate int, first tandem.Frame) Clock {
	return Clock{rate: int64(rate), position: At(first + 1), loop: loop{call: One, drawing: One}, tokens: 2 * One}
}

// Position is where the clock stands.
func (c *Clock) Position() Position { return c.position }

// Shift moves the clock.
func (c *Clock) Shift(by Position) { c.position += by }

// Span converts real time into a distance at the present speed.
func (c *Clock) Span(d time.Duration) Position {
	return Position(int64(d) * c.rate * int64(100-c.slowdown) / 100_000)
}

// Advance moves the clock by the time since the last call. Owed frames may run at
// up to maxSpeed percent of the rate.
func (c *Clock) Advance(elapsed time.Duration, maxSpeed int) {
	exact := int64(min(elapsed, maxStep))*c.rate*int64(100-c.slowdown) + c.residue
	step := Position(exact / 100_000)
	c.position, c.residue = c.position+step, exact%100_000
	if c.load.observe(max(step, c.Span(min(elapsed, time.Minute))), 100-c.slowdown) {
		c.position -= step - One // start the slower pace with a clean slate
	}

	earned := min(step, c.loop.longestGap()) * Position(maxSpeed) / 100
	c.tokens = min(c.tokens+earned, max(earned, One)+One)
	c.loop.observe(step)
}

// loopWithin reports whether the calls come at about the match's rate. An overloaded
// machine's do only because each waits for a frame's work.
func (c *Clock) loopWithin(percent Position) bool {
	return c.load.overload == 0 && c.loop.within(percent)
}

// Due returns how many frames should run now, after the given number have.
func (c *Clock) Due(run tandem.Frame) int {
	owed := c.position - At(run)
	frames := (owed + One/64) / One // a loop's period is rounded to nanoseconds
	if c.loopWithin(25) {
		frames = (owed + One/2) / One
		if owed > One/4 && owed < 2*One-One/4 {
			frames = 1
			if c.loopWithin(3) {
				c.position -= min(max((owed-One)/16, -bend), bend)
			}
		}
	}
	return int(max(min(frames, c.tokens/One), 0))
}

// Ran notes that of the frames that were due, some ran, which makes run in all.
// What is then still owed beyond debt is written off.
func (c *Clock) Ran(due, ran int, run tandem.Frame, debt Position) {
	c.tokens -= Position(ran) * One
	if c.load.overload > 0 {
		debt = One // repaying would come in bursts, which the others would feel
	}
	c.position = min(c.position, At(run)+debt)
	c.load.ran(ran, ran < due)
}

// Fraction is how far the clock is into the next frame, from 0 to 1.
func (c *Clock) Fraction(run tandem.Frame) float64 {
	return float64(min(max(c.position-At(run), 0), One)) / float64(One)
}

// Follow steers the clock towards its peers', which are gap ahead of it on
// average. elapsed is the time since the last call.
func (c *Clock) Follow(gap Position, elapsed time.Duration) {
	if c.load.overload > 0 && gap > 0 {
		return // it cannot hurry; the others will wait
	}
	if !c.loopWithin(25) {
		// The loop is not tied to the frames, so their phase can slide: by a tenth of
		// the time that passes, at most.
		limit := c.Span(elapsed) / 10
		c.position += min(max(gap*Position(min(elapsed, time.Second)/time.Millisecond)/1000, -limit), limit)
		return
	}
	// A locked loop can only gain or lose a whole frame, which helps once the gap is
	// over half of one. Gaining is the less visible, so whoever is behind acts first.
	const (
		worthIt   = One * 6 / 10
		gainAfter = 300 * time.Millisecond
		loseAfter = 2 * time.Second
		between   = 150 * time.Millisecond
	)
	c.behind, c.ahead = c.behind+elapsed, c.ahead+elapsed
	if gap <= worthIt {
		c.behind = 0
	}
	if gap >= -worthIt {
		c.ahead = 0
	}
	if c.behind >= gainAfter {
		c.position, c.behind = c.position+One, gainAfter-between
	} else if c.ahead >= loseAfter {
		c.position, c.ahead = c.position-One, loseAfter-between
	}
}

// Skipped is how many frames pass between two drawings of a slow loop, without a call.
func (c *Clock) Skipped() int { return int(max(c.loop.drawing-One/2, 0) / One) }

// Overload is the percentage of the rate that this machine cannot manage.
func (c *Clock) Overload() int { return c.load.overload }

// Slowdown is the percentage by which the clock runs slow.
func (c *Clock) Slowdown() int { return c.slowdown }

// SlowBy sets that percentage, which is under 100.
func (c *Clock) SlowBy(percent int) { c.slowdown = percent }
