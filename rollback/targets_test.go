package rollback_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
)

// figures are one peer's, as the mean of both, over 9,000 calls after 600.
type figures struct {
	bytesPerSecond, packetsPerSecond float64
	frozen                           float64 // calls that ran no frame
	single                           float64 // share of calls that ran exactly one
	allocations                      uint64
	rollbacks                        float64
}

func measure(t *testing.T, seed uint64, link netsim.Link, callJitter time.Duration, tweaks ...func(*rig.Config)) figures {
	const warmUp, calls, rate = 600, 9000, 60
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	r := rig.New(t, seed, link, 0, 1)
	r.Bare = true
	peers := r.AddAll(append(tweaks, func(c *rig.Config) {
		c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			return append(dst, pads.Digital(int(p), int(f))...)
		}
	})...)
	for _, p := range peers {
		p.Jitter = callJitter
	}
	r.Run(warmUp * time.Second / rate)

	var byFrames [3]int
	var sent [2]netsim.Stats
	var rollbacks [2]int64
	for i, p := range peers {
		sent[i], rollbacks[i] = r.Net.Endpoint(p.ID).Stats(), p.Stats().Rollbacks
		last := p.Frame()
		p.After = func() {
			byFrames[min(p.Frame()-last, 2)]++
			last = p.Frame()
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.Run(calls * time.Second / rate)
	runtime.ReadMemStats(&after)

	got := figures{frozen: float64(byFrames[0]) / 2, single: float64(byFrames[1]) / (2 * calls), allocations: after.Mallocs - before.Mallocs}
	for i, p := range peers {
		require.NoError(t, p.Err)
		stats := r.Net.Endpoint(p.ID).Stats()
		got.rollbacks += float64(p.Stats().Rollbacks-rollbacks[i]) / 2
		got.bytesPerSecond += float64(stats.BytesSent-sent[i].BytesSent) * rate / calls / 2
		got.packetsPerSecond += float64(stats.PacketsSent-sent[i].PacketsSent) * rate / calls / 2
	}
	t.Logf("%+v", got)
	return got
}

func TestTrafficAndSmoothness(t *testing.T) {
	for _, callJitter := range []time.Duration{0, 6 * time.Millisecond} {
		got := measure(t, 1, rig.Trip(100, 0.05), callJitter)
		assert.LessOrEqual(t, got.bytesPerSecond, 560.0)
		assert.LessOrEqual(t, got.packetsPerSecond, 40.0)
		assert.GreaterOrEqual(t, got.single, 0.999)
		// The runtime and the simulated network make a few. One a second would be 300.
		assert.LessOrEqual(t, got.allocations, uint64(30))
	}
}

func TestLeavingPacketsOutAddsNoRollback(t *testing.T) {
	// A peer with a predictor of its own gets every packet.
	everyPacket := func(c *rig.Config) {
		c.Predict = func(_ tandem.Player, last []byte, _ int, dst []byte) []byte { return append(dst, last...) }
	}
	var with, without float64
	for seed := range uint64(8) {
		with += measure(t, seed, rig.Trip(100, 0.05), 0).rollbacks / 8
		without += measure(t, seed, rig.Trip(100, 0.05), 0, everyPacket).rollbacks / 8
	}
	t.Logf("%.1f rollbacks, against %.1f", with, without)
	assert.LessOrEqual(t, with, without*1.003, "other packets are lost, which alone moves it by so much")
}

func TestFrozenFrames(t *testing.T) {
	trace := func(name string) *netsim.Trace {
		trace, err := traces.Link(name)
		require.NoError(t, err)
		return trace
	}
	for _, c := range []struct {
		name         string
		link         netsim.Link
		real, madeUp float64 // the most frozen frames allowed
	}{
		{"200 ms and 10% loss", rig.Trip(200, 0.1), 2, 2},
		{"starlink", netsim.Link{Trace: trace("starlink")}, 640, 900},
		{"wifi", netsim.Link{Delay: 30 * time.Millisecond, Trace: trace("wifi-2ghz")}, 100, 400},
	} {
		t.Run(c.name, func(t *testing.T) {
			const seeds = 8
			frozen, most := 0.0, c.madeUp
			for seed := range uint64(seeds) {
				frozen += measure(t, seed, c.link, 0).frozen / seeds
			}
			if traces.Real() {
				most = c.real
			}
			t.Logf("mean: %.1f frozen frames", frozen)
			assert.LessOrEqual(t, frozen, most)
		})
	}
}
