package relay_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

// eachRelay runs a test in both modes, with a relay that keeps time and one that does not.
func eachRelay(t *testing.T, test func(t *testing.T, newRig func(seed uint64, players int) *rig.Rig)) {
	for name, mode := range rig.Modes {
		for _, wait := range []time.Duration{0, deadline} {
			t.Run(fmt.Sprint(name, " ", wait), func(t *testing.T) {
				test(t, func(seed uint64, players int) *rig.Rig {
					r := timed(t, seed, players)
					r.Mode, r.Deadline = mode, wait
					return r
				})
			})
		}
	}
}

// replace kills a relay, and starts another 1.5 s later.
func replace(r *rig.Rig, hub *rig.Peer, tweaks ...func(*rig.Config)) *rig.Peer {
	hub.Kill()
	r.Run(1500 * ms)
	hub, _ = r.AddRelay(tweaks...)
	return hub
}

func assertNobodyLeft(t *testing.T, peers ...*rig.Peer) {
	t.Helper()
	for _, p := range peers {
		assert.Empty(t, p.Saw(tandem.Left))
		assert.Equal(t, len(p.Saw(tandem.Interrupted)), len(p.Saw(tandem.Restored)))
		assert.Equal(t, tandem.Agreed, p.Ending().Kind)
		assert.Len(t, p.Ending().AgreedBy, len(peers))
	}
}

func TestAMatchOutlivesARelayThatDiesAtAnyMoment(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		for life := time.Duration(0); life < 1500*ms; life += 10*ms + life/8 {
			r := newRig(uint64(life/ms), 4)
			hub, _ := r.AddRelay()
			first, seen := addWatching(r, 0, 3, rig.Adaptive)
			peers := []*rig.Peer{first, r.Add(1, rig.Adaptive), r.Add(2, rig.Adaptive), r.Add(3, rig.Adaptive)}
			submitted := 0
			peers[3].After = func() {
				if submitted < 150 {
					require.NoError(t, peers[3].Submit(3, numbered(submitted, 1500*(submitted%40/39))))
					submitted++
				}
			}
			r.Run(life)
			hub = replace(r, hub)
			before := first.Confirmed()
			r.Until(time.Second, "going on", func() bool { return first.Confirmed() > before+10 })
			r.Run(3 * time.Second)
			r.Finish(peers...)
			r.End(hub)
			assertNobodyLeft(t, peers...)
			require.Equal(t, upTo(submitted), seen.numbers(first.Confirmed()))
		}
	})
}

func TestARelayCanDieWhileTheMatchEnds(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		for after := time.Duration(0); after < 400*ms; after += 15 * ms {
			r := newRig(uint64(after/ms), 3)
			hub, _ := r.AddRelay()
			peers := r.AddAll(rig.Adaptive)
			r.Reach(100, peers...)
			require.NoError(t, peers[0].Finish())
			r.Run(after)
			replace(r, hub)
			r.End(peers...)
			assertNobodyLeft(t, peers...)
		}
	})
}

func TestWhatOnlyOnePlayerHadConfirmedStands(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 3)
		hub, _ := r.AddRelay()
		peers := r.AddAll(rig.Delay(6))
		r.Reach(200, peers...)
		r.Net.Cut(rig.RelayID, 1)
		r.Net.Cut(rig.RelayID, 2)
		r.Run(400 * ms)
		require.Greater(t, peers[0].Confirmed(), peers[1].Confirmed())
		hub.Kill()
		r.Net.Heal()
		r.Net.Cut(0, rig.RelayID) // and it is the last to call
		replace(r, hub)
		r.Run(time.Second)
		r.Net.Heal()
		r.Reach(400, peers...)
		r.Finish(peers...)
		assertNobodyLeft(t, peers...)
	})
}

