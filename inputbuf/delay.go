package inputbuf

import (
	"time"

	"github.com/tandem/tandem"
)

// Delay is the number of frames between reading an input and its taking effect.
// The zero value adapts to the link, between 0 and [tandem.MaxDelay].
type Delay struct {
	minFrames, maxFrames int
	bounded              bool
}

// Fixed is a delay that never changes.
func Fixed(frames int) Delay { return Adaptive(frames, frames) }

// Adaptive is a delay that follows round trip, jitter and loss within bounds.
func Adaptive(minFrames, maxFrames int) Delay {
	return Delay{minFrames: minFrames, maxFrames: maxFrames, bounded: true}
}

// Bounds returns the shortest and the longest that the delay can be.
func (d Delay) Bounds() (minFrames, maxFrames int) {
	if !d.bounded {
		return 0, tandem.MaxDelay
	}
	return d.minFrames, d.maxFrames
}

// Validate reports bounds that are reversed or past the limit, as a [*tandem.LimitError].
func (d Delay) Validate() error {
	minFrames, maxFrames := d.Bounds()
	if minFrames < 0 || minFrames > tandem.MaxDelay {
		return &tandem.LimitError{What: "delay", Got: minFrames, Max: tandem.MaxDelay}
	}
	if maxFrames < minFrames || maxFrames > tandem.MaxDelay {
		return &tandem.LimitError{What: "longest delay", Got: maxFrames, Min: minFrames, Max: tandem.MaxDelay}
	}
	return nil
}

// Transit returns how many frames at the given rate an input needs to cross a
// link, in all but about one case in 200.
func Transit(link tandem.PeerStats, rate int) int {
	const (
		tolerated  = 0.005
		maxResends = 4
		phase      = 600 * time.Millisecond // in frame-seconds: peers' frames start up to 0.6 of one apart
	)
	flight := (link.RoundTrip/2+2*link.Jitter)*time.Duration(rate) + phase
	frames := int((flight + time.Second - 1) / time.Second)
	// Every frame's packet repeats the input, so each loss in a row costs one frame.
	for miss, resends := link.Loss, 0; miss > tolerated && resends < maxResends; resends++ {
		miss *= link.Loss
		frames++
	}
	return frames
}

// Players feel every change of delay, so it is slow to rise and slower to fall.
const (
	settleFor = 2 * time.Second // for this long at the start, the wanted delay is taken at once
	riseAfter = time.Second
	fallAfter = 5 * time.Second
	stepEvery = 250 * time.Millisecond // once it moves
)

// Tuner turns a wanted delay that is noisy into one that changes seldom, by one
// frame at a time and within bounds. The zero value tunes the zero [Delay].
type Tuner struct {
	Delay Delay

	frames    int
	direction int           // -1, 0 or 1: the way from frames to the wanted delay
	age       time.Duration // counted up to settleFor
	waited    time.Duration // since direction changed, less what earlier steps used up
}

// Tune takes the delay that would suit the link now, and the time since the last
// call. It returns the delay to use.
func (t *Tuner) Tune(wanted int, elapsed time.Duration) int {
	minFrames, maxFrames := t.Delay.Bounds()
	wanted = min(max(wanted, minFrames), maxFrames)
	if t.age < settleFor {
		t.age += elapsed
		t.frames = wanted
		return wanted
	}
	direction := min(max(wanted-t.frames, -1), 1)
	if direction != t.direction {
		t.direction, t.waited = direction, 0
	}
	t.waited += elapsed
	wait := riseAfter
	if direction < 0 {
		wait = fallAfter
	}
	if t.waited >= wait {
		t.frames += direction
		t.waited = wait - stepEvery
	}
	return t.frames
}
