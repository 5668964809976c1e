//go:build !js

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/natstest"
	"github.com/tandem/tandem/internal/testkit/pace"
	"github.com/tandem/tandem/signal"
)

const (
	patience  = time.Minute // for waits that end at once unless something is broken
	asCommand = "TANDEM_TEST_AS_RELAY"
)

func TestMain(m *testing.M) {
	natstest.ServeIfAsked()
	if os.Getenv(asCommand) == "" {
		pace.Overlap(8)
		os.Exit(m.Run())
	}
	go func() {
		meter(os.Stdin, os.Stdout) // stdin ends with the test's process, however that dies
		os.Exit(2)
	}()
	connectTimeout, _ = time.ParseDuration(os.Getenv(asCommand))
	main()
}

// serveRooms starts a signal server and returns its URL.
func serveRooms(t testing.TB, config signal.Config) (string, *signal.Server) {
	rooms, err := signal.New(config)
	require.NoError(t, err)
	server := httptest.NewServer(rooms)
	t.Cleanup(func() {
		_ = rooms.Close()
		server.Close()
	})
	return server.URL, rooms
}

// proxy stands before a signal server that can be restarted.
type proxy struct {
	*httptest.Server
	t      testing.TB
	rooms  atomic.Pointer[signal.Server]
	astray atomic.Bool // it answers new clients with 404
}

func serveByProxy(t testing.TB) *proxy {
	p := &proxy{t: t}
	p.restart(signal.Config{})
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.astray.Load() {
		http.NotFound(w, r)
	} else {
		p.rooms.Load().ServeHTTP(w, r)
	}
}

func (p *proxy) restart(config signal.Config) {
	_, rooms := serveRooms(p.t, config)
	if old := p.rooms.Swap(rooms); old != nil {
		require.NoError(p.t, old.Close())
	}
	p.astray.Store(false)
}

// process is the command in a process of its own.
type process struct {
	*exec.Cmd
	t      testing.TB
	stdin  io.Writer
	exited chan struct{}

	mu    sync.Mutex
	lines []string // of both its outputs
}

func launch(t testing.TB, args ...string) *process { return launchImpatient(t, 0, args...) }

// launchImpatient sets how long a match waits for its players.
func launchImpatient(t testing.TB, timeout time.Duration, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], args...), t: t, exited: make(chan struct{})}
	p.Env = append(os.Environ(), asCommand+"="+timeout.String(), "GOMAXPROCS=1")
	out, err := p.StdoutPipe()
	require.NoError(t, err)
	p.Stderr = p.Stdout
	p.stdin, err = p.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	go func() {
		defer close(p.exited)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			p.mu.Lock()
			p.lines = append(p.lines, lines.Text())
			p.mu.Unlock()
		}
		_ = p.Wait()
	}()
	t.Cleanup(func() {
		if <-p.exited; t.Failed() {
			t.Logf("relay %q said:\n%s", args, strings.Join(p.said(""), "\n"))
		}
	})
	return p
}

// said returns the lines so far that hold text.
func (p *process) said(text string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.lines), func(line string) bool { return !strings.Contains(line, text) })
}

func (p *process) await(text string) *process {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return len(p.said(text)) > 0 }, patience, 2*time.Millisecond, text)
	return p
}

func (p *process) exitsWith(code int) {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return closed(p.exited) }, patience, 2*time.Millisecond, "it did not exit")
	require.Equal(p.t, code, p.ProcessState.ExitCode())
}
