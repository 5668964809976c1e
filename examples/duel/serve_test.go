//go:build !js

package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServeNamesWhatItLacks(t *testing.T) {
	for _, address := range []string{"", "8000"} {
		assert.ErrorContains(t, serve(t.Context(), address, io.Discard), "want a host and a port")
	}
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, serve(t.Context(), "127.0.0.1:0", io.Discard), "needs Go")
}

// startServing runs duel serve until ctx ends, and returns the address that it prints.
func startServing(ctx context.Context, t *testing.T) string {
	printed, out := io.Pipe()
	command, done := serveCommand(), make(chan error, 1)
	command.SetArgs([]string{"--listen", "127.0.0.1:0"})
	command.SetOut(out)
	go func() {
		defer out.Close()
		done <- command.ExecuteContext(ctx)
	}()
	t.Cleanup(func() { assert.NoError(t, <-done) })
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if site, ok := strings.CutPrefix(lines.Text(), "open "); ok {
			return site
		}
	}
	require.FailNow(t, "duel serve printed no address")
	return ""
}
