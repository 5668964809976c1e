package meter

import (
	"time"
)

// baseMemory is how long the least delay is remembered, at least. A longer way is told
// from a queue only by outlasting that. Few ways grow by longWait, so that must last longer.
const (
	baseMemory     = 5 * time.Second
	longWait       = 250 * time.Millisecond
	longWaitMemory = 30 * time.Second
)

// queueSign is the least wait that counts as a queue.
const queueSign = 12 * time.Millisecond

// queue measures how long our packets wait on their way, beyond the least that they have.
// One way's delay drifts with the clocks, and a round trip includes the peer's queue, so
// only what both show counts.
type queue struct {
	bases   [2]time.Duration // the least round trip of this period, and of the one before
	basesAt time.Duration
	oneWay  uint16 // the least, in ticks, plus the difference of the clocks

	trip    time.Duration    // the latest
	recent  [3]time.Duration // waits, the latest first
	noise   time.Duration    // mean difference between two round trips in a row
	samples int
}

func (q *queue) add(trip time.Duration, oneWay uint16, at time.Duration) {
	if q.samples == 0 {
		*q = queue{bases: [2]time.Duration{trip, trip}, basesAt: at, oneWay: oneWay, trip: trip}
	}
	if age := at - q.basesAt; age >= longWaitMemory || age >= baseMemory && q.recent[0] < longWait {
		q.bases, q.basesAt = [2]time.Duration{trip, q.bases[0]}, at
	}
	// A queue that is building is no noise, so a step counts only so far.
	q.samples = min(q.samples+1, settled)
	q.noise += (min((trip-q.trip).Abs(), 2*q.noise+10*time.Millisecond) - q.noise) / time.Duration(q.samples)

	q.trip, q.bases[0] = trip, min(q.bases[0], trip)
	wait := min(max(time.Duration(int16(oneWay-q.oneWay))*tick, 0), trip-q.floor())
	q.oneWay = oneWay - uint16(wait/tick)
	// One late packet is echoed until the next arrives, and must not count several times.
	if echoedAgain := (wait-q.recent[0]).Abs() <= tick && wait > q.recent[2]+tick && wait < longWait/2; !echoedAgain {
		q.recent = [3]time.Duration{wait, q.recent[0], q.recent[1]}
	}
}

// Queue is how long our last few packets have all waited on their way, or 0 if jitter
// explains it.
func (m *Meter) Queue() time.Duration {
	q := &m.queue
	if wait := min(q.recent[0], q.recent[1], q.recent[2]); wait > queueSign+3*q.noise {
		return wait - q.noise
	}
	return 0
}

// Patience is how long an answer may take, with the queues as they are.
func (m *Meter) Patience() time.Duration { return max(m.RoundTrip+2*m.Jitter, m.queue.trip) }

// Floor is the least of the recent round trips.
func (m *Meter) Floor() time.Duration { return m.queue.floor() }

func (q *queue) floor() time.Duration { return min(q.bases[0], q.bases[1]) }

// Waited reports whether the latest packet waited for longer than jitter explains.
func (m *Meter) Waited() bool { return m.queue.recent[0] > queueSign/2+2*m.queue.noise }

// Present is the round trip and the jitter, but for the seconds in which their averages still
// show a queue that has gone.
func (m *Meter) Present() (roundTrip, jitter time.Duration) {
	const stale = 100 * time.Millisecond
	q := &m.queue
	if lately := max(q.trip, q.floor()+max(q.recent[0], q.recent[1], q.recent[2])); m.RoundTrip+2*m.Jitter > lately+4*q.noise+stale {
		return min(m.RoundTrip, lately), min(m.Jitter, q.noise)
	}
	return m.RoundTrip, m.Jitter
}
