//go:build !js

package main

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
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
			client := exec.CommandContext(t.Context(), "go", append([]string{"run", "-trimpath", "./client"}, servers...)...)
			client.Dir = tree
			out, err := client.CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Equal(t, "queued\nreturned\nplayed\nplayed the rematch\n", string(out))
		}
	}
}
