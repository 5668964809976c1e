package exchange

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

type pacing struct {
	fresh      bool // the clock was set during this Update
	flowing    bool // a seated peer's frames are running on time
	catchingUp bool
	stalled    pace.Position
	slowest    tandem.PeerID
}

// How fast owed frames may run, in percent of the rate.
const (
	playerHaste    = 125
	spectatorHaste = 400
	joinerHaste    = 1000
)

// play runs the frames that are due.
func (e *Engine) play() {
	p, clock := &e.pacing, &e.clock
	haste, debt := playerHaste, max(clock.Span(e.cfg.Debt), 2*pace.One)
	switch {
	case e.cfg.Role == tandem.Watching:
		haste, debt = spectatorHaste, pace.One
	case e.self == nil || p.catchingUp:
		haste = joinerHaste
	}
	chasing, waiting := haste != playerHaste, e.waiting()
	if waiting {
		haste = restHaste // nobody sees these frames
	}
	if !p.fresh {
		clock.Advance(e.elapsed, haste)
	}
	if chasing {
		e.chase()
	} else if waiting {
		// The others' entries come in bursts, and ours must not wait for them.
		e.Sample(min(tandem.Frame(clock.Position()/pace.One)-1, e.confirmed+e.frames(e.cfg.Debt)))
	}
	if e.evidence.repair != nil {
		e.repair()
	}
	due := clock.Due(e.mode.Frame())
	ran := e.mode.Advance(due)
	frame := e.mode.Frame()
	clock.Ran(due, ran, frame, debt)

	p.fresh, p.flowing = false, ran == due && e.self != nil && !e.sampler.closed
	if ran == 0 && due > 0 && frame < e.limit && haste <= spectatorHaste {
		p.stalled += clock.Span(e.elapsed)
		e.stats.Stalls = int64((p.stalled + pace.One/2) / pace.One)
	}
}

// chase sets the clock of a peer that is behind the match on purpose.
//
// A spectator forgives every stall, so its buffer grows to what the link needs,
// and hurries only when it is far behind. A joiner runs all that it can, until it
// has caught up with the players' clock.
func (e *Engine) chase() {
	const (
		farBehind = 500 * time.Millisecond
		cushion   = 150 * time.Millisecond
	)
	p, frame := &e.pacing, e.mode.Frame()
	target := pace.At(e.complete)
	switch shared, known := e.sharedClock(); {
	case e.cfg.Role == tandem.Watching:
		buffered := e.complete - frame
		p.catchingUp = e.upstream != nil && (buffered > e.frames(farBehind)+2 || p.catchingUp && buffered > e.frames(cushion))
		if !p.catchingUp {
			return
		}
		target -= pace.At(e.frames(cushion))
	case e.self != nil && known:
		target = shared - pace.Position(e.sampler.lag)*pace.One
		p.catchingUp = target > pace.At(frame+2)
	case e.self != nil:
		p.catchingUp = frame < e.self.from
		target = max(target, pace.At(frame+1))
	}
	e.clock.Shift(target - e.clock.Position())
}

// sharedClock is the mean of the other peers' match clocks.
func (e *Engine) sharedClock() (pace.Position, bool) {
	const stale = 500 * time.Millisecond
	var sum, count pace.Position
	for _, l := range e.links {
		if age := e.now - l.clockAt; l.hasClock && age.Abs() < stale+l.meter.RoundTrip {
			sum, count = sum+l.clock+e.clock.Span(age), count+1
		}
	}
	return sum / max(count, 1), count > 0
}

// keepTime steers the clock towards the others', and its speed to the slowest's.
func (e *Engine) keepTime(elapsed time.Duration) {
	if shared, known := e.sharedClock(); known && e.self != nil && !e.pacing.catchingUp {
		// The clock has yet to advance in this Update.
		own := e.clock.Position() + e.clock.Span(min(e.elapsed, time.Second)) + pace.Position(e.sampler.lag)*pace.One
		e.clock.Follow(shared-own, elapsed)
	}
	slowdown, slowest := e.strain(), e.local
	for _, l := range e.links {
		if l.strain > slowdown {
			slowdown, slowest = l.strain, l.peer
		}
	}
	was := e.clock.Slowdown()
	e.clock.SlowBy(slowdown)
	if !e.meshed() && !e.relaying() || e.following() {
		return // the news comes from upstream
	}
	if slowdown > 0 && (was == 0 || slowest != e.pacing.slowest) {
		e.pacing.slowest = slowest
		e.spreadNews(tandem.Slowed, slowest)
	} else if slowdown == 0 && was > 0 {
		e.spreadNews(tandem.Recovered, e.pacing.slowest)
	}
}

func (e *Engine) strain() int {
	if e.self == nil || e.sampler.closed {
		return 0
	}
	return e.clock.Strain()
}

func (e *Engine) stamp(l *link, t *wire.Timing) {
	l.meter.Stamp(t, e.now)
	position := e.clock.Position() + pace.Position(e.sampler.lag)*pace.One
	t.HasClock = e.phase == running && e.self != nil && !e.pacing.catchingUp && !e.sampler.closed
	t.Lead, t.Slowdown = max(e.sampler.delay-e.sampler.lag, 0), e.strain()
	if e.relaying() {
		position, t.HasClock = e.sharedClock()
	}
	if e.relaying() || l.follower.role != tandem.Playing {
		t.Slowdown = e.clock.Slowdown()
	}
	t.Clock = int64(position / (pace.One / 16))
}

func (e *Engine) onTiming(l *link, t *wire.Timing, at time.Duration) {
	sentAt, known := l.meter.Observe(t, at)
	// A follower has no say in the match's time.
	if known && l.follower.role == tandem.Playing {
		l.hasClock, l.clock, l.clockAt = t.HasClock, pace.Position(t.Clock)*(pace.One/16)+pace.One/32, sentAt
		l.lead, l.strain = t.Lead, t.Slowdown
	}
}
