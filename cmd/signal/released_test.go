//go:build !js

package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/p2p"
)

// releases are the commits whose clients the server must serve.
var releases = []string{"0871939"}

func TestReleasedClientsAreServed(t *testing.T) {
	if testing.Short() {
		t.Skip("builds each release")
	}
	git := need.Program(t, "git")
	a, b := cluster(t, "--turn-listen", "127.0.0.1:0", "--turn-allow", "127.0.0.1")
	for _, commit := range releases {
		archive, err := exec.Command(git, "-C", "../..", "archive", "--format=zip", commit).Output()
		if err != nil {
			need.Missing(t, "the history back to "+commit)
		}
		files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		require.NoError(t, err)
		tree := t.TempDir()
		require.NoError(t, os.CopyFS(tree, files))
		require.NoError(t, os.CopyFS(filepath.Join(tree, "client"), os.DirFS("testdata/client")))

		for _, servers := range [][]string{{a.url, b.url}, slices.Repeat([]string{launch(t).url}, 2)} {
			client := exec.CommandContext(t.Context(), "go", "run", "-trimpath", "./client", servers[0], servers[1], commit)
			client.Dir = tree
			lobby := p2p.Config{Server: servers[1], Room: commit, Game: "g", Rate: 60, Players: 2, Relayed: true}
			const why = "the room has a live lobby, which this version of the program cannot use: update it"
			assert.Equal(t, slices.Concat(
				[]string{"queued", "returned", "played", "played the rematch", "whoever gave up still counted as ready", "got a rematch alone", cue},
				slices.Repeat([]string{"p2p: waiting for players: " + why}, 2), slices.Repeat([]string{"p2p: entering the room: " + why}, 3),
			), runBeside(t, client, lobby))
		}
	}
}

// cue is the client's word that the lobby is to open.
const cue = "waiting for a lobby"

// runBeside returns the lines that a client prints.
func runBeside(t *testing.T, client *exec.Cmd, lobby p2p.Config) (lines []string) {
	out, err := client.StdoutPipe()
	require.NoError(t, err)
	client.Stderr = client.Stdout
	require.NoError(t, client.Start())
	for printed := bufio.NewScanner(out); printed.Scan(); {
		if lines = append(lines, printed.Text()); printed.Text() == cue {
			defer p2p.OpenLobby(lobby, nil).Close()
		}
	}
	require.NoError(t, client.Wait(), lines)
	return lines
}
