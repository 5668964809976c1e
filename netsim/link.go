package netsim

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Link describes one direction between two peers. The zero Link is perfect.
type Link struct {
	Delay  time.Duration // one way
	Jitter time.Duration // added to each packet's delay, uniform in ±Jitter; the sum stops at zero

	Loss      float64 // share of packets lost, 0 to 1
	Burst     float64 // mean packets in a run of losses; ignored if independent losses already run longer
	Duplicate float64 // share of packets that arrive twice, each copy with its own delay
	Reorder   float64 // share of packets held back a further 20 to 70 ms, so that later ones pass

	// Bandwidth is in bytes of payload a second; 0 is unlimited. Packets wait
	// their turn, and one that would wait over a second is dropped.
	Bandwidth int

	// Trace adds its recorded delays and losses to the above. From a higher id
	// to a lower one, it starts half-way through.
	Trace *Trace
}

const (
	minHoldBack = 20 * time.Millisecond
	maxHoldBack = 70 * time.Millisecond
	maxBacklog  = time.Second
	maxDelay    = time.Hour
)

// Validate names the first field that is out of range. A [Network] panics on
// such a Link, so call this on one that comes from a user.
func (l Link) Validate() error {
	const share, span = "0 to 1", "0 to 1h"
	switch {
	case l.Delay < 0 || l.Delay > maxDelay:
		return rangeError("Delay", l.Delay, span)
	case l.Jitter < 0 || l.Jitter > maxDelay:
		return rangeError("Jitter", l.Jitter, span)
	case !isShare(l.Loss):
		return rangeError("Loss", l.Loss, share)
	case !isShare(l.Duplicate):
		return rangeError("Duplicate", l.Duplicate, share)
	case !isShare(l.Reorder):
		return rangeError("Reorder", l.Reorder, share)
	case !(l.Burst >= 0):
		return rangeError("Burst", l.Burst, "0 or more")
	case l.Bandwidth < 0:
		return rangeError("Bandwidth", l.Bandwidth, "0 or more")
	}
	return nil
}

func isShare(x float64) bool { return x >= 0 && x <= 1 }

func rangeError[T time.Duration | float64 | int](field string, got T, want string) error {
	return fmt.Errorf("netsim: Link.%s is %v, want %s", field, got, want)
}

func (l Link) mustBeValid() {
	if err := l.Validate(); err != nil {
		panic(err)
	}
}

// path is a Link in use. Each has its own generator, so that traffic on one
// never changes the fate of packets on another.
type path struct {
	Link
	from, to  *Endpoint
	random    rand.PCG
	cut       bool
	inBurst   bool
	busyUntil time.Duration // when the bottleneck has sent all that it holds
	queued    int           // packets in flight or unread
}

// carry decides the fate of a packet sent at the given time.
func (p *path) carry(packet []byte, sent time.Duration) {
	stats := &p.from.stats
	stats.PacketsSent++
	stats.BytesSent += int64(len(packet))
	if p.cut {
		stats.Lost++
		return
	}
	through, ok := p.passBottleneck(len(packet), sent)
	if !ok {
		stats.Overflowed++
		return
	}
	delay := p.Delay
	if p.Trace != nil {
		if p.from.id > p.to.id {
			sent += p.Trace.Duration() / 2
		}
		var recorded time.Duration
		recorded, ok = p.Trace.At(sent)
		delay += recorded
	}
	if p.loses() || !ok {
		stats.Lost++
		return
	}
	if !p.enqueue(packet, through+p.vary(delay)) {
		stats.Overflowed++
	} else if p.chance(p.Duplicate) && p.enqueue(packet, through+p.vary(delay)) {
		stats.Duplicated++
	}
}

// passBottleneck returns when the packet's last byte is on its way.
func (p *path) passBottleneck(size int, sent time.Duration) (through time.Duration, ok bool) {
	if p.Bandwidth == 0 {
		return sent, true
	}
	if p.busyUntil-sent > maxBacklog {
		return 0, false
	}
	p.busyUntil = max(p.busyUntil, sent) + time.Duration(size)*time.Second/time.Duration(p.Bandwidth)
	return p.busyUntil, true
}

// loses follows Gilbert's two-state model, with the odds of entering a burst
// chosen so that the share lost stays Loss.
func (p *path) loses() bool {
	spread := p.Burst * (1 - p.Loss)
	switch {
	case !(spread > 1):
		p.inBurst = p.chance(p.Loss)
	case p.inBurst:
		p.inBurst = p.Loss > 0 && !p.chance(1/p.Burst)
	default:
		p.inBurst = p.chance(p.Loss / spread)
	}
	return p.inBurst
}

func (p *path) vary(delay time.Duration) time.Duration {
	if p.Jitter > 0 {
		delay = max(0, delay+p.between(-p.Jitter, p.Jitter))
	}
	if p.chance(p.Reorder) {
		delay += p.between(minHoldBack, maxHoldBack)
	}
	return delay
}

func (p *path) chance(odds float64) bool {
	return odds > 0 && float64(p.random.Uint64()>>11) < odds*(1<<53)
}

func (p *path) between(low, high time.Duration) time.Duration {
	return low + time.Duration(p.random.Uint64()%uint64(high-low+1))
}

func (p *path) enqueue(packet []byte, arrival time.Duration) bool {
	if p.queued >= maxQueued {
		return false
	}
	p.queued++
	p.to.arrivals.push(p, packet, arrival)
	return true
}
