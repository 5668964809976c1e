// Package capacity estimates how much a link carries beside its fresh input. A WebRTC
// channel that is tuned for inputs has no congestion control, so this is all there is.
package capacity

import (
	"cmp"
	"time"
)

// Rates are in bytes a second, with each packet's overhead.
const (
	// HomeRate is where the links of a player's machine start, together. It overfills a
	// line of 64 kbit/s by less than a queue shows before the first cut.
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
	// tightFor is how long a link counts as tight after it last showed its limit.
	tightFor  = 5 * time.Second
	chokedFor = 20 * time.Second
	// halfLife is that of a rate which nothing has used up, and so put to the test.
	halfLife = 10 * time.Second
	// burst is how much of the rate may leave at once, and maxSaved how much a slow loop
	// can make up for.
	burst, maxSaved = 30 * time.Millisecond, 120 * time.Millisecond
	// A queue of deepQueue brings a few cuts even while it does not grow, for it may be full.
	deepQueue, maxBlindCuts = 100 * time.Millisecond, 2

	second = int64(time.Second)
)

// Estimate is a token bucket whose rate follows the queue on the way. Resends, detours
// and messages draw from it; fresh input goes first, and never asks. Loss alone cuts it
// only when it is severe, as on a radio link it says nothing about queues.
//
// The zero value is ready.
type Estimate struct {
	start, rate int64
	ceiling     int64    // the rate before the last cut, or 0
	earlier     [2]int64 // the rate at the last two times that were a round trip apart
	tokens      int64    // in bytes times nanoseconds a second, so that the shortest step earns some

	queue     time.Duration // when it was last judged
	blindCuts int           // that this queue has brought without growing

	refilledAt, observedAt time.Duration
	cutAt, testedAt        time.Duration
	judgedAt               time.Duration
	busySince, earlierAt   time.Duration
	tightUntil             time.Duration
	chokedUntil            time.Duration
	limited                bool // something had to wait since the last Observe
	used                   bool // something was spent since the last cut
}

// Signs are what a link's latest packets show.
type Signs struct {
	RoundTrip time.Duration // with the queues as they are
	Queue     time.Duration // how long our packets wait on their way
	Waited    bool          // the very last has, which may be chance
	Overflow  bool          // more is lost than the link's usual loss explains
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

// Spare is the number of bytes that may be sent now. It is negative while there is a debt.
func (e *Estimate) Spare(now time.Duration) int {
	e.StartAt(HomeRate)
	if now-e.testedAt >= halfLife {
		halvings := min((now-e.testedAt)/halfLife, 32)
		e.rate, e.testedAt = max(e.rate>>halvings, min(e.rate, e.start)), now
	}
	if gap := now - e.refilledAt; gap > 0 {
		earned := e.rate * int64(min(gap, time.Second))
		full := e.rate * int64(burst)
		if gap <= maxSaved {
			full = max(full, earned)
		}
		e.tokens, e.refilledAt = min(e.tokens+earned, full), now
	}
	return int(e.tokens / second)
}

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
	e.limited, e.testedAt = true, now
}

// Window is the number of bytes that may be unacknowledged on a link whose round trip is
// this while it is idle. A queue holds the acks up, and so stops its own growth at once.
func (e *Estimate) Window(roundTrip time.Duration) int {
	return int(e.rate * int64(roundTrip+burst) / second)
}

// Spend notes that so many bytes were sent, spare or not.
func (e *Estimate) Spend(size int) { e.tokens, e.used = e.tokens-int64(size)*second, true }

// Observe moves the rate.
func (e *Estimate) Observe(now time.Duration, signs Signs) {
	elapsed, limited := min(now-e.observedAt, maxSaved), e.limited
	e.observedAt, e.limited = now, false
	if limited && now-e.earlierAt >= signs.RoundTrip {
		e.earlier, e.earlierAt = [2]int64{e.rate, e.earlier[0]}, now
	}
	if signs.Queue > 0 || signs.Overflow {
		e.backOff(now, signs)
		return
	}
	if signs.Waited {
		return
	}
	e.queue, e.blindCuts = 0, 0
	if limited && elapsed > 0 && now-e.busySince > signs.RoundTrip {
		e.grow(now, elapsed, signs.RoundTrip)
	}
}

func (e *Estimate) backOff(now time.Duration, signs Signs) {
	e.tightUntil = now + tightFor
	if e.judgedAt > 0 && now-e.judgedAt <= signs.RoundTrip {
		return // the last cut has yet to show
	}
	// A wait that stays as it is may be a longer way, which no cut would shorten.
	deep, grows := signs.Queue >= deepQueue, signs.Queue > e.queue+e.queue/8+2*time.Millisecond
	mayBeFull := deep && e.blindCuts < maxBlindCuts && signs.Queue > e.queue-e.queue/8
	wasDeep := e.queue >= deepQueue
	e.queue, e.judgedAt = signs.Queue, now
	if grows && wasDeep && (!e.used || e.rate == MinRate) {
		e.chokedUntil = now + chokedFor
	}
	if !e.used || !grows && !mayBeFull && !signs.Overflow {
		return
	}
	if !grows {
		e.blindCuts++
	}
	e.Spare(now)
	// The queue that shows now was built at the rate of a round trip ago. The deeper it
	// is, the further that was over the limit.
	trip := int64(max(signs.RoundTrip, signs.Queue, time.Millisecond))
	e.ceiling = min(e.rate, cmp.Or(e.earlier[1], e.rate)) * (trip - int64(signs.Queue)*2/3) / trip
	e.rate, e.cutAt, e.used = max(e.ceiling*4/5, MinRate), now, false
	e.tokens = min(e.tokens, -e.rate*int64(min(signs.Queue, deepQueue))) // a pause drains the queue
}

// grow is quick where the link is unknown or was fine, and slow near the last ceiling,
// so that the queue which finds the limit is a short one.
func (e *Estimate) grow(now, elapsed, roundTrip time.Duration) {
	const perTrip, leastPercent, leastBytes = 33, 8, 300
	percent := perTrip * second / int64(roundTrip+20*time.Millisecond) // in a second
	if e.ceiling > 0 && e.rate >= e.ceiling*9/10 {
		tenths := int64(min(now-e.cutAt, time.Minute) / (time.Second / 10))
		percent = min(percent, leastPercent+5*tenths*tenths/100)
	}
	e.rate = min(e.rate+max((e.rate*percent/100+leastBytes)*int64(elapsed)/second, 1), maxRate)
	if e.Tight(now) {
		e.tightUntil = now + tightFor // it has not yet been seen to carry all
	}
}
