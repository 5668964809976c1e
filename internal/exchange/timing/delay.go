package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/pace"
)

// delay is the number of frames between reading an input and running its frame.
type delay struct {
	frames, wanted         int          // frames moves towards wanted, by one a frame
	steppedFor             tandem.Frame // the last frame on which it could
	trail                  int          // how much of it is spent behind the shared clock
	early                  int          // with prediction, how much of it is spent ahead of that clock
	slack                  int          // beside it, how far we run behind a relay's clock
	tuner, slackTuner      inputbuf.Tuner
	trailTuner, earlyTuner inputbuf.Tuner
}

// slowestDrawing bounds the delay that a loop brings, as a hidden browser tab calls once a second.
const slowestDrawing = 100 * time.Millisecond

// Transit sums up how many frames an input takes on the links to the other players.
type Transit struct {
	Best, Worst int
	// Shortfall is the most by which another player's inputs lead the shared clock too
	// little for their way here.
	Shortfall int
	// Waited is how long ours takes to come back from a relay that waits out its deadline for another.
	Waited   int
	Measured bool // else the figures mean nothing
	Alone    bool // there is no link at all
}

func newDelay(bounds inputbuf.Delay, offline bool) delay {
	const guess = 2 // until the link has been measured
	low, high := bounds.Bounds()
	frames := min(max(guess, low), high)
	if offline {
		frames = low
	}
	return delay{frames: frames, wanted: frames, tuner: inputbuf.Tuner{Delay: bounds}}
}

// Delay is the one in use.
func (k *Keeper) Delay() int { return k.delay.frames }

// LastInputFor is the last frame whose local input must be read before frame f runs.
func (k *Keeper) LastInputFor(f tandem.Frame) tandem.Frame {
	d := &k.delay
	if f > d.steppedFor {
		d.steppedFor = f
		d.frames += min(max(d.wanted-d.frames, -1), 1)
	}
	return f + tandem.Frame(d.frames)
}

// SetDelay replaces the delay's bounds, which must be valid.
func (k *Keeper) SetDelay(bounds inputbuf.Delay) {
	low, high := bounds.Bounds()
	k.delay.tuner, k.delay.wanted = inputbuf.Tuner{Delay: bounds}, min(max(k.delay.wanted, low), high)
}

// Adapts reports whether TuneDelay has anything to do.
func (k *Keeper) Adapts() bool {
	low, high := k.delay.tuner.Delay.Bounds()
	return low != high || k.delay.trail != 0 || k.delay.early != 0
}

// TuneDelay fits an adaptive delay to the links.
//
// With prediction, the worst link decides. Without it, our inputs lead the shared
// clock by enough for the best link, and our frames trail it by whatever any
// peer's lead lacks on its link to us. A bad link then costs its owner both.
//
// A loop that draws slowly sends its inputs in lumps. It reads them so much earlier that
// the last of a lump is on time, and the others do not pay for it.
func (k *Keeper) TuneDelay(links Transit, elapsed time.Duration) {
	d := &k.delay
	low, _ := d.tuner.Delay.Bounds()
	skipped := min(k.clock.Skipped(), int(k.cfg.Rate.Frames(slowestDrawing)))
	switch {
	case links.Alone:
		d.wanted, d.early = low, 0
	case !links.Measured:
	case !k.cfg.Trail:
		d.wanted = d.tuner.Tune(max(links.Worst-k.cfg.Absorb, links.Waited-k.cfg.Window, 0)+skipped, elapsed)
		d.early = min(d.earlyTuner.Tune(skipped, elapsed), d.wanted-low)
	default:
		d.wanted = d.tuner.Tune(links.Best+links.Shortfall+skipped, elapsed)
		trail := min(d.trailTuner.Tune(links.Shortfall, elapsed), d.wanted-low)
		k.clock.Shift(pace.Position(d.trail-trail) * pace.One)
		d.trail = trail
	}
}
