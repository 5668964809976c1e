package timing

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// wireUnit is the resolution of a clock in a packet.
	wireUnit = pace.One / 16
	// maxReadingAge is how long a peer's clock is believed, beyond its round trip.
	maxReadingAge = 500 * time.Millisecond
	// trailEvery is how often a timing repeats the trail, which seldom changes.
	trailEvery = 500 * time.Millisecond
)

// Reading is what a peer last said of its time. The zero value says nothing.
type Reading struct {
	hasClock bool
	clock    pace.Position
	sentAt   time.Duration
	lead     int
	trail    int
	slowdown int
	quiet    int
}

// Update takes a timing that was sent at the given uptime of ours.
func (r *Reading) Update(t *wire.Timing, sentAt time.Duration) {
	r.hasClock, r.clock, r.sentAt = t.HasClock, pace.Position(t.Clock)*wireUnit+wireUnit/2, sentAt
	r.lead, r.slowdown, r.quiet = t.Lead, t.Slowdown, t.Quiet
	if t.HasTrail {
		r.trail = t.Trail
	}
}

// Delay is the peer's input delay.
func (r *Reading) Delay() int { return r.lead + r.trail }

// Lead is the peer's delay, less its trail.
func (r *Reading) Lead() int { return r.lead }

// Slowdown is the percentage of the rate that the peer asks everyone to give up.
func (r *Reading) Slowdown() int { return r.slowdown }

// Quiet is how many packets without news the peer can do without, in a row.
func (r *Reading) Quiet() int { return r.quiet }

// Shared is the mean of the other peers' match clocks. Start from the zero value,
// and add each with [Keeper.Include].
type Shared struct{ sum, count pace.Position }

// Include adds a peer's clock as it should stand now, unless the reading is stale.
func (k *Keeper) Include(s *Shared, r *Reading, now, roundTrip time.Duration) {
	if age := now - r.sentAt; r.hasClock && age.Abs() < maxReadingAge+roundTrip {
		s.sum, s.count = s.sum+r.clock+k.clock.Span(age), s.count+1
	}
}

// Advantage is how many frames this peer runs ahead of another, or 0 if that is not known.
func (k *Keeper) Advantage(r *Reading, now, roundTrip time.Duration) float64 {
	var theirs Shared
	if k.Include(&theirs, r, now, roundTrip); !theirs.Known() {
		return 0
	}
	behind := r.lead
	if k.cfg.Trail {
		behind = r.trail
	}
	return float64(k.clock.Position()-theirs.Position())/float64(pace.One) + float64(behind)
}

// Known reports whether any clock was included.
func (s *Shared) Known() bool { return s.count > 0 }

// Position means nothing unless it is Known.
func (s *Shared) Position() pace.Position { return s.sum / max(s.count, 1) }

// SharedAt is a clock that a relay keeps itself.
func SharedAt(position pace.Position) Shared { return Shared{position, 1} }

// Span converts real time into a distance at the match's present speed.
func (k *Keeper) Span(d time.Duration) pace.Position { return k.clock.Span(d) }

// Follow steers a player's clock towards the shared one. step is the time by which
// it has yet to advance in this Update, and elapsed the time since the last call.
func (k *Keeper) Follow(shared Shared, step, elapsed time.Duration) {
	if shared.Known() && !k.catchingUp {
		own := k.clock.Position() + k.clock.Span(min(step, time.Second)) + k.trail()
		k.clock.Follow(shared.Position()-own, elapsed)
	}
}

// Overload is the percentage of the rate that this machine cannot manage. That
// matters to the match only while it is playing.
func (k *Keeper) Overload(playing bool) int {
	if !playing {
		return 0
	}
	return k.clock.Overload()
}

// SlowBy slows the match by a percentage, for the sake of the slowest peer.
func (k *Keeper) SlowBy(percent int) (before int) {
	before = k.clock.Slowdown()
	if k.clock.SlowBy(percent); percent != before || k.usualDebt == 0 {
		k.usualDebt = max(k.clock.Span(k.cfg.Debt), 2*pace.One)
	}
	return before
}

// Slowdown is that percentage.
func (k *Keeper) Slowdown() int { return k.clock.Slowdown() }

// SpeedNews says what the game should hear of a change that SlowBy made: Slowed or
// Recovered, and for whose sake. The kind is 0 if there is no news.
func (k *Keeper) SpeedNews(before int, slowest tandem.PeerID) (tandem.EventKind, tandem.PeerID) {
	switch now := k.clock.Slowdown(); {
	case now > 0 && (before == 0 || slowest != k.slowest):
		k.slowest = slowest
		return tandem.Slowed, slowest
	case now == 0 && before > 0:
		return tandem.Recovered, k.slowest
	}
	return 0, tandem.NoPeer
}

// Stamp fills in our clock and lead. The clock counts only if we are playing, and
// have caught up.
func (k *Keeper) Stamp(t *wire.Timing, now time.Duration, playing bool) {
	t.HasClock, t.Clock = playing && !k.catchingUp, int64((k.clock.Position()+k.trail())/wireUnit)
	t.Lead = max(k.delay.frames-k.delay.trail, 0)
	if now >= k.trailSentAt+trailEvery {
		k.trailSentAt = now
	}
	t.HasTrail, t.Trail = k.cfg.Trail && now == k.trailSentAt, k.delay.frames-t.Lead
}

// Stamp fills in a relay's clock.
func (s *Shared) Stamp(t *wire.Timing) {
	t.HasClock, t.Clock, t.Lead = s.Known(), int64(s.Position()/wireUnit), 0
}
