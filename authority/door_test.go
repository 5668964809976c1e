package authority_test

import (
	"bytes"
	"errors"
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

func TestCommandsAndMessagesArriveOnceAndInOrder(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) {
		cfg.AllowCommand = func(_ tandem.Player, command []byte) bool { return string(command) != "cheat" }
		cfg.AllowInput = func(_ tandem.Player, data []byte) bool { return len(data) == 0 || data[0] < 10 }
	})
	g := table.Join(1, nil)
	g.Controls.Move = 100
	table.Run(90)
	var limit *tandem.LimitError
	assert.ErrorAs(t, g.Submit(0, make([]byte, tandem.MaxCommand+1)), &limit)
	assert.ErrorAs(t, table.Send(0, make([]byte, tandem.MaxCommand+1)), &limit)
	assert.Error(t, g.Submit(1, nil))
	assert.Error(t, table.Submit(0, nil))
	assert.Error(t, table.Send(1, nil))

	var sent [][]byte
	var digest uint64
	require.NoError(t, g.Submit(0, []byte("cheat")))
	for i := range 300 {
		data := bytes.Repeat([]byte{byte(i)}, i)
		if i == 100 {
			data = make([]byte, tandem.MaxCommand)
		}
		sent, digest = append(sent, data), shootout.Fold(digest, data)
		require.NoError(t, errors.Join(g.Submit(0, data), table.Send(0, data)))
	}
	g.Leave()
	table.Run(600)
	assert.ErrorIs(t, g.Err, tandem.ErrEnded)
	assert.Equal(t, digest, table.World.Players[0].Digest)
	assert.Equal(t, bytes.Join(sent, []byte{','}), bytes.Join(g.Said, []byte{','}))
	assert.Equal(t, 1, g.Count(tandem.CommandRefused))
	assert.Zero(t, table.World.Players[0].X)
	assert.Positive(t, table.Stats().RefusedInputs)
	table.Verify()
}

func TestFullQueuesSayBusy(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Match.Seats[1] = 0 })
	g := table.Join(1, nil)
	table.Run(90)
	for want, queue := range map[int]func() error{
		16:                        func() error { return g.Submit(0, make([]byte, tandem.MaxCommand)) },
		tandem.MaxWaitingCommands: func() error { return table.Submit(1, nil) },
		8:                         func() error { return table.Send(0, make([]byte, 60_000)) },
	} {
		for range want {
			require.NoError(t, queue())
		}
		assert.ErrorIs(t, queue(), tandem.ErrBusy)
	}
	table.Run(2)
	assert.EqualValues(t, tandem.MaxWaitingCommands, table.World.Players[1].Commands)
	table.Verify()
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestAFailedRecordingDoesNotEndTheMatch(t *testing.T) {
	table := newTable(t, 1, 0, func(cfg *serverConfig, _ *world) { cfg.Record = fullDisk{} })
	table.Run(100)
	assert.NoError(t, table.Err)
	assert.Equal(t, 1, table.Count(tandem.RecordingFailed))
	assert.ErrorContains(t, table.Close(), "disk full")
}

func TestBadSettingsAreNamed(t *testing.T) {
	match := shootout.Match(1, 0)
	game, err := shootout.New(match)
	require.NoError(t, err)
	for want, cfg := range map[string]serverConfig{
		"rate": {}, "SnapshotEvery": {Match: match, SnapshotEvery: 61}, "DropAfter": {Match: match, DropAfter: -1},
	} {
		_, err := authority.NewServer(game, cfg)
		assert.ErrorContains(t, err, want)
	}
	link := netsim.New(1, poor).Endpoint(1)
	for want, cfg := range map[string]clientConfig{
		"Transport": {}, "secret": {Transport: link, Secret: []byte{1}}, "window": {Transport: link, Window: 481},
		"both peer 1": {Transport: link, Server: 1}, "Interpolation": {Transport: link, Interpolation: time.Hour},
	} {
		_, err := authority.NewClient(shootout.New, cfg)
		assert.ErrorContains(t, err, want)
	}
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, func(cfg *clientConfig, _ *guest) {
		cfg.Input = func(tandem.Player, tandem.Frame, []byte) []byte { return make([]byte, tandem.MaxInput+1) }
	})
	table.Run(90)
	assert.ErrorContains(t, g.Err, "size of an input is 257")
}

func TestTheLargestInputsFitTheirPackets(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, func(cfg *clientConfig, _ *guest) {
		cfg.Input = func(_ tandem.Player, f tandem.Frame, _ []byte) []byte {
			return bytes.Repeat([]byte{byte(f)}, tandem.MaxInput-int(f%3))
		}
	})
	table.Run(600)
	require.NoError(t, g.Err)
	assert.Less(t, table.Stats().LateInputs, int64(6))
	assert.NotZero(t, table.World.Players[0].X)
}
