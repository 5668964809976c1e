package relay_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
)

// eachMode runs a test on a rig whose relay keeps time, and whose links lose nothing.
func eachMode(t *testing.T, players int, test func(*testing.T, *rig.Rig, *relay.Relay)) {
	for name, mode := range rig.Modes {
		t.Run(name, func(t *testing.T) {
			r := timed(t, 1, players)
			r.Net.SetAll(rig.Trip(40, 0))
			r.Mode = mode
			_, relay := r.AddRelay()
			test(t, r, relay)
		})
	}
}

func holding(button *byte) func(*rig.Config) {
	return func(c *rig.Config) {
		c.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, *button) }
	}
}

func TestADeadlineOutOfBoundsIsRefused(t *testing.T) {
	for _, wait := range []time.Duration{-1, 10*time.Second + 1} {
		r := timed(t, 1, 2)
		_, err := relay.New(relay.Config{Match: r.Match, Transport: r.Net.Endpoint(rig.RelayID), Deadline: wait})
		assert.ErrorContains(t, err, "the deadline is")
	}
}

func TestOneLatePlayerOfTwoGetsStandInsThatEndUpEmpty(t *testing.T) {
	eachMode(t, 2, func(t *testing.T, r *rig.Rig, relay *relay.Relay) {
		button := byte(7)
		a, seen := addWatching(r, 0, 1, rig.Adaptive)
		b := r.Add(1, rig.Adaptive, holding(&button))
		spectator := r.Add(9, rig.As(tandem.Watching))
		r.Run(3 * time.Second)
		require.Equal(t, []int64{0, 0}, relay.Stats().StandIns)

		calls, own, watched := r.Tally(a), r.Tally(b), r.Tally(spectator)
		hiccup(r, 1, 2*time.Second)
		assert.InDelta(t, 120, calls.Frames, 3)
		assert.InDelta(t, 120, watched.Frames, 10)
		repeated := int(a.Confirmed()) - 1
		for len(seen[tandem.Frame(repeated)].Data) == 0 {
			repeated--
		}
		assert.InDelta(t, 90, int(a.Confirmed())-repeated, 10, "frames since it became empty")

		button = 8
		r.Until(500*ms, "control coming back", func() bool { return slices.Equal(seen[a.Confirmed()-1].Data, []byte{8}) })
		assert.LessOrEqual(t, own.MaxFrames, 10)
		r.Run(time.Second)
		counts := relay.Stats().StandIns
		assert.Zero(t, counts[0])
		assert.InDelta(t, 135, counts[1], 15)
		assert.Equal(t, counts, a.Stats().StandIns)
		assert.Equal(t, counts, b.Stats().StandIns)
		r.Finish(a, b, spectator)
		assert.Equal(t, []byte{7, 0, 8}, seen.held(a.Confirmed()))
	})
}

func TestWhatComesLateIsPlayedOnceAndInOrder(t *testing.T) {
	for _, last := range []string{"leaves", "finishes"} {
		t.Run(last, func(t *testing.T) {
			eachMode(t, 3, func(t *testing.T, r *rig.Rig, _ *relay.Relay) {
				a, seen := addWatching(r, 0, 2, rig.Adaptive)
				b, late := r.Add(1, rig.Adaptive), r.Add(2, rig.Adaptive)
				r.Run(3 * time.Second)
				r.Net.Cut(2, rig.RelayID)
				for i := range 60 {
					require.NoError(t, late.Submit(2, numbered(i, []int{0, 300, 0, 5000}[i%16/4*(i%2)])))
					switch i {
					case 5:
						require.NoError(t, late.Pause())
					case 9:
						require.NoError(t, late.Resume())
					}
					if r.Run(20 * ms); i == 40 {
						r.Net.Heal()
					}
				}
				r.Until(10*time.Second, "sending the commands", func() bool { return late.Stats().WaitingCommands == 0 })
				r.Net.Cut(2, rig.RelayID)
				require.NoError(t, late.Submit(2, numbered(60, 0)))
				if last == "leaves" {
					late.Leave()
				} else {
					require.NoError(t, late.Finish())
				}
				r.Run(700 * ms)
				r.Net.Heal()
				if r.End(late); last == "leaves" {
					r.Finish(a, b)
					assert.Equal(t, []tandem.Event{{Kind: tandem.Left, Frame: late.Confirmed(), Peer: 2, Player: 2, Reason: tandem.Departed}}, a.Saw(tandem.Left))
				}
				r.End(a, b)
				r.Agree(a, b, late)
				r.Verified(late)
				assert.Equal(t, upTo(61), seen.numbers(a.Confirmed()))
				assert.Zero(t, late.Ending().Unplayed)
				require.Len(t, a.Saw(tandem.Paused), 1)
				require.Len(t, a.Saw(tandem.Resumed), 1)
				assert.Less(t, a.Saw(tandem.Paused)[0].Frame, a.Saw(tandem.Resumed)[0].Frame)
			})
		})
	}
}

