package turn_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/turn"
)

const limit = 30 * time.Second

// eachLayout runs a test on a timed, alternating match, in a mesh and through a relay.
func eachLayout(t *testing.T, players int, test func(*testing.T, *table, []*rig.Peer)) {
	for _, layout := range []string{"mesh", "relay"} {
		t.Run(layout, func(t *testing.T) {
			r := newTable(t, 1, players, rig.Turns{Alternating: true, TimeLimit: limit})
			if layout == "relay" {
				r.AddRelay()
			}
			peers := r.AddAll(func(c *rig.Config) { rig.Secret(int(c.Transport.Local()))(c) })
			r.Run(2 * time.Second)
			test(t, r, peers)
		})
	}
}

func timeLeft(p *rig.Peer) float64 {
	left, _ := turns(p).TimeLeft()
	return left.Seconds()
}

func missed(p *rig.Peer) (players []tandem.Player) {
	for _, e := range p.Saw(tandem.TurnMissed) {
		players = append(players, e.Player)
	}
	return players
}

func TestAPlayerWhoIsBackInTimeStillMoves(t *testing.T) {
	for _, away := range []time.Duration{6 * time.Second, 24 * time.Second} {
		eachLayout(t, 2, func(t *testing.T, r *table, peers []*rig.Peer) {
			before := timeLeft(peers[1])
			r.Net.Partition(0)
			r.Run(away)
			for _, p := range peers {
				assert.InDelta(t, before-away.Seconds(), timeLeft(p), 0.4)
			}
			r.Net.Heal()
			r.Run(2 * time.Second)
			assert.InDelta(t, before-away.Seconds()-2, timeLeft(peers[1]), 0.4)
			require.NoError(t, peers[0].Submit(0, []byte("back")))
			r.Run(time.Second)
			assert.Equal(t, [][]string{{"back", ""}}, r.steps)
			r.Finish(peers...)
			assert.Equal(t, tandem.Agreed, peers[0].Ending().Kind)
		})
	}
}

func TestGoingOfflineNeitherStallsNorStealsATurn(t *testing.T) {
	for _, offline := range []tandem.PeerID{0, 1} {
		eachLayout(t, 2, func(t *testing.T, r *table, peers []*rig.Peer) {
			r.Net.Partition(offline)
			if r.Run(20 * time.Second); offline == 1 {
				require.NoError(t, peers[0].Submit(0, []byte("in time")))
			}
			r.Run(10 * time.Second)
			assert.ErrorIs(t, peers[0].Submit(0, []byte("late")), turn.ErrNotToMove)
			r.Net.Heal()
			r.Run(2 * time.Second)
			for _, p := range peers {
				assert.Equal(t, offline == 0, slices.Equal(missed(p), []tandem.Player{0}))
			}
			assert.Equal(t, [][]string{{[]string{"", "in time"}[offline], ""}}, r.steps)
			r.Finish(peers...)
		})
	}
}

func TestASilentPeerGoesAfterTheTurnsTimeAndTheTimeout(t *testing.T) {
	eachLayout(t, 3, func(t *testing.T, r *table, peers []*rig.Peer) {
		r.Run(15 * time.Second)
		due := r.Net.Now().Add(time.Duration(timeLeft(peers[1])*float64(time.Second)) + 5*time.Second)
		peers[0].Kill()
		r.Until(time.Minute, "the next turn", func() bool { return turns(peers[1]).ToMove(1) })
		assert.InDelta(t, 0.5, r.Net.Now().Sub(due).Seconds(), 0.7)
		r.Run(time.Second)
		for _, p := range peers[1:] {
			assert.Equal(t, []tandem.Player{0}, missed(p))
		}
		r.Finish(peers[1:]...)
	})
}

func TestTwoPeersThatStayApartEndCutOff(t *testing.T) {
	r := newTable(t, 1, 2, rig.Turns{TimeLimit: limit})
	peers := r.AddAll()
	r.Run(2 * time.Second)
	r.Net.Partition(0)
	r.Run(limit + 5*time.Second)
	for _, p := range peers {
		assert.Len(t, p.Saw(tandem.Minority), 1)
		r.Finish(p)
		assert.Equal(t, tandem.CutOff, p.Ending().Kind)
	}
}

