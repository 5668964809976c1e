package exchange_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

func TestAFinishIsAgreedByAll(t *testing.T) {
	eachLayout(t, rig.Trip(100, 0.2), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll()
		spectator := r.Add(5, watching)
		r.Run(2 * time.Second)
		assert.Equal(t, tandem.Undecided, peers[0].Ending().Kind)
		for _, p := range peers {
			p.After = func() { // the moment of the event is enough, so a game may close on it
				if len(p.Saw(tandem.Finished)) > 0 && p != peers[0] {
					require.NoError(t, p.Close())
				}
			}
		}
		r.Finish(peers...)
		for _, p := range peers {
			want := tandem.Ending{Kind: tandem.Agreed, Frames: peers[0].Confirmed(), Hash: peers[0].Hash(), AgreedBy: rig.Seats(3)}
			assert.Equal(t, want, p.Ending())
			assert.Equal(t, tandem.ErrEnded, p.Err)
		}
		assert.Equal(t, tandem.Undecided, spectator.Ending().Kind)
	})
}

func TestWhoeverIsDroppedAroundTheFinishIsToldSo(t *testing.T) {
	for name, c := range map[string]struct {
		frozen, cut bool
		want        error
	}{"frozen": {true, false, tandem.ErrDropped}, "cut off": {false, true, tandem.ErrEnded}, "both": {true, true, tandem.ErrEnded}} {
		t.Run(name, func(t *testing.T) {
			eachLayout(t, rig.Trip(100, 0), rig.Seats(3), func(t *testing.T, r *rig.Rig) {
				peers := r.AddAll(rig.Delay(4))
				r.Run(3 * time.Second)
				away := peers[0]
				for _, other := range r.Peers {
					if c.cut {
						r.Net.Cut(away.ID, other.ID)
					}
				}
				away.Frozen = c.frozen
				r.Run(50 * ms)
				require.NoError(t, peers[1].Finish())
				if r.Run(time.Second); c.cut {
					r.Net.Partition(away.ID)
				}
				r.Run(6 * time.Second)
				away.Frozen = false
				r.Run(20 * time.Second)

				assert.Equal(t, []tandem.PeerID{1, 2}, peers[1].Ending().AgreedBy)
				assert.Equal(t, tandem.Agreed, peers[2].Ending().Kind)
				assert.Equal(t, tandem.CutOff, away.Ending().Kind)
				if require.ErrorIs(t, away.Err, c.want); c.cut {
					assert.Len(t, away.Saw(tandem.Minority), 1)
					assert.Equal(t, tandem.Finished, away.Log[len(away.Log)-1].Kind)
				} else {
					assert.Empty(t, away.Saw(tandem.Finished))
				}
			})
		})
	}
}

func TestAMinorityEndsCutOffUntilTheOthersAreBack(t *testing.T) {
	for _, back := range []bool{false, true} {
		r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, tandem.NoPeer)
		peers := r.AddAll(ownSecret)
		r.Run(time.Second)
		peers[1].Kill()
		r.Run(6 * time.Second)
		only(t, peers[0], tandem.Minority)
		side, want := []*rig.Peer{peers[0], r.Add(2, joining)}, tandem.CutOff
		if r.Run(3 * time.Second); back {
			side, want = append(side, r.Add(1, joining, ownSecret)), tandem.Agreed
		}
		r.Run(3 * time.Second)
		r.Finish(side...)
		for _, p := range side {
			assert.Equal(t, want, p.Ending().Kind, "peer %d", p.ID)
		}
	}
}

func TestADesyncOnTheLastFrameShowsInTheEnding(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.1), rig.Seats(3)...)
	r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 100} }
	peers := r.AddAll()
	peers[2].Corrupt(99)
	r.End(peers...)
	for i, agreedBy := range [][]tandem.PeerID{{0, 1}, {0, 1}, {2}} {
		assert.Equal(t, tandem.Desynced, peers[i].Ending().Kind)
		assert.Equal(t, agreedBy, peers[i].Ending().AgreedBy)
	}
}

func TestCommandsThatTheFinishOvertakesAreCounted(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), 0, 1)
	r.NewGame = func() *rig.Game { return &rig.Game{OverAfter: 100} }
	peers := r.AddAll()
	r.Until(time.Minute, "the last frames", func() bool { return peers[0].Frame() == 99 })
	require.NoError(t, peers[0].Submit(0, []byte("in an entry")))
	r.Run(17 * ms)
	require.NoError(t, peers[0].Submit(0, make([]byte, 50_000)))
	r.End(peers...)
	assert.Equal(t, []int{2, 0}, []int{peers[0].Ending().Unplayed, peers[1].Ending().Unplayed})
}

func TestNewcomersDoNotMakeBothSidesAMajority(t *testing.T) {
	for cutAfter := time.Duration(0); cutAfter < time.Second; cutAfter += 50 * ms {
		r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, tandem.NoPeer, tandem.NoPeer)
		peers := r.AddAll()
		r.Run(time.Second)
		peers = append(peers, r.Add(2, rig.As(tandem.Joining, 0)), r.Add(3, rig.As(tandem.Joining, 1)))
		r.Run(cutAfter)
		r.Net.Partition(0, 2)
		r.Run(10 * time.Second)
		require.NoError(t, errors.Join(peers[0].Finish(), peers[1].Finish()))
		r.Run(15 * time.Second)
		agreed := func(p *rig.Peer) bool { return p.Ending().Kind == tandem.Agreed }
		assert.False(t, (agreed(peers[0]) || agreed(peers[2])) && (agreed(peers[1]) || agreed(peers[3])), "cut after %v", cutAfter)
	}
}

func TestGamesThatEndOnDifferentFramesAreDesynced(t *testing.T) {
	for i := range 4 {
		statesDiffer, hashEvery := i%2 == 0, 1+i/2*6
		eachLayout(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
			peers := r.AddAll(func(c *rig.Config) { c.HashEvery = hashEvery })
			if peers[0].Game.OverAfter, peers[1].Game.OverAfter = 100, 400; statesDiffer {
				peers[0].Corrupt(50)
			}
			r.End(peers...)
			for _, p := range peers {
				only(t, p, tandem.Desync)
				assert.Equal(t, tandem.Desynced, p.Ending().Kind)
			}
		})
	}
}

func TestAPlayerGoesOnAloneIfTheRelayIsLostInTheMiddleOfADrop(t *testing.T) {
	for cutAfter := 20 * ms; cutAfter < 120*ms; cutAfter += 2 * ms {
		r := rig.New(t, 1, rig.Trip(80, 0), 0, 1)
		r.AddRelay()
		peers := r.AddAll()
		r.Run(2 * time.Second)
		require.NoError(t, peers[0].Close())
		r.Run(cutAfter)
		r.Net.Partition(1)
		r.Reach(600, peers[1])
	}
}
