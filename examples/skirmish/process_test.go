//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/examples/internal/playtest"
)

// TestPrograms runs the real programs, as a person would, on loopback.
func TestPrograms(t *testing.T) {
	skirmish, replaytool, url := playtest.Install(t, "skirmish")

	t.Run("the demo plays eight bots, and replaytool reads its recording", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		end := playtest.Ending.FindStringSubmatch(playtest.Start(t, dir, skirmish, "demo", "--frames", "40").Wait())
		require.NotNil(t, end)
		assert.Contains(t, playtest.Start(t, dir, replaytool, "verify", "match.rep").Wait(), end[2])
		dump := playtest.Start(t, dir, replaytool, "dump", "match.rep").Wait()
		assert.Contains(t, dump, `"lockstep"`)
		for player := range 8 {
			assert.Contains(t, dump, fmt.Sprintf("player %d command: build Worker=", player))
		}
	})

	t.Run("the demo shows what a deadline does", func(t *testing.T) {
		t.Parallel()
		demo := playtest.Start(t, t.TempDir(), skirmish, "demo", "--compare", "--players", "3", "--hiccup", "900ms", "--frames", "50")
		playtest.CheckComparison(t, demo.Wait())
	})

	t.Run("one of four is killed, and comes back with the same arguments", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		join := func(file string, flags ...string) *playtest.Process {
			return playtest.Start(t, dir, skirmish, append([]string{"join", url, "ridge", "--bot", "--players", "4", "-o", file}, flags...)...)
		}
		// Only this one ends the match, so the others wait for it on a slow machine.
		creator := join("a.rep", "--frames", "100")
		creator.Await("1 of 4")
		players := []*playtest.Process{join("b.rep"), join("c.rep"), join("d.rep")}
		playable := regexp.MustCompile(`\b[1-9]\d* frames`)
		verifyFirst := func() (int, string) {
			verify := exec.Command(replaytool, "verify", filepath.Join(dir, "a.rep"))
			out, _ := verify.CombinedOutput()
			return verify.ProcessState.ExitCode(), strings.ReplaceAll(string(out), dir, "")
		}
		require.Eventually(t, func() bool { _, out := verifyFirst(); return playable.MatchString(out) }, time.Minute, 200*time.Millisecond)
		secrets := func() []string {
			linux, _ := filepath.Glob(filepath.Join(dir, "tandem", "*"))
			mac, _ := filepath.Glob(filepath.Join(dir, "Library", "Caches", "tandem", "*"))
			return append(linux, mac...)
		}
		require.Len(t, secrets(), 4)
		info, err := os.Stat(secrets()[0])
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())

		require.NoError(t, creator.Command.Process.Kill())
		restarted, back := time.Now(), join("a.rep", "--frames", "100")
		joined := back.Await("joined: player 0")
		t.Logf("playing again %v after the restart", time.Since(restarted).Round(time.Millisecond))
		end := playtest.Ending.FindStringSubmatch(back.Wait())
		require.NotNil(t, end)
		for _, player := range players {
			out := player.Wait()
			assert.Contains(t, out, joined)
			assert.Contains(t, out, end[0])
		}
		verdict := playtest.Start(t, dir, replaytool, "verify", "a-2.rep", "b.rep", "c.rep", "d.rep").Wait()
		assert.Equal(t, 4, strings.Count(verdict, end[2]), verdict)
		const incomplete = 4
		status, out := verifyFirst()
		assert.Equal(t, incomplete, status, out)
		assert.Regexp(t, playable, out)
		t.Log(verdict, out)
		assert.Empty(t, secrets())
	})

	t.Run("three processes play until the clock runs out", func(t *testing.T) {
		t.Parallel()
		dir, files := t.TempDir(), []string{"a.rep", "b.rep", "c.rep"}
		var players []*playtest.Process
		for _, file := range files {
			players = append(players, playtest.Start(t, dir, skirmish, "join", url, "valley", "--bot", "--players", "3", "--seconds", "2", "-o", file))
		}
		var out string
		for _, player := range players {
			out += player.Wait()
		}
		end := playtest.Ending.FindStringSubmatch(out)
		require.NotNil(t, end)
		assert.Equal(t, "39", end[1])
		assert.Equal(t, 3, strings.Count(out, end[0]), out)
		verdict := playtest.Start(t, dir, replaytool, append([]string{"verify"}, files...)...).Wait()
		assert.Equal(t, 3, strings.Count(verdict, end[2]), verdict)
	})
}
