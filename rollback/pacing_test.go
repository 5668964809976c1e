package rollback_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
)

func TestRollbackDepthsEvenOut(t *testing.T) {
	for name, upset := range map[string]func(*rig.Rig, *rig.Peer){
		"a fast clock": func(_ *rig.Rig, b *rig.Peer) { b.Drift = 0.001 },
		"a slow clock": func(_ *rig.Rig, b *rig.Peer) { b.Drift = -0.001 },
		"a late start": func(r *rig.Rig, b *rig.Peer) {
			r.Net.SetLink(0, 1, netsim.Link{Delay: 50*time.Millisecond + 4*time.Second/60})
			r.Until(time.Second, "starting", func() bool { return b.Frame() > 0 })
			r.Net.SetLink(0, 1, rig.Trip(100, 0))
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(12) {
				r := rig.New(t, seed, rig.Trip(100, 0), 0, 1)
				a, b := r.Add(0, rig.Delay(0)), r.Add(1, rig.Delay(0))
				upset(r, b)
				r.Run(5 * time.Second)
				for range 12 {
					ca, cb := r.Tally(a), r.Tally(b)
					r.Run(5 * time.Second)
					require.InDelta(t, ca.MeanDepth(), cb.MeanDepth(), 1.01)
				}
			}
		})
	}
}

// Loops that are much faster than the match show how well the frames themselves line up.
func TestOffsetsOfLessThanAFrameAreCorrected(t *testing.T) {
	for seed := range uint64(5) {
		r := rig.New(t, seed, rig.Trip(100, 0.05), 0, 1)
		peers := r.AddAll()
		var reached [2]time.Time
		for i, p := range peers {
			p.Period = time.Millisecond
			p.After = func() {
				if p.Frame() == 600 && reached[i].IsZero() {
					reached[i] = r.Net.Now()
				}
			}
		}
		peers[1].Drift = 0.0005
		r.Reach(610, peers...)
		assert.Less(t, reached[0].Sub(reached[1]).Abs(), 3*time.Millisecond)
	}
}

func TestALoopOfAnyRateKeepsTheMatchsSpeed(t *testing.T) {
	for _, rate := range []float64{20, 30, 55, 59, 59.94, 62.5, 75, 144, 1000} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			r := rig.New(t, 1, rig.Trip(60, 0), 0, 1)
			a, b := r.Add(0), r.Add(1)
			b.Period = time.Duration(float64(time.Second) / rate)
			r.Run(3 * time.Second)
			ca, cb := r.Tally(a), r.Tally(b)
			r.Run(20 * time.Second)
			assert.InDelta(t, 1200, ca.Frames, 12)
			assert.InDelta(t, 1200, cb.Frames, 12)
			assert.LessOrEqual(t, ca.LongestIdle, 1)
			assert.Empty(t, a.Saw(tandem.Slowed))
		})
	}
}

func TestJitterAndASpikeDoNotFreezeTheMatch(t *testing.T) {
	for seed := range uint64(10) {
		link := netsim.Link{Delay: 30 * time.Millisecond, Jitter: 20 * time.Millisecond}
		r := rig.New(t, seed, link, 0, 1)
		a, b := r.Add(0), r.Add(1)
		r.Run(3 * time.Second)
		ca, cb := r.Tally(a), r.Tally(b)
		r.Run(10 * time.Second)
		r.Net.SetAll(netsim.Link{Delay: link.Delay + 100*time.Millisecond, Jitter: link.Jitter})
		r.Run(100 * time.Millisecond)
		r.Net.SetAll(link)
		r.Run(10*time.Second - 100*time.Millisecond)
		for _, c := range []*rig.Calls{ca, cb} {
			assert.LessOrEqual(t, c.LongestIdle, 1)
			assert.InDelta(t, 1200, c.Frames, 12)
		}
	}
}

func TestAHiddenTab(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), 0, 1)
	a, b := r.Add(0), r.Add(1)
	hide := func(d time.Duration) {
		b.Frozen = true
		r.Run(d)
		b.Frozen = false
	}
	r.Run(2 * time.Second)
	cb := r.Tally(b)
	hide(4 * time.Second)
	require.Len(t, a.Saw(tandem.Interrupted), 1)
	assert.Equal(t, []tandem.Player{1}, a.WaitingFor())
	r.Run(3 * time.Second)
	assert.Len(t, a.Saw(tandem.Restored), 1)
	assert.Empty(t, b.Saw(tandem.Interrupted))
	assert.LessOrEqual(t, cb.MaxFrames, 4)
	assert.InDelta(t, int(a.Frame()), int(b.Frame()), 2)

	hide(20 * time.Second)
	r.Run(time.Second)
	require.ErrorIs(t, b.Err, tandem.ErrDropped)
	require.Len(t, a.Saw(tandem.Left), 1)
	assert.Equal(t, tandem.TimedOut, a.Saw(tandem.Left)[0].Reason)
	r.Finish(a)
	r.Verified(b)
}

func TestOfflinePlayRunsOneFrameACall(t *testing.T) {
	r := rig.New(t, 1, netsim.Link{}, 0, 1, tandem.NoPeer, 7)
	p := r.Add(0, func(c *rig.Config) { c.Transport, c.Delay = nil, inputbuf.Delay{} })
	c := r.Tally(p)
	r.Run(10 * time.Second)
	assert.Equal(t, []int{600, 600, 1}, []int{c.Count, c.Frames, c.MaxFrames})
	assert.Equal(t, []tandem.Player{0, 1, 3}, p.Players())
	assert.Zero(t, p.Game.Loads)
	r.Finish(p)
}

func TestFractionRisesThroughAFrame(t *testing.T) {
	r := rig.New(t, 1, netsim.Link{}, 0)
	r.Match.Rate = 20
	p := r.Add(0)
	p.Period = 5 * time.Millisecond
	r.Run(time.Second)
	last := float64(p.Frame()) + p.Fraction()
	p.After = func() {
		position := float64(p.Frame()) + p.Fraction()
		require.InDelta(t, 0.1, position-last, 0.02)
		last = position
	}
	r.Run(time.Second)
}
