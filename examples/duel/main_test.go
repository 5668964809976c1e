//go:build !js

package main

import (
	"io"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/p2p"
)

func newVirtualMatch(t *testing.T, endless bool, controls controls) *playtest.Match {
	return playtest.NewMatch(t, newPeer(play.Settings{Delay: inputbuf.Fixed(2)}, endless, controls))
}

func playOutToASmallReplay(t *testing.T, m *playtest.Match) {
	frames := m.PlayOut()
	for p, s := range m.Sessions {
		assert.Positive(t, s.Stats().Rollbacks)
		perMinute := m.Recordings[p].Len() * 60 * rules.Rate / int(frames)
		t.Logf("peer %d: %d frames, %d bytes a minute", p, frames, perMinute)
		assert.LessOrEqual(t, perMinute, 12_000)
	}
}

func TestPeoplesReplaysAreSmall(t *testing.T) {
	for _, name := range []string{"duel-a", "duel-b"} {
		t.Run(name, func(t *testing.T) {
			pads := tracedPads(t, name)
			m := newVirtualMatch(t, true, padControls(pads))
			for m.Sessions[0].Frame() < tandem.Frame(len(pads)) {
				require.True(t, m.Update(), "an endless match has ended")
			}
			require.NoError(t, m.Sessions[0].Finish())
			playOutToASmallReplay(t, m)
		})
	}
}

func TestBotsPlayToTheEndAndTheirReplayIsSmall(t *testing.T) {
	m := newVirtualMatch(t, false, botControls)
	playOutToASmallReplay(t, m)
	assert.True(t, worldOf(m.Games[0]).Over())
	assert.Equal(t, worldOf(m.Games[0]), worldOf(m.Games[1]))
}

func TestTheSameInputsEndAlikeUnderLockstep(t *testing.T) {
	pads := tracedPads(t, "duel-a")
	var hashes []uint64
	for _, mode := range []play.Mode{play.Rollback, play.Lockstep} {
		m := playtest.NewMatch(t, newPeer(play.Settings{Mode: mode}, false, padControls(pads)))
		m.PlayOut()
		assert.True(t, worldOf(m.Games[0]).Over())
		assert.Equal(t, mode == play.Rollback, m.Sessions[0].Stats().Rollbacks > 0, mode)
		hashes = append(hashes, m.Sessions[0].Hash())
	}
	assert.Equal(t, hashes[0], hashes[1])
}

func TestDemoNamesWhatIsWrong(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, flags := range map[string][]string{
		"--deadline is -1ms": {"--deadline", "-1ms"},
		"--deadline is 1m0s": {"--compare", "--deadline", "1m"},
		"--deadline is 11s":  {"--deadline", "11000"},
		"needs a deadline":   {"--compare", "--deadline", "0"},
		"needs a bad link":   {"--compare", "--hiccup", "0"},
		"--hiccup is -1s":    {"--compare", "--hiccup", "-1s"},
	} {
		command := demoCommand()
		command.SetArgs(flags)
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		assert.ErrorContains(t, command.Execute(), want)
	}
}

func TestAFailureIsExplainedBeforeItsDetails(t *testing.T) {
	assert.NoError(t, explain(nil))
	assert.Equal(t, os.ErrNotExist, explain(os.ErrNotExist))
	assert.Regexp(t, `^The two games went out of step\. .*\nDetails: frame 7$`, explain(play.DesyncError("frame 7")).Error())
	assert.ErrorContains(t, explain(p2p.ErrWrongSettings), "must give --relayed")
	assert.ErrorIs(t, explain(tandem.ErrDropped), tandem.ErrDropped)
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
		{[]string{"--bot", "--mode", "fast"}, "rollback or lockstep"},
		{[]string{"--bot", "--frames", "-1"}, "--frames is -1"},
		{[]string{"--bot", "--lag", "1m"}, "--lag is 1m0s"},
		{[]string{"--bot", "--lag", "2500"}, "--lag is 2.5s"},
		{[]string{"--bot", "--lag", "slow"}, "such as 150ms"},
		{[]string{"--bot", "--hiccup", "2s"}, "--hiccup is 2s"},
		{[]string{"--bot", "--hiccup", "1500 MS"}, "--hiccup is 1.5s"},
		{[]string{"--bot", "-o", "none/new.rep"}, "cannot record"},
		{[]string{"--bot", "-o", "old.rep", "--delay", " Auto", "--mode", "LockStep "}, "signal server"},
		{[]string{"--bot", "-o", "new.rep"}, "The server cannot be reached. Check its address"},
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
