package exchange_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

// fade makes the last inputs of peer id reach each other peer only up to a frame.
func fade(r *rig.Rig, id tandem.PeerID, last map[tandem.PeerID]tandem.Frame) *rig.Peer {
	var newest tandem.Frame
	cut := &tap{onSend: func(to tandem.PeerID, packet []byte) []byte {
		if newest > last[to] || wire.KindOf(packet) == wire.KindDetour {
			return nil
		}
		return packet
	}}
	return r.Add(id, rig.Delay(6), cut.install, func(c *rig.Config) {
		c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
			newest = f
			return append(dst, byte(f/98), byte(f)) // no packet is left out
		}
	})
}

func TestSurvivorsKeepTheNewestInputsThatAnyHolds(t *testing.T) {
	eachMode(t, rig.Trip(40, 0), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		a, b := r.Add(0, rig.Delay(6)), r.Add(1, rig.Delay(6))
		c := fade(r, 2, map[tandem.PeerID]tandem.Frame{0: 100, 1: 96})
		r.Reach(96, c)
		c.Kill()
		r.Reach(300, a, b)
		want := tandem.Event{Kind: tandem.Left, Frame: 101, Peer: 2, Player: 2, Reason: tandem.TimedOut}
		assert.Equal(t, want, only(t, a, tandem.Left))
		assert.Equal(t, want, only(t, b, tandem.Left))
		assert.Empty(t, a.Saw(tandem.Minority))
		r.Agree(a, b, c)
		r.Finish(a, b)
	})
}

func TestADropIsSettledWhenItsWitnessDiesMeanwhile(t *testing.T) {
	for after := 4900 * ms; after < 5500*ms; after += 20 * ms {
		eachMode(t, rig.Trip(100, 0.1), rig.Seats(4), func(t *testing.T, r *rig.Rig) {
			a, b, witness := r.Add(0, rig.Delay(6)), r.Add(1, rig.Delay(6)), r.Add(2, rig.Delay(6))
			d := fade(r, 3, map[tandem.PeerID]tandem.Frame{0: 95, 1: 97, 2: 100})
			r.Reach(96, d)
			d.Kill()
			r.Run(after - 40*ms)
			r.Net.Cut(2, 0)
			r.Run(40 * ms)
			witness.Kill()
			r.Reach(300, a, b)
			require.Len(t, a.Saw(tandem.Left), 2)
			require.Equal(t, a.Saw(tandem.Left), b.Saw(tandem.Left))
			r.Finish(a, b)
		})
	}
}

func TestUnequalTimeoutsGiveOneFrame(t *testing.T) {
	eachMode(t, rig.Trip(100, 0.1), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		a := r.Add(0, func(c *rig.Config) { c.DropAfter = 4600 * ms })
		b, c := r.Add(1), r.Add(2)
		r.Reach(100, a, b, c)
		b.Kill()
		r.Reach(200, a, c)
		assert.Equal(t, only(t, a, tandem.Left), only(t, c, tandem.Left))
		r.Finish(a, c)
	})
}

func TestDropsAtTheEdgesNeedNoRollback(t *testing.T) {
	still := func(c *rig.Config) { c.Window, c.Input = 1, nil }
	t.Run("before frame 0", func(t *testing.T) {
		r := rig.New(t, 1, rig.Trip(0, 0), 0, 1, 2)
		onlyHellos := &tap{onSend: func(_ tandem.PeerID, packet []byte) []byte {
			if wire.KindOf(packet) != wire.KindHello {
				return nil
			}
			return packet
		}}
		a, b, c := r.Add(0, still), r.Add(1, still), r.Add(2, still, onlyHellos.install)
		r.Run(time.Second)
		c.Kill()
		r.Reach(100, a, b)
		assert.Zero(t, only(t, a, tandem.Left).Frame)
		assert.Zero(t, a.Game.Loads+b.Game.Loads)
		r.Finish(a, b)
	})
	t.Run("when caught up", func(t *testing.T) {
		r := rig.New(t, 1, rig.Trip(0, 0), 0, 1)
		a, b := r.Add(0, still), r.Add(1, still)
		r.Reach(100, a, b)
		require.NoError(t, b.Close())
		r.Reach(200, a)
		assert.Equal(t, tandem.Quit, only(t, a, tandem.Left).Reason)
		assert.Zero(t, a.Game.Loads)
		r.Finish(a)
	})
}

