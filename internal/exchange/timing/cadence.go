package timing

import (
	"time"

	"github.com/tandem/tandem/internal/link/pace"
)

const (
	maxPeriod = 100 * time.Millisecond
	// restPeriod is the time between packets while everyone thinks about a turn.
	restPeriod = 250 * time.Millisecond
)

// Cadence says when a round of packets goes out: at once with new inputs, and
// otherwise often enough that no healthy peer seems silent.
type Cadence struct {
	rate                    pace.Rate
	period, maxGap, restGap time.Duration
	dueAt                   time.Duration
	rests                   bool
	urgent                  bool
}

// NewCadence fits at least four packets into the shortest timeout.
func NewCadence(rate pace.Rate, shortestTimeout time.Duration) *Cadence {
	c := &Cadence{rate: rate}
	c.FitInto(shortestTimeout)
	return c
}

// FitInto is for a timeout that has changed. It comes before any AllowRests.
func (c *Cadence) FitInto(shortestTimeout time.Duration) {
	c.period = min(c.rate.Period(), maxPeriod, shortestTimeout/4)
	c.maxGap, c.restGap = c.period, max(min(restPeriod, shortestTimeout/4), c.period)
}

// AllowRests is for a match that is played in turns.
func (c *Cadence) AllowRests() { c.maxGap, c.rests = c.restGap, true }

// AllowsRests reports whether AllowRests was called.
func (c *Cadence) AllowsRests() bool { return c.rests }

// Period is the usual time between packets: a frame, or less at low rates.
func (c *Cadence) Period() time.Duration { return c.period }

// MaxGap is the longest time between a healthy peer's packets.
func (c *Cadence) MaxGap() time.Duration { return c.maxGap }

// ChokedGap is the least time between rounds on a link that cannot carry them all. It
// lets every third one through, unless the peer would then seem silent.
func (c *Cadence) ChokedGap() time.Duration { return min(c.period*5/2, c.restGap-c.period) }

// MaxQuiet is how many rounds in a row a peer may leave out without seeming silent.
func (c *Cadence) MaxQuiet() int { return int(c.restGap/c.period) - 1 }

// Hurry says that there is something new to send.
func (c *Cadence) Hurry() { c.urgent = true }

// Due reports whether a round goes out now. While resting, rounds are MaxGap apart,
// new inputs or not. While frames are flowing, the next one's are worth waiting for.
func (c *Cadence) Due(now time.Duration, resting, flowing bool) bool {
	slack := c.period / 8
	dueAt := c.dueAt - slack
	if resting {
		dueAt, c.urgent = dueAt+c.maxGap-c.period, false
	}
	if flowing {
		dueAt += c.period / 2
	}
	if !c.urgent && now < dueAt {
		return false
	}
	if c.urgent || c.dueAt < now-slack {
		c.dueAt = now
	}
	c.dueAt, c.urgent = c.dueAt+c.period, false
	return true
}
