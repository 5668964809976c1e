//go:build !js

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/signal"
)

func TestEachMatchGetsAReplayThatVerifies(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	folder := filepath.Join(t.TempDir(), "new", "folder")
	relay := launch(t, "--record", folder, server, "../A")
	table := sit(t, "../a", server)
	var played, recorded []uint64
	for round := range 2 {
		if round > 0 {
			table.rematch()
		}
		table.play()
		table.finish()
		played = append(played, table.peers[0].conn.Match().Seed)
	}
	table.leave()
	relay.exitsWith(0)

	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range files {
		assert.Regexp(t, `^___a-\d{8}-\d{6}(-2)?\.rep$`, entry.Name())
		assert.Len(t, relay.said(entry.Name()), 1)
		file, err := os.Open(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		_, err = replay.Verify(file, func(m tandem.Match) (tandem.Game, error) {
			recorded = append(recorded, m.Seed)
			return new(rig.Game), nil
		})
		assert.NoError(t, err)
		assert.NoError(t, file.Close())
	}
	assert.ElementsMatch(t, played, recorded)
}

func TestAMatchIsPlayedThoughItsFolderHasGone(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	folder := filepath.Join(t.TempDir(), "folder")
	relay := launch(t, "--record", folder, server, "a").await("0 players")
	require.NoError(t, os.Remove(folder))
	table := sit(t, "a", server)
	table.play()
	table.finish()
	relay.await("not recording")
}

func TestARecordingNeverTakesAnothersName(t *testing.T) {
	folder, now := t.TempDir(), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	code, base := `c:\`+strings.Repeat("𠀀", 61), "c__"+strings.Repeat("𠀀", 37)+"-20260102-030405"
	names := []string{base + ".rep", base + "-2.rep", base + "-3.rep"}
	for _, name := range names {
		r, err := newRecording(folder, code, now)
		require.NoError(t, err)
		_, err = r.Write([]byte(name))
		require.NoError(t, err)
		require.NoError(t, r.Close())
	}
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		assert.Equal(t, name, string(content))
	}
}