func TestLeavingQuittingAndKickingCostNoTimeout(t *testing.T) {
	for reason, exit := range map[tandem.Reason]func(gone, other *rig.Peer) error{
		tandem.Departed: func(gone, _ *rig.Peer) error { gone.Leave(); return nil },
		tandem.Quit:     func(gone, _ *rig.Peer) error { return gone.Close() },
		tandem.Kicked:   func(gone, other *rig.Peer) error { return other.Kick(0) },
	} {
		eachMode(t, rig.Trip(60, 0), []tandem.PeerID{0, 1, 2, 0}, func(t *testing.T, r *rig.Rig) {
			peers := r.AddAll(rig.Delay(4))
			r.Reach(100, peers...)
			calls := r.Tally(peers[2])
			require.NoError(t, exit(peers[0], peers[1]))
			r.Run(2 * time.Second)
			left := peers[2].Saw(tandem.Left)
			require.Len(t, left, 2)
			assert.Equal(t, []tandem.Reason{reason, reason}, []tandem.Reason{left[0].Reason, left[1].Reason})
			assert.Equal(t, left, peers[1].Saw(tandem.Left))
			assert.Less(t, calls.LongestGap, 150*ms)
			if reason == tandem.Departed {
				assert.Zero(t, calls.Idle)
				assert.Equal(t, left[0].Frame, peers[0].Confirmed())
			}
			if reason == tandem.Kicked {
				assert.ErrorIs(t, peers[0].Err, tandem.ErrDropped)
			} else {
				assert.ErrorIs(t, peers[0].Err, tandem.ErrEnded)
			}
			r.Verified(peers[0])
			r.Finish(peers[1:]...)
		})
	}
}

func TestEachSideOfASplitPlaysOnAndNeverMerges(t *testing.T) {
	eachMode(t, rig.Trip(60, 0.05), rig.Seats(5), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Delay(4))
		r.Reach(100, peers...)
		r.Net.Partition(0, 1)
		r.Run(7 * time.Second)
		r.Net.Heal()
		r.Reach(600, peers...)
		for i, p := range peers {
			minority := 0
			if i < 2 {
				minority = 1
			}
			assert.Len(t, p.Saw(tandem.Minority), minority)
			assert.Len(t, p.Saw(tandem.Left), 2+minority)
		}
		r.Finish(peers[:2]...)
		r.Finish(peers[2:]...)
	})
}

func TestADeafPeerCannotTakeOthersWithIt(t *testing.T) {
	for deafFor := 4800 * ms; deafFor < 6*time.Second; deafFor += 70 * ms {
		r := rig.New(t, uint64(deafFor), rig.Trip(60, 0), 0, 1, 2, 3)
		peers := r.AddAll()
		r.Run(6 * time.Second)
		for other := range tandem.PeerID(3) {
			r.Net.Cut(other+1, 0)
			r.Run(50 * ms)
		}
		r.Run(deafFor)
		r.Net.Heal()
		r.Reach(900, peers[1:]...)
		for _, left := range peers[1].Saw(tandem.Left) {
			require.Zero(t, left.Peer)
		}
		r.Finish(peers[1:]...)
	}
}

