package capacity

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const ms = time.Millisecond

// line is a bottleneck of so many bytes a second, whose queue shows a round trip later.
type line struct {
	Estimate
	rate           int
	extra          time.Duration // of the way, since the least was measured
	resends        bool
	now, queue     time.Duration
	waits          []time.Duration
	chunks, resent int
	deepest        time.Duration
}

func (l *line) run(d time.Duration) {
	const step, trip, size = 10 * ms, 100 * ms, 200
	for end := l.now + d; l.now < end; l.now += step {
		sent := 0
		for ; l.resends && l.Allows(l.now, 1); l.resent, sent = l.resent+size, sent+size {
			l.Spend(size)
		}
		for ; l.AllowsChunk(l.now); l.chunks, sent = l.chunks+size, sent+size {
			l.SpendOnChunk(size)
		}
		l.queue = max(l.queue+time.Duration(sent)*time.Second/time.Duration(l.rate)-step, 0)
		l.waits, l.deepest = append(l.waits, l.queue+l.extra), max(l.deepest, l.queue)
		wait := l.waits[max(len(l.waits)-int(trip/step), 0)]
		signs := Signs{RoundTrip: trip + wait, Waited: wait > 6*ms}
		if wait > 12*ms {
			signs.Queue = wait
		}
		l.Observe(l.now, signs)
	}
}

func TestTheRateFindsTheLimitAndKeepsTheQueueShort(t *testing.T) {
	for _, rate := range []int{20_000, 100_000, 500_000} {
		l := line{rate: rate}
		l.run(10 * time.Second)
		l.chunks, l.deepest = 0, 0
		l.run(20 * time.Second)
		assert.InDelta(t, 0.85, float64(l.chunks)/20/float64(rate), 0.15)
		assert.Less(t, l.deepest, 80*ms)
		assert.True(t, l.Tight(l.now))
		assert.False(t, l.Choked(l.now))
	}
}

func TestALongerWayIsNoQueue(t *testing.T) {
	l := line{rate: 10 * maxRate}
	l.run(time.Second)
	before := l.Rate()
	l.extra = 40 * ms
	l.run(4 * time.Second)
	assert.Greater(t, l.Rate(), before)
}

func TestResendsLeaveHalfToMessages(t *testing.T) {
	l := line{rate: 50_000, resends: true}
	l.run(20 * time.Second)
	assert.InEpsilon(t, l.chunks, l.resent, 0.2)
}

func TestARateThatIsNotUsedReturnsToItsStart(t *testing.T) {
	l := line{rate: 10 * maxRate}
	l.run(5 * time.Second)
	assert.Equal(t, maxRate, l.Rate())
	l.Spare(l.now + 2*time.Minute)
	assert.Equal(t, HomeRate, l.Rate())
}