func TestAPlayerWhoMissesTheTakeoverIsDroppedAndCanComeBack(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 3)
		hub, _ := r.AddRelay()
		peers := []*rig.Peer{r.Add(0, rig.Adaptive), r.Add(1, rig.Adaptive), r.Add(2, rig.Adaptive, rig.Secret(2))}
		r.Reach(200, peers...)
		peers[2].Frozen = true
		replace(r, hub)
		r.Reach(400, peers[:2]...)
		require.Equal(t, tandem.TimedOut, peers[0].Saw(tandem.Left)[0].Reason)
		peers[2].Frozen = false
		r.Run(2 * time.Second)
		require.ErrorIs(t, peers[2].Err, tandem.ErrDropped)

		stranger := r.Add(8, rig.As(tandem.Joining), rig.Secret(8))
		owner := r.Add(9, rig.As(tandem.Joining), rig.Secret(2), rig.Adaptive)
		r.Run(6 * time.Second)
		assert.ErrorIs(t, stranger.Err, tandem.ErrRefused)
		assert.Equal(t, []tandem.Player{2}, owner.Players())
		r.Finish(peers[0], peers[1], owner)
	})
}

func TestLatecomersAndSpectatorsOutliveTheRelayToo(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 3)
		r.Match.Seats[2] = tandem.NoPeer
		hub, _ := r.AddRelay()
		peers := r.AddAll(rig.Adaptive)
		spectator := r.Add(7, rig.As(tandem.Watching))
		r.Reach(60, peers...)
		joiner := r.Add(8, rig.As(tandem.Joining), rig.Adaptive)
		r.Reach(600, joiner)
		require.Equal(t, []tandem.Player{2}, joiner.Players())
		hub = replace(r, hub)
		r.Reach(700, joiner, spectator)

		// One who is alone plays on while it has no relay.
		joiner.Leave()
		peers[1].Leave()
		r.End(joiner, peers[1])
		replace(r, hub)
		r.Reach(peers[0].Confirmed()+200, peers[0], spectator)
		assert.Empty(t, peers[0].Saw(tandem.Minority))
		r.Finish(peers[0], spectator)
	})
}

func TestTheRecordingOfARelayThatTookOverIsPartial(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 2)
		hub, _ := r.AddRelay()
		peers := r.AddAll(rig.Adaptive)
		r.Reach(300, peers...)
		var file bytes.Buffer
		hub = replace(r, hub, func(c *rig.Config) { c.Record = &file })
		r.Reach(800, peers...)
		r.Finish(peers...)
		r.End(hub)
		report, err := replay.Verify(&file, func(tandem.Match) (tandem.Game, error) { return r.NewGame(), nil })
		require.NoError(t, err)
		assert.True(t, report.Relay.Partial && report.Relay.Finished)
		assert.Equal(t, peers[0].Hash(), report.FinalHash)
	})
}

func TestARelayOfAnotherMatchTakesNothingOver(t *testing.T) {
	r := timed(t, 1, 2)
	hub, _ := r.AddRelay()
	peers := r.AddAll()
	r.Reach(100, peers...)
	hub = replace(r, hub, func(c *rig.Config) { c.Match.Seed++ })
	r.Reach(200, peers...)
	for _, p := range peers {
		assert.Len(t, p.Saw(tandem.Minority), 1, "it goes on alone")
	}
	r.Run(10 * time.Second)
	assert.ErrorIs(t, hub.Err, tandem.ErrTimeout)
}

func TestAPlayerWhoDiesJustAfterItsAccountHoldsNobodyUp(t *testing.T) {
	for after := 100 * ms; after < 400*ms; after += 20 * ms {
		r := timed(t, 1, 3)
		r.Net.SetAll(rig.Trip(40, 0))
		hub, _ := r.AddRelay()
		peers := r.AddAll()
		r.Run(3 * time.Second)
		r.Net.Cut(2, rig.RelayID) // so that its log is the shortest
		r.Run(35 * ms)
		r.Net.Heal()
		replace(r, hub)
		r.Run(after)
		peers[2].Kill()
		calls := r.Tally(peers[0])
		if r.Run(12 * time.Second); peers[0].Stats().StandIns[2] > 0 { // else it was asked for the history
			assert.Less(t, calls.LongestGap, 1500*ms, after)
		}
		r.Finish(peers[:2]...)
	}
}

func TestAStragglerOfTheLastMatchDoesNotTakeOverTheRematch(t *testing.T) {
	for _, gap := range []time.Duration{0, time.Second} {
		r := timed(t, 1, 2)
		_, relay := r.AddRelay()
		peers := r.AddAll()
		r.Run(2 * time.Second)
		r.Net.Partition(1)
		require.NoError(t, errors.Join(relay.Close(), peers[0].Close()))
		r.Run(100 * ms)
		r.Net.Heal()
		r.AddRelay()
		r.Run(gap)
		a := r.Add(0)
		r.Run(time.Second)
		require.NoError(t, peers[1].Close())
		r.Run(50 * ms)
		b := r.Add(1)
		r.Reach(100, a, b)
		r.Finish(a, b)
		assertNobodyLeft(t, a, b)
	}
}

