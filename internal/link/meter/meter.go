// Package meter measures one link: round trip, jitter, loss, and the difference
// between the two machines' clocks.
package meter

import (
	"time"

	"github.com/tandem/tandem/internal/wire"
)

const (
	tick = 250 * time.Microsecond
	// maxInterval is the most that a 16-bit count of ticks tells apart with certainty.
	maxInterval = 8 * time.Second
	// settled is the number of samples after which an average moves at its final, slow pace.
	settled = 16
)

// Meter's zero value is ready. All times are on the local clock unless named otherwise.
type Meter struct {
	RoundTrip time.Duration // smoothed
	Jitter    time.Duration // mean deviation of the round trip

	queue   queue
	samples int

	stamped   bool
	stamp     time.Duration // the newest Sent, on the peer's clock
	stampedAt time.Duration
	skew      time.Duration // the peer's clock less ours
	skews     int
	outliers  int // in a row on one side, with its sign

	seq                uint8
	seen               uint64 // bit i: packet seq-i arrived
	expected, received int
}

// Measured reports whether a round trip has been timed.
func (m *Meter) Measured() bool { return m.samples > 0 }

// Stamp fills in the wall-clock fields of an outgoing timing.
func (m *Meter) Stamp(t *wire.Timing, now time.Duration) {
	t.Sent = uint16(now / tick)
	t.HasEcho = m.stamped && now-m.stampedAt < maxInterval
	t.Echo = uint16((m.stamp + now - m.stampedAt) / tick)
}

// Observe takes a timing that arrived at the given time, and returns when it was
// sent. It reports false for one that is stale, or if that cannot be told yet.
func (m *Meter) Observe(t *wire.Timing, at time.Duration) (time.Duration, bool) {
	expected := (m.stamp + at - m.stampedAt) / tick
	stamp := (expected + time.Duration(int16(t.Sent-uint16(expected)))) * tick
	if m.stamped && stamp <= m.stamp && at-m.stampedAt < maxInterval {
		return 0, false
	}
	bunched := m.stamped && at-m.stampedAt < (stamp-m.stamp)/4
	m.stamped, m.stamp, m.stampedAt = true, stamp, at
	if trip := time.Duration(int16(uint16(at/tick)-t.Echo)) * tick; t.HasEcho && trip > -maxInterval/8 {
		trip = max(trip, 0)
		m.addTrip(trip, bunched)
		m.queue.add(trip, t.Sent-t.Echo, at)
		// Half a round trip is a good guess at one way only when neither way was held up.
		if trip <= m.RoundTrip+time.Millisecond {
			m.addSkew(stamp + trip/2 - at)
		}
	}
	return stamp - m.skew, m.skews > 0
}

// addTrip lets no single hold-up move the averages far, while a lasting change soon does.
// bunched means that the packet came in one lump with the one before: all that a link
// held back tell of the same hold-up.
func (m *Meter) addTrip(trip time.Duration, bunched bool) {
	const minSamples, slack = 4, 20 * time.Millisecond
	if plausible := m.RoundTrip + 4*m.Jitter + slack; trip > plausible && m.samples >= minSamples {
		if bunched {
			return
		}
		trip = plausible
	}
	m.samples = min(m.samples+1, settled)
	if m.samples > 1 {
		m.Jitter += ((trip - m.RoundTrip).Abs() - m.Jitter) / time.Duration(m.samples)
	}
	m.RoundTrip += (trip - m.RoundTrip) / time.Duration(m.samples)
}

func (m *Meter) addSkew(skew time.Duration) {
	const (
		outlier = 10 * time.Millisecond
		jump    = 500 * time.Millisecond // no queue explains this: a clock was set
		trend   = 4                      // nor so many outliers in a row: a clock runs at another speed
	)
	step := skew - m.skew
	if step.Abs() > jump {
		m.skews = 0
	}
	switch {
	case step > outlier:
		m.outliers = max(m.outliers, 0) + 1
	case step < -outlier:
		m.outliers = min(m.outliers, 0) - 1
	default:
		m.outliers = 0
	}
	if max(m.outliers, -m.outliers) >= trend {
		m.skews = min(m.skews, 1)
	}
	if m.skews == settled {
		step = min(max(step, -outlier), outlier)
	}
	m.skews = min(m.skews+1, settled)
	m.skew += step / time.Duration(m.skews)
}

// Count notes the arrival of the packet with this sequence number.
func (m *Meter) Count(seq uint8) {
	const (
		memory = 512 // packets
		outage = 16  // a longer gap says nothing more about the odds of the next packet
	)
	ahead := int(int8(seq - m.seq))
	switch {
	case m.seen == 0 || ahead <= -64:
		m.seq, m.seen = seq, 1
		m.expected++
	case ahead > 0:
		m.seq, m.seen = seq, m.seen<<ahead|1
		m.expected += min(ahead, outage)
	case m.seen>>-ahead&1 == 0:
		m.seen |= 1 << -ahead
	default:
		return
	}
	m.received++
	if m.expected >= memory {
		m.expected, m.received = m.expected/2, m.received/2
	}
}

// Loss is the share of recent packets that did not arrive.
func (m *Meter) Loss() float64 {
	if m.received >= m.expected {
		return 0
	}
	return float64(m.expected-m.received) / float64(m.expected)
}
