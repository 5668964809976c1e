package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// List is a table's links, in the order of their opening. Its methods sum them up,
// and change nothing.
type List []*Peer

// FirstNeeded is the first frame that a peer which we serve may still ask for, if that
// is before the given one.
func (l List) FirstNeeded(needed tandem.Frame) tandem.Frame {
	for _, p := range l {
		if p.kind != Upstream && !p.follower.unplaced {
			needed = min(needed, p.complete)
		}
	}
	return needed
}

// SharedClock is the mean of the other peers' match clocks.
func (l List) SharedClock(keeper *timing.Keeper, now time.Duration) (shared timing.Shared) {
	for _, p := range l {
		keeper.Include(&shared, &p.reading, now, p.RoundTrip())
	}
	return shared
}

// Slowest returns the greatest slowdown that a peer asks for, and that peer, unless
// none asks for more than the given one.
func (l List) Slowest(slowdown int, id tandem.PeerID) (int, tandem.PeerID) {
	for _, p := range l {
		if p.reading.Slowdown() > slowdown {
			slowdown, id = p.reading.Slowdown(), p.ID()
		}
	}
	return slowdown, id
}

// Room is what a relay may take to be its own: the least for which its members' wishes stand.
func (l List) Room() int {
	quiet := wire.MaxQuiet
	for _, p := range l {
		if p.kind == Member {
			quiet = min(quiet, p.Quiet())
		}
	}
	return minTries * (1 + quiet)
}

// Transit sums up the links that inputs take. deadline is the relay's.
func (l List) Transit(rate pace.Rate, meshed bool, deadline time.Duration) timing.Transit {
	const (
		worthDelay = 100 * time.Millisecond // a longer wait had better be a freeze now and then
		updates    = 20 * time.Millisecond  // the relay's next and ours
	)
	sum := timing.Transit{Best: tandem.MaxDelay, Alone: len(l) == 0}
	for _, p := range l {
		if p.kind != Follower && p.Measured() {
			frames := inputbuf.Transit(p.Stats(), int(rate))
			sum.Best, sum.Worst, sum.Shortfall, sum.Measured = min(sum.Best, frames), max(sum.Worst, frames), max(sum.Shortfall, frames-p.Lead()), true
			if deadline > 0 {
				sum.Waited = int(rate.Frames(p.RoundTrip() + 2*p.Jitter() + rate.Period()*6/10 + min(deadline, worthDelay) + updates))
			}
		}
	}
	if !meshed {
		sum.Worst *= 2 // to the relay, and on from there
	}
	return sum
}

// Worst has the worst of each figure, of the links that the match depends on.
func (l List) Worst() (worst tandem.PeerStats) {
	for _, p := range l {
		if stats := p.Stats(); p.kind != Follower {
			worst.RoundTrip, worst.Jitter, worst.Loss = max(worst.RoundTrip, stats.RoundTrip), max(worst.Jitter, stats.Jitter), max(worst.Loss, stats.Loss)
		}
	}
	return worst
}