func TestAPlayerWithNewsOnEveryFrameCatchesUp(t *testing.T) {
	eachMode(t, 2, func(t *testing.T, r *rig.Rig, _ *relay.Relay) {
		a, seen := addWatching(r, 0, 1, rig.Adaptive)
		var b *rig.Peer
		b = r.Add(1, rig.Adaptive, func(c *rig.Config) {
			c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
				_ = b.Submit(1, numbered(int(f), 0)) // refused at the end
				return append(dst, byte(f))
			}
		})
		r.Run(3 * time.Second)
		r.Net.Cut(1, rig.RelayID)
		r.Run(300 * ms)
		r.Net.Heal()
		r.Run(500 * ms)
		f := a.Confirmed() - 1
		assert.Equal(t, tandem.Input{Present: true, Data: []byte{byte(f)}, Commands: [][]byte{numbered(int(f), 0)}}, seen[f])
		assert.Equal(t, upTo(int(f)+1), seen.numbers(f+1))
	})
}

func TestAnUnfairClockMakesNobodyElseLate(t *testing.T) {
	for _, players := range []int{2, 4} {
		for name, cheat := range map[string]func(*rig.Peer){
			"early": func(*rig.Peer) {}, "fast": func(p *rig.Peer) { p.Drift = 0.5 }, "slow": func(p *rig.Peer) { p.Drift = -0.05 },
		} {
			t.Run(fmt.Sprint(name, " among ", players), func(t *testing.T) {
				eachMode(t, players, func(t *testing.T, r *rig.Rig, relay *relay.Relay) {
					var honest []*rig.Peer
					for id := range tandem.PeerID(players) {
						if int(id) < players/2 {
							honest = append(honest, r.Add(id, rig.Adaptive))
						} else {
							cheat(r.Add(id, rig.Delay(40), func(c *rig.Config) { c.Window = 60 }))
						}
					}
					r.Run(5 * time.Second)
					calls := r.Tally(honest[0])
					r.Run(30 * time.Second)
					assert.InDelta(t, 1800, calls.Frames, 9)
					assert.LessOrEqual(t, calls.Idle, 9)
					assert.Zero(t, slices.Max(relay.Stats().StandIns))
				})
			})
		}
	}
}

