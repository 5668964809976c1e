package peers

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// OnHeader takes what a valid frame packet says of its sender and of the link.
func (t *Table) OnHeader(p *Peer, frame *wire.Frame, how Arrival) {
	t.Heard(p, how)
	p.CountSeq(frame.Seq)
	if frame.NeedsDetour {
		p.detour.askedAt = how.At
	}
	complete := frame.Complete
	if p.kind == Follower {
		complete = min(complete, t.cfg.Logs.Complete()) // it may have got more from an earlier host
	}
	if complete > p.complete {
		p.complete, p.progressAt = complete, t.now()
	}
	p.ack = max(p.ack, frame.Ack)
	if frame.HasTiming && !how.Untimed {
		// A follower has no say in the match's time.
		if sentAt, known := p.Observe(&frame.Timing, how.At); known && p.kind != Follower {
			p.reading = timing.Read(&frame.Timing, sentAt)
		}
	}
}

// FirstNeeded is the first frame that a peer which we serve may still ask for, if that
// is before the given one.
func (t *Table) FirstNeeded(needed tandem.Frame) tandem.Frame {
	for _, p := range t.all {
		if p.kind != Upstream && !p.follower.unplaced {
			needed = min(needed, p.complete)
		}
	}
	return needed
}

// SharedClock is the mean of the other peers' match clocks.
func (t *Table) SharedClock(keeper *timing.Keeper) (shared timing.Shared) {
	for _, p := range t.all {
		keeper.Include(&shared, &p.reading, t.now(), p.RoundTrip())
	}
	return shared
}

// Slowest returns the greatest slowdown that a peer asks for, and that peer, unless
// none asks for more than the given one.
func (t *Table) Slowest(slowdown int, id tandem.PeerID) (int, tandem.PeerID) {
	for _, p := range t.all {
		if p.reading.Slowdown() > slowdown {
			slowdown, id = p.reading.Slowdown(), p.ID()
		}
	}
	return slowdown, id
}

// Transit sums up the links that inputs take.
func (t *Table) Transit(rate pace.Rate) timing.Transit {
	sum := timing.Transit{Best: tandem.MaxDelay, Alone: len(t.all) == 0}
	for _, p := range t.all {
		if p.kind != Follower && p.Measured() {
			frames := inputbuf.Transit(p.Stats(), int(rate))
			sum.Best, sum.Worst, sum.Shortfall, sum.Measured = min(sum.Best, frames), max(sum.Worst, frames), max(sum.Shortfall, frames-p.Lead()), true
		}
	}
	if !t.Meshed() {
		sum.Worst *= 2 // to the relay, and on from there
	}
	return sum
}

// Worst has the worst of each figure, of the links that the match depends on.
func (t *Table) Worst() (worst tandem.PeerStats) {
	for _, p := range t.all {
		if stats := p.Stats(); p.kind != Follower {
			worst.RoundTrip, worst.Jitter, worst.Loss = max(worst.RoundTrip, stats.RoundTrip), max(worst.Jitter, stats.Jitter), max(worst.Loss, stats.Loss)
		}
	}
	return worst
}

// AppendStats appends each link's figures. written is the length of a player's own logs.
func (t *Table) AppendStats(dst []tandem.PeerStats, written tandem.Frame) []tandem.PeerStats {
	for _, p := range t.all {
		stats := p.Stats()
		stats.Detoured = t.hasThirdMember() && t.detouring(p)
		switch role := t.cfg.Life.Role(); {
		case p.kind == Follower || role == lifecycle.Relay:
			stats.UnackedFrames = int(max(t.cfg.Logs.Complete()-p.complete, 0))
		case role == lifecycle.Player:
			stats.UnackedFrames = int(max(written-p.ack, 0))
		}
		dst = append(dst, stats)
	}
	return dst
}
