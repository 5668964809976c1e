//go:build !js

package main

import (
	"bytes"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/traces"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/session"
)

// virtualMatch is two peers at a round trip of 100 ms with 5% loss, in virtual time.
type virtualMatch struct {
	network    *netsim.Network
	sessions   [rules.Players]*session.Session
	worlds     [rules.Players]*rules.World
	recordings [rules.Players]bytes.Buffer
}

func newVirtualMatch(t *testing.T, endless bool, controls controls) *virtualMatch {
	const seed = 1
	t.Log("seed", seed)
	m := &virtualMatch{network: netsim.New(seed, netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.05})}
	peer := newPeer(play.Settings{Delay: inputbuf.Fixed(2)}, endless, controls)
	match := tandem.Match{
		Game: rules.Name, Version: rules.Version, Rate: rules.Rate,
		Seed: seed, Seats: []tandem.PeerID{0, 1}, Setup: peer.Room.Setup,
	}
	for p, id := range match.Seats {
		game, err := peer.NewGame(match)
		require.NoError(t, err)
		m.worlds[p] = worldOf(game)
		m.sessions[p], err = peer.NewSession(play.Parts{Game: game, Match: match, Transport: m.network.Endpoint(id), Record: &m.recordings[p]})
		require.NoError(t, err)
	}
	return m
}

// update runs a frame's worth of time, and reports whether any peer plays on.
func (m *virtualMatch) update(t *testing.T) (playing bool) {
	m.network.Advance(time.Second / rules.Rate)
	require.Less(t, m.network.Now().Minute(), 10, "the match does not end")
	for _, s := range m.sessions {
		if err := s.Update(m.network.Now()); !errors.Is(err, tandem.ErrEnded) {
			require.NoError(t, err)
			playing = true
		}
	}
	return playing
}

func (m *virtualMatch) verify(t *testing.T) {
	for p, s := range m.sessions {
		require.NoError(t, s.Close())
		report, err := replay.Verify(bytes.NewReader(m.recordings[p].Bytes()), rules.New)
		require.NoError(t, err)
		assert.Equal(t, m.sessions[1-p].Hash(), report.FinalHash)
		assert.Positive(t, s.Stats().Rollbacks)

		perMinute := m.recordings[p].Len() * 60 * rules.Rate / int(report.Frames)
		t.Logf("peer %d: %d frames, %d bytes a minute", p, report.Frames, perMinute)
		assert.LessOrEqual(t, perMinute, 12_000)
	}
}

func TestPeoplesReplaysAreSmall(t *testing.T) {
	for _, name := range []string{"duel-a", "duel-b"} {
		t.Run(name, func(t *testing.T) {
			pads, err := traces.Pads(name)
			require.NoError(t, err)
			m := newVirtualMatch(t, true, padControls(pads))
			for m.sessions[0].Frame() < tandem.Frame(pads.Frames()) {
				require.True(t, m.update(t), "an endless match has ended")
			}
			require.NoError(t, m.sessions[0].Finish())
			for m.update(t) {
			}
			m.verify(t)
		})
	}
}

func TestBotsPlayToTheEndAndTheirReplayIsSmall(t *testing.T) {
	m := newVirtualMatch(t, false, botControls)
	for m.update(t) {
	}
	assert.True(t, m.worlds[0].Over())
	assert.Equal(t, m.worlds[0], m.worlds[1])
	m.verify(t)
}

func TestJoinNamesWhatIsWrongAndLosesNothing(t *testing.T) {
	notSignal := httptest.NewServer(nil)
	defer notSignal.Close()
	t.Chdir(t.TempDir())
	files := map[string]string{
		"good.csv": "digital0,digital1\n0000,0100\n",
		"bad.csv":  "digital0,digital1\n0000,zz\n",
		"solo.csv": "digital0\n0000\n",
		"old.rep":  "an earlier match",
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	for _, c := range []struct {
		flags []string
		want  string
	}{
		{nil, "give --bot or --pads"},
		{[]string{"--bot", "--pads", "good.csv"}, "[bot pads]"},
		{[]string{"--pads", "none.csv"}, "none.csv"},
		{[]string{"--pads", "bad.csv"}, "line 2"},
		{[]string{"--pads", "solo.csv"}, "digital1"},
		{[]string{"--pads", "good.csv", "-o", "./good.csv"}, "would overwrite"},
		{[]string{"--bot", "--delay", "61"}, "limit of 60"},
		{[]string{"--bot", "--delay", "soon"}, "or auto"},
		{[]string{"--bot", "--frames", "-1"}, "--frames is -1"},
		{[]string{"--bot", "--lag", "1m"}, "--lag is 1m0s"},
		{[]string{"--bot", "-o", "none/new.rep"}, "cannot record"},
		{[]string{"--bot", "-o", "old.rep", "--delay", " Auto"}, "signal server"},
		{[]string{"--bot", "-o", "new.rep"}, "signal server"},
	} {
		command := joinCommand()
		command.SetArgs(append([]string{notSignal.URL, "room", "--headless"}, c.flags...))
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		assert.ErrorContains(t, command.Execute(), c.want, "%v", c.flags)
	}
	for name, text := range files {
		got, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, text, string(got))
	}
	assert.NoFileExists(t, "new.rep")
}
