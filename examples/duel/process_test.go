//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/traces"
)

var ending = regexp.MustCompile(`last frame (\d+), hash ([0-9a-f]{16})`)

// TestPrograms runs the real programs, as a person would, on loopback.
func TestPrograms(t *testing.T) {
	bin := t.TempDir()
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, ".", "../../cmd/signal", "../../cmd/replaytool").CombinedOutput()
	require.NoError(t, err, "%s", built)
	duel, replaytool := filepath.Join(bin, "duel"), filepath.Join(bin, "replaytool")
	server := start(t, bin, filepath.Join(bin, "signal"), "--listen", "127.0.0.1:0")
	url := strings.TrimPrefix(server.await("listening on "), "listening on ")

	t.Run("two processes play a pad file to its end", func(t *testing.T) {
		t.Parallel()
		const rows = 240
		dir := t.TempDir()
		writePads(t, filepath.Join(dir, "pads.csv"), rows)
		a := start(t, dir, duel, "join", url, "pads", "--pads", "pads.csv", "-o", "a.rep", "--delay", "0")
		b := start(t, dir, duel, "join", url, "PADS", "--pads", "pads.csv", "-o", "b.rep", "--lag", "80ms")
		endA, endB := ending.FindStringSubmatch(a.wait()), ending.FindStringSubmatch(b.wait())
		require.NotNil(t, endA)
		assert.Equal(t, endA, endB)
		var last int
		_, err := fmt.Sscan(endA[1], &last)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, last, rows-1)

		verdict := start(t, dir, replaytool, "verify", "a.rep", "b.rep").wait()
		assert.Equal(t, 2, strings.Count(verdict, "final hash "+endA[2]), verdict)
	})

	t.Run("an interrupt leaves a complete recording, and the other player wins", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		leaver := start(t, dir, duel, "join", url, "bots", "--bot", "-o", "leaver.rep")
		stayer := start(t, dir, duel, "join", url, "bots", "--bot", "-o", "stayer.rep")
		leaver.await("started")
		stayer.await("started")
		require.NoError(t, leaver.command.Process.Signal(os.Interrupt))
		leaver.wait()
		assert.Regexp(t, `(?s)left: player \d \(departed\).*finished`, stayer.wait())
		assert.Contains(t, start(t, dir, replaytool, "verify", "leaver.rep", "stayer.rep").wait(), "OK")
	})

	t.Run("the demo needs nothing", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		out := start(t, dir, duel, "demo", "--frames", "90").wait()
		assert.Contains(t, out, "bytes/s")
		require.Regexp(t, ending, out)
		assert.Contains(t, start(t, dir, replaytool, "verify", "match.rep").wait(), ending.FindStringSubmatch(out)[2])
	})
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

// process is a running program, which is killed when its test ends.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	lines          *bufio.Scanner
	stdout, stderr bytes.Buffer
}

func start(t *testing.T, dir, program string, args ...string) *process {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	p := &process{t: t, command: exec.CommandContext(ctx, program, args...)}
	p.command.Dir, p.command.Stderr = dir, &p.stderr
	pipe, err := p.command.StdoutPipe()
	t.Cleanup(func() {
		cancel()
		_ = p.command.Wait()
	})
	require.NoError(t, err)
	require.NoError(t, p.command.Start())
	p.lines = bufio.NewScanner(io.TeeReader(pipe, &p.stdout))
	return p
}

// await returns the next line that holds text.
func (p *process) await(text string) string {
	for p.lines.Scan() {
		if strings.Contains(p.lines.Text(), text) {
			return p.lines.Text()
		}
	}
	require.Failf(p.t, "no line with "+text, "%s", p.wait())
	return ""
}

// wait returns all the output of a process that succeeds.
func (p *process) wait() string {
	for p.lines.Scan() {
	}
	require.NoError(p.t, p.command.Wait(), "%v\n%s%s", p.command.Args, &p.stdout, &p.stderr)
	return p.stdout.String()
}
