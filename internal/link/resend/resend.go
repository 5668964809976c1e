// Package resend decides which log entries to repeat when repeating all that a peer has
// not acknowledged costs too much.
package resend

import (
	"time"

	"github.com/tandem/tandem"
)

// MaxDepth is the most earlier rounds that a round repeats.
const MaxDepth = 3

const (
	// wariness is how long a rewind makes rounds one deeper.
	wariness    = 2 * time.Second
	maxPromises = 256
)

// Ledger remembers how far each seat's log has been sent on one link. Each round repeats
// the last few, and when an acknowledgement is overdue, the next starts again from there.
type Ledger struct {
	ends      [][MaxDepth + 1]tandem.Frame // by seat; the latest round's first
	promises  []promise                    // oldest first
	waryUntil time.Duration
	frameSize int
}

// promise says that the peer should acknowledge so many frames, by what it was sent at a time.
type promise struct {
	frames tandem.Frame
	sentAt time.Duration
}

// New returns a ledger by which nothing has been sent.
func New(seats tandem.Player) *Ledger {
	return &Ledger{ends: make([][MaxDepth + 1]tandem.Frame, seats)}
}

// BeginRound takes the peer's latest acknowledgement, which it made after all that was
// sent before dueBefore should have arrived.
func (l *Ledger) BeginRound(acked tandem.Frame, dueBefore, now time.Duration) {
	kept := 0
	for kept < len(l.promises) && l.promises[kept].frames <= acked {
		kept++
	}
	l.promises = l.promises[:copy(l.promises, l.promises[kept:])]
	if len(l.promises) > 0 && l.promises[0].sentAt < dueBefore {
		clear(l.ends)
		l.promises, l.waryUntil = l.promises[:0], now+wariness
	}
}

// Depth is how many earlier rounds to repeat, so that about one round in 500 needs a rewind.
func (l *Ledger) Depth(loss float64, packets int, now time.Duration) (depth int) {
	for odds := loss * float64(packets); odds > 0.002 && depth < MaxDepth; odds *= loss {
		depth++
	}
	if now < l.waryUntil {
		return max(depth, 1)
	}
	return depth
}

// End is how far a seat had been sent, so many rounds before the last.
func (l *Ledger) End(seat tandem.Player, roundsAgo int) tandem.Frame { return l.ends[seat][roundsAgo] }

// Sent notes how far this round has sent a seat.
func (l *Ledger) Sent(seat tandem.Player, end tandem.Frame) {
	ends := &l.ends[seat]
	copy(ends[1:], ends[:])
	ends[0] = max(ends[1], end)
}

// Expect notes that what has been sent by now lets the peer acknowledge so many frames.
func (l *Ledger) Expect(frames tandem.Frame, now time.Duration) {
	if n := len(l.promises); n == 0 || n < maxPromises && frames > l.promises[n-1].frames {
		l.promises = append(l.promises, promise{frames, now})
	}
}

// FrameSize is the number of bytes that one frame of all seats took when last measured, or 0.
func (l *Ledger) FrameSize() int { return l.frameSize }

// Measure sets that.
func (l *Ledger) Measure(frameSize int) { l.frameSize = max(frameSize, 1) }
