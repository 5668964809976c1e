package peers

import (
	"time"

	"github.com/tandem/tandem/internal/wire"
)

// minTries is how many packets must have the time to come, on the best of links.
const minTries = 2

// ask is how many packets in a row we let a peer leave out.
type ask struct {
	quiet int
	// most is what it may still be going by, as it hears of a change only later.
	most    int
	mostEnd time.Duration
}

// Bearable is how many packets in a row p may leave out, when its entries come room frames
// before they are needed. The losses that are likely in a row must fit into that too.
func (t *Table) Bearable(p *Peer, room int) int {
	const (
		low, high = 0.015, 0.085 // loss: up to there, two tries do, or three
		// With a third member, a gap must not pass for a broken link either.
		highAmongThree = 0.025
	)
	tries, most, loss := minTries, min(wire.MaxQuiet, t.cfg.Cadence.MaxQuiet()), p.Loss()
	mayDetour := t.Meshed() && t.hasThirdMember()
	switch {
	case loss > high || mayDetour && loss > highAmongThree:
		return 0
	case mayDetour:
		tries, most = 4, min(most, 1)
	case loss > low || !t.Meshed() && t.upstream != nil: // behind a relay, the other half of the way has its losses too
		tries = 3
	}
	return max(min(room/tries-1, most), 0)
}

// Ask notes what p's next timing lets it leave out. If that is less than before, one is due.
func (t *Table) Ask(p *Peer, quiet int) {
	a := &p.asked
	if quiet >= a.most || t.now() >= a.mostEnd {
		a.most, a.mostEnd = quiet, t.now()+time.Second+p.RoundTrip()
	}
	if quiet < a.quiet {
		p.timingAt = 0
	}
	a.quiet = quiet
}

// TimingDue reports whether the packet that p gets now carries a timing.
func (p *Peer) TimingDue(now time.Duration) bool {
	const every = 60 * time.Millisecond
	if now < p.timingAt {
		return false
	}
	p.timingAt = now + every
	if p.Quiet() > 0 && p.asked.quiet > 0 { // all is well both ways
		p.timingAt += every
	}
	return true
}

// Asked is what Ask was last given.
func (p *Peer) Asked() int { return p.asked.quiet }

// MayLeaveOut reports whether p can do without this round's packet, if that has no news. The
// next round comes after so many periods.
func (t *Table) MayLeaveOut(p *Peer, periods int) bool {
	now, period := t.now(), t.cfg.Cadence.Period()
	inTime := now-p.Fed.SentAt < period*time.Duration(1+p.Quiet()-periods)+period/2
	// One that has gone silent cannot say that it needs more.
	return inTime && p.timingAt > 0 && p.Queued() == 0 && p.Silence(now) <= 2*t.gap(p)+period
}

// gap is the longest time between the packets of a healthy p.
func (t *Table) gap(p *Peer) time.Duration {
	return t.cfg.Cadence.MaxGap() * time.Duration(1+p.asked.most)
}