func TestLatecomersAloneCanHandAMatchOver(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 3)
		r.Match.Seats[1], r.Match.Seats[2] = tandem.NoPeer, tandem.NoPeer
		hub, _ := r.AddRelay()
		first := r.Add(0, rig.Adaptive)
		a, b := r.Add(8, rig.As(tandem.Joining), rig.Adaptive), r.Add(9, rig.As(tandem.Joining), rig.Adaptive)
		r.Reach(600, a, b)
		first.Leave()
		r.End(first)
		replace(r, hub)
		r.Reach(900, a, b)
		r.Finish(a, b)
		assert.Equal(t, []tandem.PeerID{8, 9}, a.Ending().AgreedBy)
	})
}

func TestAPlayerWhoStartsAnewDoesNotBlockATakeover(t *testing.T) {
	r := timed(t, 1, 3)
	r.Match.Seats[2] = tandem.NoPeer
	hub, _ := r.AddRelay()
	peers := r.AddAll()
	joiner := r.Add(8, rig.As(tandem.Joining))
	r.Reach(400, joiner)
	peers[1].Leave()
	r.End(peers[1])
	r.Add(1)
	replace(r, hub)
	r.Reach(900, peers[0], joiner)
	r.Finish(peers[0], joiner)
	assert.Equal(t, []tandem.PeerID{0, 8}, joiner.Ending().AgreedBy)
}

func TestASideThatANewRelayGathersKnowsIfItIsAMinority(t *testing.T) {
	eachRelay(t, func(t *testing.T, newRig func(uint64, int) *rig.Rig) {
		r := newRig(1, 3)
		hub, _ := r.AddRelay()
		peers := r.AddAll(rig.Adaptive)
		r.Reach(100, peers...)
		peers[2].Frozen = true
		r.Reach(500, peers[:2]...)
		hub.Kill()
		r.Net.Partition(2) // so that it is never told of its drop
		require.NoError(t, peers[0].Finish())
		hub = replace(r, hub)
		r.End(peers[0], peers[1], hub)
		assert.Equal(t, tandem.Agreed, peers[0].Ending().Kind)

		r.Net.Heal()
		r.AddRelay()
		r.Run(100 * ms)
		peers[2].Frozen = false
		r.Reach(300, peers[2])
		r.Finish(peers[2])
		assert.Equal(t, tandem.CutOff, peers[2].Ending().Kind)
		assert.Len(t, peers[2].Saw(tandem.Restored), len(peers[2].Saw(tandem.Interrupted)), "it had a relay")
	})
}

func TestASpectatorSeesTheEndOfAMatchThatIsTakenOverAtOnce(t *testing.T) {
	r := timed(t, 1, 3)
	hub, _ := r.AddRelay()
	peers := append(r.AddAll(), r.Add(7, rig.As(tandem.Watching)))
	r.Reach(200, peers...)
	hub.Kill()
	r.AddRelay()
	r.Finish(peers...)
}

func TestARelayCanDieWhileItTellsAPlayerWithTwoSeatsOfItsLeaving(t *testing.T) {
	for after := time.Duration(0); after < 120*ms; after += 10 * ms {
		for seed := range uint64(2) {
			r := rig.New(t, seed, rig.Trip(60, 0.1), 0, 1, 2, 2)
			r.Deadline = deadline
			hub, _ := r.AddRelay()
			peers := r.AddAll(rig.Adaptive, func(c *rig.Config) { c.Input = rig.Noise(tandem.MaxInput) }) // so that the seats travel apart
			r.Run(3 * time.Second)
			r.Net.Cut(rig.RelayID, 2)
			r.Run(300 * ms)
			peers[2].Leave()
			r.Run(100 * ms)
			r.Net.Heal()
			r.Run(after)
			replace(r, hub)
			r.End(peers[2])
			r.Finish(peers[:2]...)
			require.Equal(t, tandem.Agreed, peers[0].Ending().Kind)
		}
	}
}
