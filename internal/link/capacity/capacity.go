// Package capacity estimates how much a link carries beside its fresh input. A WebRTC
// channel that is tuned for inputs has no congestion control, so this is all there is.
package capacity

import (
	"time"
)

// Rates are in bytes a second, with each packet's overhead.
const (
	// HomeRate is where the links of a player's machine start, together. On a line of
	// 64 kbit/s that builds only a short queue before the first cut.
	HomeRate = 8_000
	// ServerRate is where each link of a server starts.
	ServerRate = 120_000
	// MinRate is the least, so that every transfer ends.
	MinRate = 500
	maxRate = 1_000_000

	// Overhead is what IP, UDP and WebRTC add to a packet.
	Overhead = 80
)

const (
	// halfLife is that of a rate which nothing has used up, and so put to the test.
	halfLife = 10 * time.Second
	// burst is how much of the rate may leave at once, and maxSaved how much a slow loop
	// can make up for.
	burst, maxSaved = 30 * time.Millisecond, 120 * time.Millisecond

	// All of a machine's long transfers rest together now and then. A queue that never
	// emptied would otherwise come to pass for the length of the way.
	rest, restEvery = 200 * time.Millisecond, 4 * time.Second

	second = int64(time.Second)
)

// Estimate is a token bucket whose rate follows the queue on the way. Fresh input goes
// first, and never asks. Resends and detours get what is spare, but only half of it while
// messages are waiting. Loss alone cuts the rate only when it is severe, as on a radio
// link it says nothing about queues.
//
// The zero value is ready.
type Estimate struct {
	start, rate int64
	// Tokens are bytes times nanoseconds a second, so that the shortest step earns some.
	tokens, halfTokens         int64
	refilledAt                 time.Duration
	streamsSince, streamsUntil time.Duration

	limited   bool          // something had to wait since the last Observe
	used      bool          // something was spent since the last cut
	testedAt  time.Duration // when something last had to wait
	wantedAt  time.Duration // the same, but not moved by halfLife
	busySince time.Duration

	tightUntil, chokedUntil time.Duration
	steering
}

// StartAt sets the rate at which to begin, if nothing has been sent yet.
func (e *Estimate) StartAt(rate int) {
	if e.start == 0 {
		e.start = int64(max(rate, MinRate))
		e.rate, e.tokens = e.start, e.start*int64(burst)
	}
}

// Rate is the estimate, in bytes a second.
func (e *Estimate) Rate() int { return int(e.rate) }

// Burst is the number of bytes that may leave together.
func (e *Estimate) Burst() int { return int(e.rate * int64(burst) / second) }

// Tight reports whether the link has lately been full.
func (e *Estimate) Tight(now time.Duration) bool { return now < e.tightUntil }

// Choked reports whether the link has lately been too narrow even for its fresh input.
func (e *Estimate) Choked(now time.Duration) bool { return now < e.chokedUntil }

// Spare is the number of bytes that resends and detours may take now. It is negative
// while there is a debt.
func (e *Estimate) Spare(now time.Duration) int {
	if e.refill(now); now < e.streamsUntil {
		return int(e.halfTokens / second)
	}
	e.halfTokens = 0
	return int(e.tokens / second)
}

func (e *Estimate) refill(now time.Duration) {
	e.StartAt(HomeRate)
	if now-e.testedAt >= halfLife {
		halvings := min((now-e.testedAt)/halfLife, 32)
		e.rate, e.testedAt = max(e.rate>>halvings, min(e.rate, e.start)), now
	}
	if gap := now - e.refilledAt; gap > 0 {
		earned, full := e.rate*int64(min(gap, time.Second)), e.rate*int64(burst)
		if gap <= maxSaved {
			full = max(full, earned)
		}
		e.tokens, e.halfTokens, e.refilledAt = min(e.tokens+earned, full), min(e.halfTokens+earned/2, full), now
	}
}

// AllowsChunk reports whether a piece of a message may be sent. If not, the estimate tries for more.
func (e *Estimate) AllowsChunk(now time.Duration) bool {
	e.refill(now)
	if now >= e.streamsUntil {
		e.streamsSince = now
	}
	e.streamsUntil = now + 2*maxSaved
	if now%restEvery < rest && now-e.streamsSince > restEvery/2 && now-e.wantedAt < time.Second { // a trickle of messages builds none
		return false
	}
	if e.tokens <= 0 {
		e.Want(now)
	}
	return e.tokens > 0
}

// SpendOnChunk notes that a piece of so many bytes was sent.
func (e *Estimate) SpendOnChunk(size int) { e.tokens, e.used = e.tokens-int64(size)*second, true }

// Allows reports whether so many bytes are spare. If not, the estimate tries for more.
func (e *Estimate) Allows(now time.Duration, size int) bool {
	if e.Spare(now) >= size {
		return true
	}
	e.Want(now)
	return false
}

// Want notes that more would be sent if the estimate were higher.
func (e *Estimate) Want(now time.Duration) {
	if now-e.testedAt > time.Second {
		e.busySince = now
	}
	e.limited, e.testedAt, e.wantedAt = true, now, now
}

// Window is the number of bytes that may be unacknowledged on a link whose round trip is
// this while it is idle. A queue holds the acks up, and so stops its own growth at once.
func (e *Estimate) Window(roundTrip time.Duration) int {
	return int(e.rate * int64(roundTrip+burst) / second)
}

// Spend notes that so many bytes were resent or passed on, spare or not.
func (e *Estimate) Spend(size int) {
	e.SpendOnChunk(size)
	e.halfTokens -= int64(size) * second
}