func TestASlowLinkIsPaidForByItsOwner(t *testing.T) {
	window := func(frames int) func(*rig.Config) { return func(c *rig.Config) { c.Window = frames } }
	for name, c := range map[string]struct {
		mode     string
		tweak    func(*rig.Config)
		standIns bool
	}{
		"a longer delay":             {"rollback", rig.Adaptive, false},
		"a longer delay in lockstep": {"lockstep", rig.Adaptive, false},
		"deeper rollbacks":           {"rollback", window(24), false},
		"not past its window":        {"rollback", window(8), true},
		"not past a fixed delay":     {"lockstep", rig.Delay(6), true},
	} {
		t.Run(name, func(t *testing.T) {
			r := timed(t, 1, 3)
			r.Mode = rig.Modes[c.mode]
			setLink(r, 2, rig.Trip(300, 0))
			_, relay := r.AddRelay()
			a, seen := addWatching(r, 0, 2, rig.Adaptive)
			button := byte(1)
			b, slow := r.Add(1, rig.Adaptive), r.Add(2, c.tweak, holding(&button))
			r.Run(10 * time.Second)
			before, calls, own := relay.Stats().StandIns[2], r.Tally(a), r.Tally(slow)
			for ; button < 100; button++ {
				r.Run(200 * ms)
				require.LessOrEqual(t, slow.Frame()-slow.Confirmed(), tandem.Frame(24))
			}
			r.Run(time.Second)
			t.Logf("%d frozen frames, stand-ins %v, its delay %d", calls.Idle, relay.Stats().StandIns, slow.Stats().Delay)
			assert.Equal(t, c.standIns, relay.Stats().StandIns[2] > before)
			assert.InDelta(t, calls.Count, calls.Frames, 3)
			assert.LessOrEqual(t, max(calls.Idle, own.Idle), 9)
			if c.standIns {
				assert.LessOrEqual(t, slow.Stats().MaxRollbackDepth, 8)
				assert.LessOrEqual(t, slow.Stats().Delay, 6)
			}
			r.Finish(a, b, slow)
			assert.Len(t, seen.held(a.Confirmed()), 100, "it can play all the same")
		})
	}
}

func TestAPlayerAtTheEdgeOfItsWindowDoesNotJudder(t *testing.T) {
	for trip := 130; trip <= 250; trip += 15 {
		r := timed(t, uint64(trip), 3)
		r.Bare = true
		setLink(r, 2, rig.Trip(trip, 0))
		_, relay := r.AddRelay()
		peers := r.AddAll()
		r.Run(10 * time.Second)
		before := relay.Stats().StandIns[2]
		assert.LessOrEqual(t, mostFrozen(r, peers, func() { r.Run(20 * time.Second) }), 2, trip)
		assert.Equal(t, trip > 165, relay.Stats().StandIns[2] > before, trip)
	}
}

func TestAMatchWhoseDelaysAreAllTooShortRunsAsWithoutADeadline(t *testing.T) {
	frames := func(wait time.Duration) int {
		r := timed(t, 1, 3)
		r.Net.SetAll(rig.Trip(120, 0))
		r.Mode, r.Deadline = rig.Lockstep, wait
		r.AddRelay()
		peers := r.AddAll(rig.Delay(4))
		r.Run(10 * time.Second)
		calls := r.Tally(peers[0])
		r.Run(10 * time.Second)
		r.Finish(peers...)
		return calls.Frames
	}
	for _, wait := range []time.Duration{deadline, 150 * ms, time.Second} {
		assert.Greater(t, frames(wait), frames(0)*8/10, wait)
	}
}

func TestALatePlayerGetsALargeCommandBeforeItsFrame(t *testing.T) {
	eachMode(t, 3, func(t *testing.T, r *rig.Rig, _ *relay.Relay) {
		a, seen := addWatching(r, 0, 0, rig.Adaptive)
		b, late := r.Add(1, rig.Adaptive), r.Add(2, rig.Adaptive)
		r.Run(3 * time.Second)
		r.Net.Partition(2)
		require.NoError(t, a.Submit(0, numbered(0, 60_000)))
		r.Run(4 * time.Second)
		r.Net.Heal()
		r.Run(time.Second)
		assert.InDelta(t, int64(a.Frame()), int64(late.Frame()), 5)
		assert.Zero(t, mostFrozen(r, []*rig.Peer{a, b}, func() { r.Run(8 * time.Second) }))
		assert.Equal(t, upTo(1), seen.numbers(a.Confirmed()))
	})
}

