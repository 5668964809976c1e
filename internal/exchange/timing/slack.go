package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
)

// RelayDebt is the most lost time that a relay's clock makes up for.
const RelayDebt = 250 * time.Millisecond

// Slack is how many frames FitWindow has chosen.
func (k *Keeper) Slack() tandem.Frame { return tandem.Frame(k.delay.slack) }

// FitWindow is for a player whose relay keeps time. If its inputs cannot go there and come back
// within its delay and window, it runs so far behind the relay's clock that it need not stall.
// Chasing that clock would get no input there sooner, and make its game judder.
func (k *Keeper) FitWindow(roundTrip, jitter, deadline, elapsed time.Duration) {
	const phase = pace.One * 6 / 10 // by which the relay has us read early, and a locked loop may err
	d, update := &k.delay, min(pace.One, k.clock.Span(time.Second/60))
	inFlight := pace.Position(k.cfg.Window+d.frames+1) * pace.One
	spare := k.clock.Span(2*jitter) + 2*phase
	slack := k.clock.Span(roundTrip) + 2*update + spare - inFlight
	// The relay's clock leads the majority only by so much, and we may be that majority.
	most := k.clock.Span(roundTrip/2 + RelayDebt*4/5)
	// No head start may be enough while the relay waits for us. It stops waiting past the deadline.
	if unawaited := spare + k.clock.Span(deadline) + update; k.clock.Span(roundTrip)+update > inFlight && unawaited <= most {
		slack = max(slack, unawaited)
	}
	frames := d.slackTuner.Tune(int(max(min(slack+pace.One-1, most), 0)/pace.One), elapsed)
	k.clock.Shift(pace.Position(d.slack-frames) * pace.One)
	d.slack = frames
}
