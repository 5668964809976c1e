package relay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

func TestSixtyFourPlayersSendOneStreamEach(t *testing.T) {
	for name, mode := range rig.Modes {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, 1, rig.Trip(60, 0.02), rig.Seats(tandem.MaxPlayers)...)
			r.Mode, r.Match.Rate = mode, 30
			hub, relay := r.AddRelay()
			peers := r.AddAll(rig.Adaptive)
			r.Run(3 * time.Second)
			calls, sent := r.Tally(peers[0]), r.Net.Endpoint(0).Stats().PacketsSent
			r.Run(5 * time.Second)
			assert.InDelta(t, 150, calls.Frames, 5)
			assert.InDelta(t, 150, r.Net.Endpoint(0).Stats().PacketsSent-sent, 5)
			require.Len(t, peers[0].Stats().Peers, 1)

			require.NoError(t, peers[5].Submit(5, make([]byte, 10_000)))
			require.NoError(t, relay.Kick(63))
			r.Run(2 * time.Second)
			assert.Zero(t, peers[5].Stats().WaitingCommands)
			assert.ErrorIs(t, peers[63].Err, tandem.ErrDropped)
			r.Finish(peers[:63]...)
			r.End(hub)
		})
	}
}

func TestTheLargestInputsOfManyPlayersGetThrough(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0.05), rig.Seats(24)...)
	r.AddRelay()
	peers := r.AddAll(func(c *rig.Config) {
		c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
			for range tandem.MaxInput {
				dst = append(dst, byte(f))
			}
			return dst
		}
	})
	r.Reach(40, peers...)
	r.Finish(peers...)
}

func TestPlayersHearOfEachOtherThroughTheRelay(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, 2)
	hub, _ := r.AddRelay()
	peers := r.AddAll()
	r.Reach(60, peers...)
	peers[2].Kill()
	r.Run(time.Second)
	require.Len(t, peers[0].Saw(tandem.Interrupted), 1)
	assert.EqualValues(t, 2, peers[0].Saw(tandem.Interrupted)[0].Peer)
	r.Reach(200, peers[:2]...)
	r.Agree(peers[:2]...)

	hub.Kill()
	r.Reach(400, peers[:2]...)
	for _, p := range peers[:2] {
		assert.Len(t, p.Saw(tandem.Minority), 1)
		r.Finish(p)
	}
}

func TestTheRelayNamesWhoIsMissing(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1)
	hub, _ := r.AddRelay()
	waiting := r.Add(0)
	r.Run(11 * time.Second)
	assert.ErrorContains(t, hub.Err, "no answer from peer 1")
	assert.ErrorIs(t, waiting.Err, tandem.ErrTimeout)
}

func TestEveryoneLearnsOfAMismatch(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0.2), 0, 1)
	r.AddRelay()
	r.Add(0)
	r.Run(time.Second)
	r.NewGame = func() *rig.Game { return &rig.Game{Mix: 1} }
	r.Add(1)
	r.Run(11 * time.Second)
	for _, p := range r.Peers {
		assert.ErrorContains(t, p.Err, "starting state differs")
	}
}

func TestALeftoverHelloSetsNoTerms(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1)
	r.AddRelay()
	earlier := r.Add(0, func(c *rig.Config) { c.HashEvery = 9 })
	r.Run(20 * time.Millisecond)
	earlier.Kill()
	r.Run(time.Second)
	r.Reach(60, r.AddAll()...)
}

func TestARelayHoldsPlayersToItsOwnConduct(t *testing.T) {
	strict := func(c *rig.Config) { c.Conduct = tandem.Conduct{Kick: tandem.Nobody} }
	r := rig.New(t, 1, rig.Trip(40, 0), 0, 1)
	r.AddRelay(strict)
	lax := r.AddAll()
	r.Until(20*time.Second, "a refusal", func() bool { return lax[0].Err != nil && lax[1].Err != nil })
	for _, p := range lax {
		assert.ErrorContains(t, p.Err, "conduct")
	}

	r = rig.New(t, 1, rig.Trip(40, 0), 0, 1)
	r.AddRelay(strict)
	r.Reach(30, r.AddAll(strict)...)
}