func TestAKeptSeatIsWaitedForAndAFreedOneIsNot(t *testing.T) {
	eachLayout(t, 2, func(t *testing.T, r *table, peers []*rig.Peer) {
		require.NoError(t, peers[0].Close())
		r.Run(15 * time.Second)
		require.Empty(t, peers[1].Saw(tandem.TurnEnded))
		back := r.Add(0, rig.As(tandem.Joining), rig.Secret(0))
		r.Until(5*time.Second, "the seat", func() bool { return len(back.Players()) > 0 })
		assert.InDelta(t, timeLeft(peers[1]), timeLeft(back), 1)
		require.NoError(t, back.Submit(0, []byte("back")))
		r.Until(2*time.Second, "the next turn", func() bool { return turns(peers[1]).ToMove(1) })

		peers[1].Leave()
		r.Until(3*time.Second, "the turn after", func() bool { return turns(back).ToMove(0) })
		assert.Empty(t, missed(back))
	})
}

func TestLeavingDoesNotWaitOutAnAbsentPlayersTurn(t *testing.T) {
	eachLayout(t, 2, func(t *testing.T, r *table, peers []*rig.Peer) {
		peers[0].Kill()
		r.Run(3 * time.Second)
		peers[1].Leave()
		r.Until(16*time.Second, "leaving", func() bool { return peers[1].Err != nil })
		assert.ErrorIs(t, peers[1].Err, tandem.ErrEnded)
	})
}

func TestACutAsATurnBeginsDoesNotLengthenIt(t *testing.T) {
	for offset := time.Duration(0); offset < 300*ms; offset += 20 * ms {
		r := newTable(t, 1, 2, rig.Turns{Alternating: true, TimeLimit: limit})
		peers := r.AddAll()
		r.Run(2 * time.Second)
		require.NoError(t, peers[0].Submit(0, nil))
		r.Run(offset)
		r.Net.Partition(0)
		r.Run(26 * time.Second)
		r.Net.Heal()
		r.Run(time.Second)
		left := time.Duration(timeLeft(peers[1]) * float64(time.Second))
		r.Until(left+time.Second, "the mover's own time running out", func() bool { return len(missed(peers[0])) > 0 })
	}
}

func TestTheWaitForAnAbsentPlayersLastWordIsShort(t *testing.T) {
	for _, c := range []struct {
		leaves bool
		within time.Duration
	}{{false, 36 * time.Second}, {true, 7 * time.Second}} {
		r := newTable(t, 1, 2, rig.Turns{TimeLimit: time.Hour})
		peers := r.AddAll(rig.Delay(4))
		r.Run(2 * time.Second)
		r.Net.Cut(1, 0)
		require.NoError(t, peers[1].Finish())
		r.Until(time.Second, "the last frame", func() bool { return peers[1].Pause() != nil || peers[1].Resume() != nil })
		if peers[0].Kill(); c.leaves {
			peers[1].Leave()
		}
		r.Until(c.within, "ending", func() bool { return peers[1].Err != nil })
		assert.Len(t, peers[1].Saw(tandem.Finished), 1)
	}
}

func TestASlowOpponentCannotMakeAPlayerLate(t *testing.T) {
	for players := 2; players <= 3; players++ {
		eachLayout(t, players, func(t *testing.T, r *table, peers []*rig.Peer) {
			for _, from := range r.Peers {
				r.Net.SetLink(from.ID, 1, netsim.Link{Delay: 50 * ms, Bandwidth: 1200})
			}
			r.Run(20 * time.Second)
			require.NoError(t, peers[0].Submit(0, make([]byte, tandem.MaxCommand)))
			r.Until(5*time.Minute, "the order's arrival", func() bool { return turns(peers[1]).ToMove(1) })
			assert.Empty(t, missed(peers[1]))
			require.NoError(t, peers[1].Submit(1, nil))
			r.Run(5 * time.Second)
			r.Finish(peers...)
			assert.Len(t, peers[1].Ending().AgreedBy, players)
		})
	}
}