func TestWhenMostAreLateTheRelayWaits(t *testing.T) {
	for name, fault := range map[string]func(*rig.Rig){
		"its link":     func(r *rig.Rig) { r.Net.Partition(rig.RelayID) },
		"its downlink": func(r *rig.Rig) { r.Net.Cut(0, rig.RelayID); r.Net.Cut(1, rig.RelayID); r.Net.Cut(2, rig.RelayID) },
		"its uplink":   func(r *rig.Rig) { r.Net.Cut(rig.RelayID, 0); r.Net.Cut(rig.RelayID, 1); r.Net.Cut(rig.RelayID, 2) },
		"its machine":  func(r *rig.Rig) { r.Peers[0].Frozen = true },
		"two of three": func(r *rig.Rig) { r.Net.Partition(1, 2) },
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, 3, func(t *testing.T, r *rig.Rig, relay *relay.Relay) {
				setLink(r, 2, netsim.Link{Delay: 40 * ms})
				peers := r.AddAll(rig.Adaptive)
				for _, d := range []time.Duration{100 * ms, 200 * ms, 400 * ms, 2 * time.Second} {
					r.Run(3*time.Second + 7*ms)
					fault(r)
					r.Run(d)
					r.Net.Heal()
					r.Peers[0].Frozen = false
				}
				r.Run(3 * time.Second)
				assert.Equal(t, []int64{0, 0, 0}, relay.Stats().StandIns)
				r.Finish(peers...)
			})
		})
	}
}

func TestAPlayerWhoseRelayIsGoneLosesNoCommand(t *testing.T) {
	for name, mode := range rig.Modes {
		for _, leaves := range []bool{false, true} {
			for delay := range 3 {
				t.Run(fmt.Sprint(name, " ", leaves, " ", delay), func(t *testing.T) {
					r := rig.New(t, 1, healthy, 0, 0, 1)
					r.Mode, r.Deadline = mode, deadline
					_, relay := r.AddRelay()
					a, seen := addWatching(r, 0, 1, rig.Delay(delay))
					a.Period *= 1 << delay
					r.Add(1, rig.Adaptive)
					r.Run(3 * time.Second)
					r.Net.Cut(0, rig.RelayID)
					for i := range 30 {
						require.NoError(t, a.Submit(1, numbered(i, 300+400*(i/29))))
						r.Run(40 * ms)
					}
					if leaves {
						a.Leave()
						r.Run(100 * ms)
					}
					require.NoError(t, relay.Close())
					if r.Run(3 * time.Second); !leaves {
						require.NoError(t, a.Finish())
					}
					r.End(a)
					r.Verified(a)
					assert.Equal(t, upTo(30), seen.numbers(a.Confirmed()))
				})
			}
		}
	}
}

func TestACommandWaitsBehindItsPlayersLatePause(t *testing.T) {
	eachMode(t, 2, func(t *testing.T, r *rig.Rig, _ *relay.Relay) {
		a, seen := addWatching(r, 0, 1, rig.Adaptive)
		late := r.Add(1, rig.Adaptive)
		r.Run(3 * time.Second)
		r.Net.Cut(1, rig.RelayID)
		require.NoError(t, late.Pause())
		r.Run(400 * ms)
		require.NoError(t, late.Submit(1, numbered(0, 0)))
		r.Run(400 * ms)
		r.Net.Heal()
		r.Run(time.Second)
		require.True(t, a.Paused())
		assert.Empty(t, seen.numbers(a.Confirmed()))
		require.NoError(t, a.Resume())
		r.Run(time.Second)
		assert.Equal(t, upTo(1), seen.numbers(a.Confirmed()))
	})
}

func TestTheDeadlineHoldsWhenLoopsAreSlowerThanTheRate(t *testing.T) {
	r := timed(t, 1, 3)
	r.Match.Rate = 240
	r.AddRelay()
	peers := r.AddAll(rig.Adaptive, func(c *rig.Config) { c.Window = 32 })
	for _, p := range peers {
		p.Period = time.Second / 60
	}
	r.Run(5 * time.Second)
	assert.Zero(t, mostFrozen(r, peers[:2], func() {
		for range 5 {
			hiccup(r, 2, 1003*ms)
			r.Run(2 * time.Second)
		}
	}))
}

func TestTurnsHaveNoDeadline(t *testing.T) {
	r := timed(t, 1, 2)
	r.Mode = rig.Turns{}.Mode
	_, relay := r.AddRelay()
	peers := r.AddAll()
	r.Reach(10, peers...)
	assert.Nil(t, relay.Stats().StandIns)
	assert.Nil(t, peers[0].Stats().StandIns)
}
