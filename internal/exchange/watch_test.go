package exchange_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

func TestSpectatorsEarlyLateAndChained(t *testing.T) {
	eachLayout(t, rig.Trip(80, 0.1), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		early := r.Add(5, watching)
		r.Run(3 * time.Second)
		peers := r.AddAll(rig.Adaptive)
		r.Run(10 * time.Second)
		late, chained := r.Add(6, watching), r.Add(7, rig.As(tandem.Watching, 5))
		r.Run(2 * time.Second)
		require.NoError(t, peers[1].Submit(1, order(1, 30_000)))
		calls := r.Tally(early)
		r.Run(10 * time.Second)

		assert.Zero(t, early.Start)
		assert.Greater(t, min(late.Start, chained.Start), tandem.Frame(400))
		assert.InDelta(t, int(peers[0].Frame()), int(chained.Frame()), 90)
		assert.Less(t, calls.Idle, 90, "it waits for the large command, and for little else")
		assert.Zero(t, early.Game.Loads)
		assert.Equal(t, chained.ID, only(t, early, tandem.SpectatorJoined).Peer)
		assert.Error(t, early.Submit(0, nil))
		assert.Error(t, early.Pause())
		r.Finish(append(peers, early, late, chained)...)
	})
}

func TestADelayedSpectatorIsSentNothingNewer(t *testing.T) {
	delayed := func(c *rig.Config) { c.SpectatorDelay = 40 * time.Second }
	for _, byHost := range []bool{true, false} {
		r := rig.New(t, 1, rig.Trip(60, 0), 0, 1)
		host, guest := delayed, func(*rig.Config) {}
		if !byHost {
			host, guest = guest, host
		}
		peers := r.AddAll(host)
		r.Run(time.Minute)
		spectator, over := r.Add(5, watching, guest), false
		spectator.After = func() {
			if spectator.Frame() > 0 && !over {
				require.GreaterOrEqual(t, peers[0].Frame()-spectator.Frame(), tandem.Frame(2400))
			}
		}
		r.Run(time.Minute)
		assert.InDelta(t, 2400, int(peers[0].Frame()-spectator.Frame()), 30)
		over = true
		r.Finish(append(peers, spectator)...)
	}
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestBadSpectatorsCostThePlayersNothing(t *testing.T) {
	eachMode(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		r.Bare = true
		peers := r.AddAll(rig.Delay(4))
		// This one repeats its first ack for ever.
		var stale []byte
		stuck := &tap{onSend: func(_ tandem.PeerID, packet []byte) []byte {
			if wire.KindOf(packet) != wire.KindFrame {
				return packet
			}
			if stale == nil {
				stale = packet
			}
			return stale
		}}
		r.Add(5, rig.As(tandem.Watching, 0), stuck.install)
		dying := r.Add(6, rig.As(tandem.Watching, 0))
		r.Run(3 * time.Second)
		require.Len(t, peers[0].Stats().Peers, 3)
		calls := r.Tally(peers[0])
		dying.Kill()
		r.Run(2 * time.Minute)
		before := heap()
		r.Run(10 * time.Minute)
		assert.Less(t, heap()-before, int64(64<<10))
		assert.Zero(t, calls.Idle)
	})
}

func TestAFrozenSpectatorCatchesUpAtABoundedRate(t *testing.T) {
	eachLayout(t, rig.Trip(60, 0.05), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers, spectator := r.AddAll(rig.Adaptive), r.Add(5, watching)
		r.Run(3 * time.Second)
		calls := r.Tally(spectator)
		spectator.Frozen = true
		r.Run(10 * time.Second)
		spectator.Frozen = false
		r.Run(8 * time.Second)
		assert.InDelta(t, int(peers[0].Frame()), int(spectator.Frame()), 45)
		assert.LessOrEqual(t, calls.MaxFrames, 10)
		r.Finish(append(peers, spectator)...)
	})
}

func TestASpectatorOutlivesItsHosts(t *testing.T) {
	eachMode(t, rig.Trip(60, 0.05), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		peers, spectator := r.AddAll(rig.Adaptive), r.Add(5, watching)
		for _, end := range []func(*rig.Peer){(*rig.Peer).Kill, (*rig.Peer).Leave, (*rig.Peer).Leave} {
			r.Reach(spectator.Confirmed()+200, spectator)
			end(peers[spectator.Stats().Peers[0].Peer])
			r.Run(8 * time.Second)
		}
		r.End(spectator)
		assert.GreaterOrEqual(t, len(spectator.Saw(tandem.Left)), 2)
		r.Verified(spectator)
		for _, p := range peers {
			r.Agree(p, spectator)
		}
	})
}

func TestASpectatorSeesTheEndThatFollowsItsHostsDeath(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(20, 0), 0, 1)
	r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 130} }
	peers, spectator := r.AddAll(), r.Add(5, watching)
	r.Reach(120, peers...)
	host := spectator.Stats().Peers[0].Peer
	peers[host].Kill()
	r.End(peers[1-host], spectator)
	assert.EqualValues(t, 129, only(t, spectator, tandem.Finished).Frame)
}

func TestASpectatorOfARematchOutwaitsAHostThatIsStillInTheLastMatch(t *testing.T) {
	eachMode(t, rig.Trip(20, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		old := r.AddAll()
		r.Reach(30, old...)
		r.Match.Seed++
		watcher := r.Add(5, rig.As(tandem.Watching, 0))
		r.Run(200 * ms)
		for _, p := range old {
			p.Kill()
		}
		r.AddAll()
		r.Reach(60, watcher)
	})
}
