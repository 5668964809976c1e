//go:build !js

package playtest

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Ending finds the last frame and its hash in an example's output.
var Ending = regexp.MustCompile(`last frame (\d+), hash ([0-9a-f]{16})`)

// Install builds the example under test, which is called name, and replaytool.
// It returns their paths, and the URL of a signal server that it starts.
func Install(t *testing.T, name string) (example, replaytool, url string) {
	bin := t.TempDir()
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, ".", "../../cmd/signal", "../../cmd/replaytool").CombinedOutput()
	require.NoError(t, err, "%s", built)
	server := Start(t, bin, filepath.Join(bin, "signal"), "--listen", "127.0.0.1:0")
	return filepath.Join(bin, name), filepath.Join(bin, "replaytool"), strings.TrimPrefix(server.Await("listening on "), "listening on ")
}

// Process is a running program, which is killed when its test ends.
type Process struct {
	t              *testing.T
	Command        *exec.Cmd
	lines          *bufio.Scanner
	stdout, stderr bytes.Buffer
}

// Start runs program in dir.
func Start(t *testing.T, dir, program string, args ...string) *Process {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	p := &Process{t: t, Command: exec.CommandContext(ctx, program, args...)}
	p.Command.Dir, p.Command.Stderr = dir, &p.stderr
	p.Command.Env = append(os.Environ(), "XDG_CACHE_HOME="+dir, "HOME="+dir) // where secrets are kept
	pipe, err := p.Command.StdoutPipe()
	t.Cleanup(func() {
		cancel()
		_ = p.Command.Wait()
	})
	require.NoError(t, err)
	require.NoError(t, p.Command.Start())
	p.lines = bufio.NewScanner(io.TeeReader(pipe, &p.stdout))
	return p
}

// Await returns the next line that holds text.
func (p *Process) Await(text string) string {
	for p.lines.Scan() {
		if strings.Contains(p.lines.Text(), text) {
			return p.lines.Text()
		}
	}
	require.Failf(p.t, "no line with "+text, "%s", p.Wait())
	return ""
}

// Wait returns all the output of a process that succeeds.
func (p *Process) Wait() string {
	for p.lines.Scan() {
	}
	require.NoError(p.t, p.Command.Wait(), "%v\n%s%s", p.Command.Args, &p.stdout, &p.stderr)
	return p.stdout.String()
}
