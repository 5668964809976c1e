package stream

import (
	"time"

	"github.com/tandem/tandem/internal/wire"
)

// Rates are in bytes a second. A WebRTC channel that is tuned for inputs has no
// congestion control of its own, so this is all that there is.
const (
	startRate = 120_000 // two chunks a frame at 60 Hz, shared among the busy streams
	minRate   = 12_000
	maxRate   = 1_000_000

	adjustEvery  = 100 * time.Millisecond
	queueingSign = 15 * time.Millisecond // growth of the round trip that means a queue is forming
	idleAfter    = time.Second
	burst        = 2 * wire.MaxChunk * int64(time.Second)
	chunkCost    = 80 // what WebRTC adds to each
)

// throttle is a token bucket whose rate backs off when the round trip grows. It
// ignores loss, which on a radio link says nothing about queues.
type throttle struct {
	rate                   int64
	tokens                 int64 // bytes times nanoseconds a second, so that the shortest step earns some
	refilledAt, adjustedAt time.Duration
	calm                   time.Duration // the round trip before this transfer
	limited                bool          // ran out of tokens since the last adjustment
}

func (t *throttle) refill(now time.Duration, path Path) {
	if t.rate == 0 || now-t.refilledAt > idleAfter {
		rate := max(startRate/int64(path.Sharers), minRate)
		*t = throttle{rate: rate, tokens: burst, refilledAt: now, adjustedAt: now}
	}
	if t.calm == 0 || path.RoundTrip < t.calm {
		t.calm = path.RoundTrip
	}
	if now-t.adjustedAt >= adjustEvery {
		if path.Floor > t.calm+queueingSign {
			t.rate = max(t.rate*3/4, minRate)
		} else if t.limited {
			t.rate = min(t.rate+t.rate/20, maxRate)
		}
		t.adjustedAt, t.limited = now, false
	}
	earned := t.rate * int64(min(now-t.refilledAt, adjustEvery))
	t.tokens = min(t.tokens+earned, max(earned, burst))
	t.refilledAt = now
}

func (t *throttle) open() bool { return t.tokens > 0 }

func (t *throttle) spend(size int) {
	t.tokens -= int64(size+chunkCost) * int64(time.Second)
	t.limited = t.limited || t.tokens <= 0
}
