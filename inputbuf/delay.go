package inputbuf

import (
	"time"

	"github.com/tandem/tandem"
)

// Delay is the number of frames between reading an input and its taking effect.
// The zero value adapts to the link, between 0 and [tandem.MaxDelay].
type Delay struct {
	least, most int
	bounded     bool
}

// Fixed is a delay that never changes.
func Fixed(frames int) Delay { return Adaptive(frames, frames) }

// Adaptive is a delay that follows round trip, jitter and loss within bounds.
func Adaptive(least, most int) Delay { return Delay{least: least, most: most, bounded: true} }

// Bounds returns the shortest and the longest that the delay can be.
func (d Delay) Bounds() (least, most int) {
	if !d.bounded {
		return 0, tandem.MaxDelay
	}
	return d.least, d.most
}

// Validate reports bounds that are reversed or past the limit, as a [*tandem.LimitError].
func (d Delay) Validate() error {
	least, most := d.Bounds()
	if least < 0 || least > tandem.MaxDelay {
		return &tandem.LimitError{What: "delay", Got: least, Max: tandem.MaxDelay}
	}
	if most < least || most > tandem.MaxDelay {
		return &tandem.LimitError{What: "longest delay", Got: most, Min: least, Max: tandem.MaxDelay}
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

// Players feel every change of delay, so it rises reluctantly and falls more so.
const (
	settleFor = 2 * time.Second // at first the estimates are young, and are followed at once
	riseAfter = time.Second
	fallAfter = 5 * time.Second
	stepEvery = 250 * time.Millisecond // once it moves
)

// Tuner turns a noisy wish for a delay into one that changes seldom, by one
// frame at a time and within bounds. The zero value tunes the zero [Delay].
type Tuner struct {
	Delay Delay

	frames, leaning int
	age, leaned     time.Duration
}

// Tune takes the delay that would suit the link now, and the time since the last
// call. It returns the delay to use.
func (t *Tuner) Tune(wanted int, elapsed time.Duration) int {
	least, most := t.Delay.Bounds()
	wanted = min(max(wanted, least), most)
	if t.age < settleFor {
		t.age += elapsed
		t.frames = wanted
		return wanted
	}
	leaning := min(max(wanted-t.frames, -1), 1)
	if leaning != t.leaning {
		t.leaning, t.leaned = leaning, 0
	}
	t.leaned += elapsed
	patience := riseAfter
	if leaning < 0 {
		patience = fallAfter
	}
	if t.leaned >= patience {
		t.frames += leaning
		t.leaned = patience - stepEvery
	}
	return t.frames
}
