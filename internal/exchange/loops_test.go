package exchange_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
)

func TestALoopThatUpdatesInBurstsCostsNoSpeed(t *testing.T) {
	for burst := 2; burst <= 6; burst++ {
		eachLayout(t, rig.Trip(120, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
			peers := r.AddAll(rig.Adaptive)
			peers[0].Burst = burst
			r.Run(10 * time.Second)
			calls := r.Tally(peers[1])
			assert.Greater(t, speed(r, peers[1], 20*time.Second), 0.98, "bursts of %d", burst)
			assert.Less(t, calls.Idle, 20, "bursts of %d", burst)
			assert.Empty(t, peers[1].Saw(tandem.Slowed))
		})
	}
}

func TestFreezesInARowDoNotFastForward(t *testing.T) {
	for _, gaps := range [][]time.Duration{{500 * ms, 500 * ms}, {3 * time.Second, 3 * time.Second}, {400 * ms, time.Second, 2 * time.Second}} {
		eachMode(t, netsim.Link{}, rig.Seats(1), func(t *testing.T, r *rig.Rig) {
			p := r.Add(0)
			r.Run(3 * time.Second)
			calls := r.Tally(p)
			for _, gap := range gaps {
				before := calls.Count
				p.Frozen = true
				r.Run(gap)
				p.Frozen = false
				r.Until(time.Second, "one call", func() bool { return calls.Count > before })
			}
			r.Run(time.Second)
			assert.LessOrEqual(t, calls.MaxFrames, 4, "after %v", gaps)
		})
	}
}

func TestAShortDelayDeepensOnlyItsOwnersRollbacks(t *testing.T) {
	play := func(delay int) (depths [2]float64, seen tandem.PeerStats) {
		r := rig.New(t, 1, rig.Trip(180, 0.01), 0, 1)
		a, b := r.Add(0, rig.Delay(delay)), r.Add(1, rig.Delay(4))
		r.Run(20 * time.Second)
		ofA, ofB := r.Tally(a), r.Tally(b)
		r.Run(20 * time.Second)
		return [2]float64{ofA.MeanDepth(), ofB.MeanDepth()}, b.Stats().Peers[0]
	}
	equal, _ := play(4)
	unequal, seen := play(0)
	assert.InDelta(t, equal[1], unequal[1], 1)
	assert.InDelta(t, equal[0]+4, unequal[0], 1)
	assert.Zero(t, seen.Delay)
	assert.InDelta(t, -4, seen.FrameAdvantage, 1)
}

func TestPeerStatsShowTheOthersDelay(t *testing.T) {
	eachMode(t, rig.Trip(200, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		a, b := r.Add(0, rig.Adaptive), r.Add(1, rig.Delay(3))
		r.Run(10 * time.Second)
		assert.Equal(t, []int{a.Stats().Delay, 3}, []int{b.Stats().Peers[0].Delay, a.Stats().Peers[0].Delay})
		assert.InDelta(t, 0, a.Stats().Peers[0].FrameAdvantage+b.Stats().Peers[0].FrameAdvantage, 0.5)
	})
}

func TestTheAdaptiveDelayByRoundTrip(t *testing.T) {
	for trip, want := range map[int]int{50: 0, 100: 0, 150: 2, 200: 3, 250: 5} {
		r := rig.New(t, 1, rig.Trip(trip, 0), 0, 1)
		peers := r.AddAll(rig.Adaptive)
		r.Run(10 * time.Second)
		assert.Equal(t, want, peers[0].Stats().Delay, "at %d ms", trip)
	}
}
