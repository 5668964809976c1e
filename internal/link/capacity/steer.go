package capacity

import (
	"cmp"
	"time"
)

const (
	// tightFor is how long a link counts as tight after it last showed its limit, and
	// chokedFor likewise.
	tightFor, chokedFor = 5 * time.Second, 20 * time.Second
	// A queue of deepQueue brings a few cuts even while it does not grow, for it may be full.
	deepQueue, maxBlindCuts = 100 * time.Millisecond, 2
	// A shorter wait that has not grown for steadyAfter is taken for a longer way.
	steadyAfter = time.Second
)

// steering is what moves an [Estimate]'s rate.
type steering struct {
	ceiling   int64    // the limit that the last cut found, or 0
	earlier   [2]int64 // the rate at the last two times that were a round trip apart
	earlierAt time.Duration

	queue     time.Duration // the least since it last grew
	blindCuts int           // that this queue has brought without growing

	observedAt, judgedAt, cutAt, calmAt time.Duration
}

// Signs are what a link's latest packets show.
type Signs struct {
	RoundTrip time.Duration // with the queues as they are
	Queue     time.Duration // how long our packets wait on their way
	Waited    bool          // the very last has, which may be chance
	Overflow  bool          // more is lost than the link's usual loss explains
}

// Observe moves the rate.
func (e *Estimate) Observe(now time.Duration, signs Signs) {
	elapsed, limited := min(now-e.observedAt, maxSaved), e.limited
	e.observedAt, e.limited = now, false
	if limited && now-e.earlierAt >= signs.RoundTrip {
		e.earlier, e.earlierAt = [2]int64{e.rate, e.earlier[0]}, now
	}
	switch {
	case signs.Queue > 0 || signs.Overflow:
		e.backOff(now, signs)
	case !signs.Waited:
		e.queue, e.blindCuts, e.calmAt = 0, 0, now
	}
	steady := signs.Queue < deepQueue && now-max(e.calmAt, e.cutAt) > steadyAfter
	if limited && (e.calmAt == now || steady) && elapsed > 0 && now-e.busySince > signs.RoundTrip {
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
	drains := signs.Queue <= e.queue-e.queue/8
	mayBeFull := deep && e.blindCuts < maxBlindCuts && !drains
	wasDeep, staysFull := e.queue >= deepQueue, e.queue >= 2*deepQueue && !drains
	if e.judgedAt = now; grows || signs.Queue < e.queue {
		e.queue = signs.Queue
	}
	if nothingToCut := !e.used || e.rate == MinRate || e.blindCuts >= maxBlindCuts; nothingToCut && (grows && wasDeep || staysFull) {
		e.chokedUntil = now + chokedFor
	}
	if !e.used || !grows && !mayBeFull && !signs.Overflow {
		return
	}
	if !grows {
		e.blindCuts++
	}
	e.refill(now)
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
