package authority_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

func withSecret(cfg *clientConfig, _ *guest) { cfg.Secret = []byte("sixteen or more bytes") }

// comings lists the events about who is in, without their frames.
func comings(log *shootout.Log) (lines []string) {
	for _, e := range log.Events {
		switch e.Kind {
		case tandem.Started, tandem.Interrupted, tandem.Restored:
		case tandem.Left:
			lines = append(lines, fmt.Sprint(e.Peer, " ", e.Reason))
		case tandem.Finished, tandem.ShutDown:
			lines = append(lines, e.Kind.String())
		default:
			lines = append(lines, fmt.Sprint(e.Peer, " ", e.Kind))
		}
	}
	return lines
}

func TestEveryComingAndGoingHasItsEvent(t *testing.T) {
	table := newTable(t, 2, 100, func(cfg *serverConfig, _ *world) {
		cfg.Admit = func(peer tandem.PeerID, _ tandem.Role) bool { return peer != 9 }
	})
	join := func(peer tandem.PeerID, adjust func(*clientConfig, *guest)) *guest {
		g := table.Join(peer, adjust)
		table.Run(90)
		return g
	}
	witness, owner := join(1, nil), join(2, withSecret)
	owner.Frozen = true
	table.Run(330)
	assert.Equal(t, 1, table.Count(tandem.Interrupted))

	stranger := join(3, nil)
	assert.ErrorIs(t, stranger.Err, authority.ErrFull, "the seat is kept")
	assert.ErrorIs(t, stranger.Err, tandem.ErrRefused)
	assert.Equal(t, 1, stranger.Count(tandem.ServerFull))
	outdated := join(4, func(cfg *clientConfig, _ *guest) { cfg.Match.Version = "0\n" })
	assert.EqualError(t, outdated.Err, `version differs: "0\n" here and "1" on peer 0`)
	assert.Equal(t, 1, outdated.Count(tandem.Mismatched))
	assert.ErrorContains(t, join(9, nil).Err, "does not admit")

	back := join(5, withSecret)
	assert.Equal(t, []tandem.Player{1}, back.Players())
	again := join(6, withSecret)
	assert.ErrorIs(t, back.Err, tandem.ErrDropped)
	again.Leave()
	table.Run(60)
	assert.ErrorIs(t, again.Err, tandem.ErrEnded)
	rude := join(7, nil)
	require.NoError(t, table.Kick(1))
	table.Run(1200) // past a keyframe of the replay
	assert.ErrorIs(t, rude.Err, tandem.ErrDropped)

	table.Leave()
	table.Run(90)
	assert.ErrorIs(t, table.Err, tandem.ErrEnded)
	assert.ErrorIs(t, witness.Err, tandem.ErrEnded)
	later := []string{"5 joined", "5 reclaimed", "5 quit", "6 joined", "6 reclaimed", "6 departed", "7 joined", "7 kicked", "shut down"}
	assert.Equal(t, append([]string{"1 joined", "2 joined", "2 timed out"}, later...), comings(&witness.Log))
	assert.Equal(t, append([]string{"1 joined", "2 joined", "2 timed out", "3 server full", "4 mismatched"}, later...), comings(&table.Log))
	table.Verify()
}

func TestAReservedSeatGoesOnlyToItsClient(t *testing.T) {
	const invited tandem.PeerID = 5
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Match.Seats[0] = invited })
	join := func(peer tandem.PeerID) *guest {
		g := table.Join(peer, nil)
		table.Run(90)
		return g
	}
	assert.Equal(t, []tandem.Player{1}, join(1).Players(), "a stranger gets the open seat")
	assert.ErrorIs(t, join(2).Err, authority.ErrFull, "before the invited client has come")

	g := join(invited)
	require.Equal(t, []tandem.Player{0}, g.Players())
	g.Leave()
	table.Run(60)
	require.ErrorIs(t, g.Err, tandem.ErrEnded)
	assert.ErrorIs(t, join(3).Err, authority.ErrFull, "after it has left")
}

func TestAClientGetsItsReservedSeatBeforeAnOpenOne(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Match.Seats[1] = 5 })
	g := table.Join(5, nil)
	table.Run(90)
	assert.Equal(t, []tandem.Player{1}, g.Players())
}

func TestAKeptSeatIsFreedInTime(t *testing.T) {
	table := newTable(t, 1, 0, func(cfg *serverConfig, _ *world) { cfg.KeepSeat = time.Second })
	owner := table.Join(1, withSecret)
	table.Run(60)
	require.NoError(t, owner.Close())
	table.Run(400)
	newcomer := table.Join(2, nil)
	table.Run(60)
	owner = table.Join(3, withSecret)
	table.Run(60)
	assert.Equal(t, 1, newcomer.Count(tandem.Started))
	assert.ErrorIs(t, owner.Err, authority.ErrFull)
}

func TestAClientNoticesItsServerGo(t *testing.T) {
	for _, closed := range []bool{false, true} {
		table := shootout.NewTable(t, netsim.New(1, netsim.Link{}), shootout.Match(1, 0), nil)
		g := table.Join(1, nil)
		table.Run(60)
		want := tandem.ErrEnded
		if !closed {
			table.Net.Partition(0)
			want = tandem.ErrTimeout
		}
		table.Verify()
		late := table.Join(2, nil)
		table.Run(620)
		assert.ErrorIs(t, g.Err, want)
		assert.Equal(t, closed, g.Count(tandem.ShutDown) == 1)
		assert.Equal(t, !closed, g.Stats().Stalls > 0)
		assert.ErrorIs(t, late.Err, tandem.ErrTimeout)
	}
}
