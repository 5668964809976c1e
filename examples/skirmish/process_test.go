//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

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
