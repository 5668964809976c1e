//go:build !js

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

func recordBots(t *testing.T) (recording []byte, frames tandem.Frame, last []byte) {
	m := newVirtualMatch(t, false, botControls)
	frames = m.PlayOut()
	return m.Recordings[0].Bytes(), frames, m.Games[0].AppendState(nil)
}

func newReplayFile(t *testing.T, contents []byte) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "match.rep"))
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	_, err = file.Write(contents)
	require.NoError(t, err)
	return file
}

func newReplayViewer(t *testing.T, file *os.File) (*replayViewer, tcell.SimulationScreen) {
	player, err := replay.Open(file, newRecordedGame)
	require.NoError(t, err)
	device := tcell.NewSimulationScreen("UTF-8")
	show, err := openReplayViewer(device, player)
	require.NoError(t, err)
	t.Cleanup(show.Close)
	return show, device
}

func TestPlayFollowsSeeksAndTakesOver(t *testing.T) {
	recording, frames, last := recordBots(t)
	file := newReplayFile(t, recording[:len(recording)/2])
	show, device := newReplayViewer(t, file)
	now := time.Unix(1, 0)
	after := func(key tcell.Key, r rune, updates int) string {
		device.InjectKey(key, r, tcell.ModNone)
		for range updates {
			now = now.Add(time.Second / rules.Rate)
			require.True(t, show.update(now))
		}
		return textOn(device)
	}
	require.Contains(t, after(tcell.KeyRune, '+', 50), " 100 of")
	require.Contains(t, after(tcell.KeyRune, ',', 5), " 99 of")
	require.Contains(t, after(tcell.KeyRight, 0, 1), " 399 of")
	require.Contains(t, after(tcell.KeyRune, '.', 1), " 400 of")

	recorded := show.player.Snapshot()
	require.Contains(t, after(tcell.KeyRune, '2', 1), "PINK (you)")
	require.Equal(t, worldOf(show.player.Game()).Round, show.world.Round)
	after(tcell.KeyRune, 'd', 30)
	require.InDelta(t, 430, int(show.session.Frame()), 2)
	require.Contains(t, after(tcell.KeyRune, 'r', 1), " 400 of")
	require.Equal(t, recorded, show.player.Snapshot())

	after(tcell.KeyRune, ' ', 1)
	require.Contains(t, after(tcell.KeyEnd, 0, 2), "waiting for more")
	_, err := file.Write(recording[len(recording)/2:])
	require.NoError(t, err)
	require.Contains(t, after(tcell.KeyRune, '-', 1), fmt.Sprintf("of %d  ×1", frames))
	require.Regexp(t, "WINS THE MATCH.*the end", after(tcell.KeyEnd, 0, 2))
	require.Equal(t, last, show.player.Snapshot().State)
	require.Contains(t, after(tcell.KeyHome, 0, 1), "ROUND 1")

	device.InjectKey(tcell.KeyEscape, 0, tcell.ModNone)
	require.False(t, show.update(now))
}

func TestPlayWithoutAScreen(t *testing.T) {
	recording, frames, _ := recordBots(t)
	run := func(file []byte, flags ...string) (string, error) {
		var out bytes.Buffer
		command := playCommand()
		command.SetOut(&out)
		command.SetErr(&out)
		command.SetArgs(append(flags, "--headless", newReplayFile(t, file).Name()))
		err := command.Execute()
		return out.String(), err
	}
	out, err := run(recording, "--frame", "100")
	require.NoError(t, err)
	require.Contains(t, out, fmt.Sprintf("played %d frames from 100", frames-100))
	_, err = run(recording[:len(recording)/2])
	require.ErrorIs(t, err, replay.ErrIncomplete)
	_, err = run(recording, "--frame", "99999999")
	require.ErrorContains(t, err, "the recording ends at")
	_, err = run(replaytest.Script{Game: "\x1b[2J"}.Record())
	require.ErrorContains(t, err, `is of "\x1b[2J"`)
}

func TestAnImpossibleStateEndsPlayWithAnError(t *testing.T) {
	match := tandem.Match{Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Seats: []tandem.PeerID{0, 1}}
	game, err := rules.New(match)
	require.NoError(t, err)
	worldOf(game).Fighters[0].Health = -30000
	var file bytes.Buffer
	require.NoError(t, replay.Save(&file, tandem.Snapshot{Match: match, State: game.AppendState(nil)}))
	show, _ := newReplayViewer(t, newReplayFile(t, file.Bytes()))
	require.ErrorContains(t, show.run(t.Context()), "no duel reaches")
}

// The first release recorded this match, in which PINK wins 2-0, leaves at once, and loses.
func TestAReleasedReplayKeepsItsRules(t *testing.T) {
	recording, err := os.ReadFile("testdata/released-winner-leaves.rep")
	require.NoError(t, err)
	report, err := replay.Verify(bytes.NewReader(recording), newRecordedGame)
	require.NoError(t, err)
	require.EqualValues(t, 3607, report.Frames)
	require.Equal(t, uint64(0x51c0be50be1dffb7), report.FinalHash)

	// A seek loads a keyframe, which must not bring other rules.
	player, err := replay.Open(bytes.NewReader(recording), newRecordedGame)
	require.NoError(t, err)
	require.NoError(t, player.Seek(report.Frames))
	world := worldOf(player.Game())
	require.EqualValues(t, rules.WinsNeeded, world.Fighters[1].Wins)
	require.EqualValues(t, 0, world.Winner)

	_, err = replay.Verify(bytes.NewReader(recording), func(match tandem.Match) (tandem.Game, error) {
		match.Version = rules.LatestVersion
		return rules.New(match)
	})
	require.True(t, isDivergence(err), "under the latest rules: %v", err)
}
