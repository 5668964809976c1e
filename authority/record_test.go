package authority_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/state"
)

func TestAKilledServerLeavesSamplesOfItsClientsLinks(t *testing.T) {
	table := shootout.NewTable(t, netsim.New(1, netsim.Link{Delay: 50 * time.Millisecond}), shootout.Match(2, 0), nil)
	soFar := func() replay.Info {
		info, err := replay.Inspect(bytes.NewReader(table.Replay.Bytes()))
		require.ErrorIs(t, err, replay.ErrIncomplete)
		return info
	}
	table.Run(5 * 60)
	assert.Zero(t, soFar().NetworkSamples, "there is no link yet")

	table.Join(1, nil)
	table.Run(5 * 60)
	info := soFar()
	assert.EqualValues(t, 3, info.NetworkSamples)
	assert.InDelta(t, 100, info.RoundTrip.Milliseconds(), 20, "no sample is from before the link was measured")
}

// leaf is blown about by a wind that is in no state, so no two runs are alike.
type leaf struct{ X float64 }

func (l *leaf) Step(t *tandem.Tick) { l.X += rand.NormFloat64() + t.Elapsed.Seconds() }

func TestAReplayOfAnInexactGameShowsWhatTheServerSaw(t *testing.T) {
	for _, cfg := range []serverConfig{{}, {Variable: true}, {RecordStates: 7}} {
		var served, shown leaf
		var file bytes.Buffer
		newGame := func(tandem.Match) (tandem.Game, error) { return state.FloatGame(&shown) }
		game, err := state.FloatGame(&served)
		require.NoError(t, err)
		cfg.Match, cfg.Record = tandem.Match{Rate: 60, Seats: []tandem.PeerID{0}}, &file
		server, err := authority.NewServer(game, cfg)
		require.NoError(t, err)
		saw := map[tandem.Frame]leaf{}
		for now := time.Unix(1, 0); server.Frame() < 1000; now = now.Add(time.Second / 60) {
			require.NoError(t, server.Update(now))
			saw[server.Frame()] = served
		}
		require.NoError(t, server.Close())

		report, err := replay.Verify(bytes.NewReader(file.Bytes()), newGame)
		require.NoError(t, err)
		assert.True(t, report.OnTrust)
		assert.Equal(t, cfg.Variable, report.Variable)
		playback, err := replay.Open(bytes.NewReader(file.Bytes()), newGame)
		require.NoError(t, err)
		alike := 0
		for playback.Frame() < server.Frame() {
			require.NoError(t, playback.Step())
			if shown == saw[playback.Frame()] {
				alike++
			}
		}
		assert.Equal(t, served, shown, "the last state is always stored")
		assert.InDelta(t, 1000/max(cfg.RecordStates, 1), alike, 3, "%+v", cfg)
	}
}

func FuzzASavedMatch(f *testing.F) {
	match := shootout.Match(2, 0)
	serve := func(t testing.TB, from *tandem.Snapshot) (*authority.Server, error) {
		game, err := shootout.New(match)
		require.NoError(t, err)
		return authority.NewServer(game, serverConfig{Match: match, Turns: &authority.Turns{Limit: time.Second}, From: from})
	}
	first, err := serve(f, nil)
	require.NoError(f, err)
	require.NoError(f, first.Update(time.Unix(1, 0)))
	require.NoError(f, first.Play(0, []byte("order")))
	saved := first.Snapshot()
	f.Add(saved.Server)
	f.Fuzz(func(t *testing.T, own []byte) {
		from := saved
		from.Server = own
		server, err := serve(t, &from)
		if err != nil {
			require.ErrorContains(t, err, "resuming the saved match")
			return
		}
		for second := range int64(5) {
			if err := server.Update(time.Unix(second, 0)); err != nil {
				require.ErrorIs(t, err, tandem.ErrEnded)
			}
		}
	})
}
