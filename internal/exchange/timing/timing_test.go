package timing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const ms = time.Millisecond

func TestWhenPacketsGoOut(t *testing.T) {
	for _, c := range []struct {
		name                           string
		rate                           pace.Rate
		timeout                        time.Duration
		turns, hurry, resting, flowing bool
		gap                            time.Duration // between the first two rounds
	}{
		{name: "a frame apart, less some slack", rate: 25, timeout: time.Second, gap: 35 * ms},
		{name: "at once with new inputs", rate: 25, timeout: time.Second, hurry: true, gap: ms},
		{name: "later when inputs are about to come", rate: 25, timeout: time.Second, flowing: true, gap: 55 * ms},
		{name: "often at a low rate", rate: 1, timeout: time.Second, gap: 88 * ms},
		{name: "four in a short timeout", rate: 25, timeout: 32 * ms, gap: 7 * ms},
		{name: "rarely at rest, new inputs or not", rate: 25, timeout: 2 * time.Second, turns: true, resting: true, hurry: true, gap: 245 * ms},
		{name: "four in a timeout even at rest", rate: 25, timeout: 400 * ms, turns: true, resting: true, gap: 95 * ms},
	} {
		cadence := NewCadence(c.rate, c.timeout)
		if c.turns {
			cadence.AllowRests()
		}
		require.True(t, cadence.Due(0, false, false), c.name)
		if c.hurry {
			cadence.Hurry()
		}
		gap := ms
		for gap < time.Second && !cadence.Due(gap, c.resting, c.flowing) {
			gap += ms
		}
		assert.Equal(t, c.gap, gap, c.name)
	}
}

func TestOwedFramesRunNoFasterThanTheRoleAllows(t *testing.T) {
	for _, c := range []struct {
		role     lifecycle.Role
		planning bool
		percent  int
	}{
		{lifecycle.Player, false, playerSpeed},
		{lifecycle.Spectator, false, spectatorSpeed},
		{lifecycle.Joiner, false, joinerSpeed},
		{lifecycle.Player, true, planningSpeed},
	} {
		k, run := New(Config{Rate: 100}), tandem.Frame(0)
		for range 100 {
			assert.Equal(t, c.role != lifecycle.Player, k.Advance(10*ms, c.role, c.planning))
			k.ChaseAsJoiner(1_000_000)
			due := k.Due(run)
			run += tandem.Frame(due)
			k.Ran(due, due, run, true)
		}
		assert.InDelta(t, c.percent, int(run), 2, c)
	}
}

func TestTheDelayMovesByOneAFrame(t *testing.T) {
	k := New(Config{Rate: 60, Delay: inputbuf.Fixed(1)})
	k.SetDelay(inputbuf.Fixed(3))
	for _, c := range []struct{ frame, last tandem.Frame }{{0, 1}, {1, 3}, {1, 3}, {2, 5}, {3, 6}} {
		assert.Equal(t, c.last, k.LastInputFor(c.frame), c)
	}
	assert.False(t, k.Adapts())
}

func TestAnAdaptiveDelayFitsTheLinks(t *testing.T) {
	links := Transit{Best: 3, Worst: 9, Shortfall: 2, Measured: true}
	for _, c := range []struct {
		name          string
		policy        Policy
		links         Transit
		wanted, trail int
	}{
		{"prediction absorbs some of the worst", Policy{Absorb: 4}, links, 5, 0},
		{"without it, the best and a trail", Policy{Trail: true}, links, 5, 2},
		{"a guess until they are measured", Policy{}, Transit{}, 2, 0},
		{"the least when alone", Policy{}, Transit{Alone: true}, 1, 0},
	} {
		k := New(Config{Policy: c.policy, Rate: 60, Delay: inputbuf.Adaptive(1, 20)})
		for range 200 {
			k.TuneDelay(c.links, 50*ms)
		}
		assert.Equal(t, []int{c.wanted, c.trail}, []int{k.delay.wanted, k.delay.trail}, c.name)
	}
}

func TestASpectatorHurriesOnlyFromFarBehindToItsCushion(t *testing.T) {
	k := New(Config{Rate: 100})
	for _, c := range []struct {
		buffered         tandem.Frame
		hasHost, hurries bool
	}{{52, true, false}, {53, true, true}, {16, true, true}, {15, true, false}, {16, true, false}, {500, false, false}} {
		k.ChaseAsSpectator(1000, 1000+c.buffered, c.hasHost)
		assert.Equal(t, c.hurries, k.catchingUp, c)
	}
}

func TestTheSharedClockLeavesOutStaleReadings(t *testing.T) {
	k := New(Config{Rate: 100})
	var shared Shared
	read := func(t wire.Timing, sentAt time.Duration) (r Reading) {
		r.Update(&t, sentAt)
		return r
	}
	for _, r := range []Reading{
		read(wire.Timing{HasClock: true, Clock: 16 * 100}, 900*ms),
		read(wire.Timing{HasClock: true, Clock: 16 * 120}, 1000*ms),
		read(wire.Timing{HasClock: true, Clock: 16 * 999}, 400*ms),
		read(wire.Timing{Clock: 16 * 999}, 1000*ms),
	} {
		k.Include(&shared, &r, time.Second, 100*ms)
	}
	var stamp wire.Timing
	shared.Stamp(&stamp)
	assert.Equal(t, wire.Timing{HasClock: true, Clock: 16 * 115}, stamp)
}

func TestTheGameHearsOfEachNewSlowestPeerAndOfTheRecovery(t *testing.T) {
	k := New(Config{Rate: 60})
	for _, c := range []struct {
		percent       int
		slowest, peer tandem.PeerID
		kind          tandem.EventKind
	}{{0, 0, tandem.NoPeer, 0}, {10, 1, 1, tandem.Slowed}, {20, 1, tandem.NoPeer, 0}, {30, 2, 2, tandem.Slowed}, {0, 0, 2, tandem.Recovered}} {
		kind, peer := k.SpeedNews(k.SlowBy(c.percent), c.slowest)
		assert.Equal(t, c.kind, kind, c)
		assert.Equal(t, c.peer, peer, c)
	}
}