func TestABrokenLinkIsBridged(t *testing.T) {
	for name, cuts := range map[string][][2]tandem.PeerID{"both ways": {{0, 2}, {2, 0}}, "one way": {{0, 2}}, "one carrier left": {{0, 2}, {2, 0}, {1, 2}, {2, 1}}} {
		for _, fromTheStart := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				eachMode(t, rig.Trip(40, 0.02), rig.Seats(4), func(t *testing.T, r *rig.Rig) {
					peers := r.AddAll(rig.Adaptive)
					if !fromTheStart {
						r.Run(3 * time.Second)
					}
					for _, cut := range cuts {
						r.Net.Cut(cut[0], cut[1])
					}
					r.Reach(1, peers...)
					calls := r.Tally(peers[2])
					require.NoError(t, peers[0].Submit(0, order(1, 5000)))
					r.Run(20 * time.Second)
					t.Logf("%+v", *calls)
					assert.InDelta(t, 1200, calls.Frames, 24)
					assert.Less(t, calls.LongestGap, 300*ms)
					assert.Empty(t, peers[2].Saw(tandem.Left))
					assert.True(t, peers[0].Stats().Peers[1].Detoured)

					r.Net.Heal()
					r.Run(time.Second)
					assert.False(t, peers[0].Stats().Peers[1].Detoured)
					r.Finish(peers...)
				})
			})
		}
	}
}

func TestAPauseHoldsTheGameAndLosesNoCommand(t *testing.T) {
	eachMode(t, rig.Trip(100, 0.1), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Delay(5))
		a, b, heard := peers[0], peers[1], listen(peers[0], 1)
		r.Reach(60, peers...)
		require.NoError(t, a.Pause())
		r.Run(40 * ms)
		require.NoError(t, b.Submit(1, []byte("on its way")))
		r.Run(time.Second)
		require.True(t, a.Paused() && b.Paused())
		steps := b.Game.Steps
		require.NoError(t, b.Submit(1, []byte("while paused")))
		peers[2].Kill()
		r.Run(20 * time.Second)
		assert.Equal(t, steps, b.Game.Steps)
		assert.Len(t, a.Saw(tandem.Left), 1)

		require.NoError(t, b.Resume())
		r.Run(time.Second)
		assert.Greater(t, b.Game.Steps, steps+30)
		assert.Equal(t, only(t, a, tandem.Paused), only(t, b, tandem.Paused))
		assert.Equal(t, only(t, a, tandem.Resumed), only(t, b, tandem.Resumed))
		assert.Equal(t, [][]byte{[]byte("on its way"), []byte("while paused")}, heard())
		r.Finish(a, b)
	})
}

func TestAFinishSurvivesTheLossOfTheLastPacketsAndARematchFollows(t *testing.T) {
	for cutAfter := time.Duration(0); cutAfter < 500*ms; cutAfter += 30 * ms {
		eachMode(t, rig.Trip(80, 0.2), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
			r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 100} }
			first, second := r.AddAll(rig.Delay(5)), []*rig.Peer{}
			for _, p := range first {
				p.After = func() {
					if p.Err != nil {
						second = append(second, r.Add(p.ID, rig.Delay(5)))
					}
				}
			}
			r.Reach(100, first[0])
			r.Run(cutAfter)
			r.Net.Partition(0)
			r.Run(time.Second)
			r.Net.Heal()
			r.End(first...)
			r.End(second...)
			for _, p := range append(first, second...) {
				require.EqualValues(t, 99, only(t, p, tandem.Finished).Frame)
				require.Equal(t, first[0].Hash(), p.Hash())
				r.Verified(p)
			}
		})
	}
}

func TestAPeerThatTalksButNeverPlaysIsDroppedInTheEnd(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(40, 0), 0, 1)
	var last tandem.Packet
	echo := &tap{onRecv: func(p tandem.Packet) { last = p }}
	a, b := r.Add(0, echo.install), r.Add(1)
	r.Reach(60, a, b)
	b.Kill()
	a.After = func() { echo.injected = []tandem.Packet{last} }
	r.Run(time.Second)
	a.Leave()
	r.End(a)
	assert.Equal(t, tandem.TimedOut, only(t, a, tandem.Left).Reason)
}
