//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/examples/internal/strangers"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/session"
)

// TestPrograms runs the real programs, as a person would, on loopback.
func TestPrograms(t *testing.T) {
	t.Parallel()
	duel, replaytool, url := playtest.Install(t, "duel")

	t.Run("two processes play a pad file to its end", func(t *testing.T) {
		t.Parallel()
		const rows = 240
		dir := t.TempDir()
		writePads(t, filepath.Join(dir, "pads.csv"), rows)
		a := playtest.Start(t, dir, duel, "join", url, "pads", "--pads", "pads.csv", "-o", "a.rep", "--delay", "0")
		b := playtest.Start(t, dir, duel, "join", url, "PADS", "--pads", "pads.csv", "-o", "b.rep", "--lag", "80ms")
		endA, endB := playtest.Ending.FindStringSubmatch(a.Wait()), playtest.Ending.FindStringSubmatch(b.Wait())
		require.NotNil(t, endA)
		assert.Equal(t, endA, endB)
		var last int
		_, err := fmt.Sscan(endA[1], &last)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, last, rows-1)

		verdict := playtest.Start(t, dir, replaytool, "verify", "a.rep", "b.rep").Wait()
		assert.Equal(t, 2, strings.Count(verdict, "final hash "+endA[2]), verdict)
	})

	t.Run("an interrupt leaves a complete recording, and the other player waits", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		leaver := playtest.Start(t, dir, duel, "join", url, "bots", "--bot", "-o", "leaver.rep")
		stayer := playtest.Start(t, dir, duel, "join", url, "bots", "--bot", "-o", "stayer.rep")
		leaver.Await("started")
		stayer.Await("started")
		require.NoError(t, leaver.Command.Process.Signal(os.Interrupt))
		leaver.Wait()
		assert.Regexp(t, `left: (CYAN|PINK) \(departed\)`, stayer.Await("left: "))
		require.NoError(t, stayer.Command.Process.Signal(os.Interrupt))
		stayer.Wait()
		assert.Contains(t, playtest.Start(t, dir, replaytool, "verify", "leaver.rep", "stayer.rep").Wait(), "OK")
	})

	t.Run("an early and a late spectator see the same end", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		early := playtest.Start(t, dir, duel, "watch", url, "stage", "-o", "early.rep")
		early.Await("0 players")
		fight := []string{"join", url, "stage", "--bot", "--endless", "--frames", "240"}
		a, b := playtest.Start(t, dir, duel, fight...), playtest.Start(t, dir, duel, fight...)
		early.Await("started")
		late := playtest.Start(t, dir, duel, "watch", url, "Stage", "-o", "late.rep")
		late.Await("started")
		end := playtest.Ending.FindString(b.Wait())
		require.NotEmpty(t, end)
		for _, p := range []*playtest.Process{a, early, late} {
			assert.Contains(t, p.Wait(), end)
		}
		assert.Contains(t, playtest.Start(t, dir, replaytool, "verify", "early.rep", "late.rep").Wait(), "OK")
	})

	t.Run("a player comes into a lobby, and back after it is killed, and a spectator follows", func(t *testing.T) {
		t.Parallel()
		dir, ended := t.TempDir(), hostUntilAComeback(t, url, "lounge")
		watcher := playtest.Start(t, dir, duel, "watch", url, "lounge")
		watcher.Await("1 players")
		killed := playtest.Start(t, dir, duel, "join", url, "lounge", "--bot")
		killed.Await("has a lobby")
		killed.Await("started")
		require.NoError(t, killed.Command.Process.Kill())
		out := playtest.Start(t, dir, duel, "join", url, "lounge", "--bot").Wait()
		require.Regexp(t, playtest.Ending, out)
		assert.Equal(t, playtest.Ending.FindString(out), <-ended)
		assert.Contains(t, watcher.Wait(), playtest.Ending.FindString(out))
	})

	t.Run("the demo shows what a deadline does", func(t *testing.T) {
		t.Parallel()
		playtest.CheckComparison(t, playtest.Start(t, t.TempDir(), duel, "demo", "--compare", "--hiccup", "900ms", "--frames", "130").Wait())
	})

	t.Run("players and a spectator of a relayed room agree, and name the late one", func(t *testing.T) {
		t.Parallel()
		dir, fight := t.TempDir(), []string{"join", url, "relayed", "--relayed", "--bot", "--endless", "--frames", "180"}
		healthy := playtest.Start(t, dir, duel, fight...)
		healthy.Await("1 of 2 players, and no relay yet")
		late, watcher := playtest.Start(t, dir, duel, append(fight, "--hiccup", "700ms")...), playtest.Start(t, dir, duel, "watch", url, "relayed")
		watcher.Await("2 players")
		require.NoError(t, play.Peer{Room: p2p.Config{Server: url, Room: "relayed"}}.Relay(t.Context(), 50*time.Millisecond))
		out := healthy.Wait()
		assert.Regexp(t, `stand-ins for late input: .*\d\d for PINK`, out)
		require.Regexp(t, playtest.Ending, out)
		assert.Contains(t, late.Wait(), playtest.Ending.FindString(out))
		assert.Contains(t, watcher.Wait(), playtest.Ending.FindString(out))
	})

	t.Run("the demo needs nothing", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		out := playtest.Start(t, dir, duel, "demo", "--frames", "90").Wait()
		assert.Contains(t, out, "bytes/s")
		require.Regexp(t, playtest.Ending, out)
		assert.Contains(t, playtest.Start(t, dir, replaytool, "verify", "match.rep").Wait(), playtest.Ending.FindStringSubmatch(out)[2])
	})
}

// hostUntilAComeback opens a lobby as the page does, and has a bot play in it. That finishes
// the match once its rival has come back, and sends the last frame and its hash.
func hostUntilAComeback(t *testing.T, url, room string) <-chan string {
	host := newPeer(play.Settings{}, false, botControls)
	host.Room.Server, host.Room.Room = url, room
	var s *session.Session
	lobby := p2p.OpenLobby(host.Room, func(conn *p2p.Conn) (p2p.Session, error) {
		game, err := host.NewGame(conn.Match())
		if err == nil {
			options := conn.Options()
			options.Conduct = strangers.Conduct
			s, err = host.NewSession(play.Parts{Game: game, Match: conn.Match(), Transport: conn, Options: options})
		}
		return s, err
	})
	lobby.SetReady(true)
	ended := make(chan string, 1)
	go func() {
		defer close(ended)
		defer lobby.Close()
		for ; t.Context().Err() == nil && lobby.Err() == nil; time.Sleep(time.Second / rules.Rate) {
			switch phase := lobby.Update(time.Now()); {
			case phase == p2p.PhaseResults && s != nil:
				ended <- fmt.Sprintf("last frame %d, hash %016x", s.Confirmed()-1, s.Hash())
				return
			case phase == p2p.PhasePlay && slices.ContainsFunc(s.Events(), func(e tandem.Event) bool { return e.Kind == tandem.Joined }):
				_ = s.Finish() // if it fails, so does the wait for the end
			}
		}
	}()
	return ended
}

// writePads saves the start of a recorded duel, or of a made-up one.
func writePads(t *testing.T, path string, rows int) {
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	text := []byte("digital0,digital1\n")
	for frame := range rows {
		text = fmt.Appendf(text, "%x,%x\n", pads.Digital(0, frame), pads.Digital(1, frame))
	}
	require.NoError(t, os.WriteFile(path, text, 0o600))
}
