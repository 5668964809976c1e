//go:build !js

package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

const (
	patience, poll = 20 * time.Second, 5 * time.Millisecond
	childVariable  = "TANDEM_TEST_HOST"
)

var key = transport.NewKey()

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		cfg := settings()
		cfg.Key = ""
		Main(cfg)
		return
	}
	goleak.VerifyTestMain(m)
}

func newGame(tandem.Match) (tandem.Game, error) { return &rig.Game{}, nil }

// settings are those of an endless game for two, on free ports.
func settings() Config {
	return Config{New: newGame, Key: key, Listen: "0", MetricsListen: "0", Server: authority.ServerConfig{
		Match: tandem.Match{Game: "rig", Version: "1", Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}},
	}}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(poll) {
		require.Less(t, time.Since(start), patience, "waiting for %s", what)
	}
}

// transcript is a log that a test may read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *transcript) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *transcript) await(t *testing.T, text string) {
	t.Helper()
	await(t, text, func() bool { return strings.Contains(l.String(), text) })
}

// task is a goroutine that ends with its test at the latest.
type task struct {
	t      *testing.T
	cancel context.CancelFunc
	done   chan struct{}
	err    error
	log    transcript
}

func (k *task) start(t *testing.T, run func(context.Context) error) {
	ctx, cancel := context.WithCancel(t.Context())
	k.t, k.cancel, k.done = t, cancel, make(chan struct{})
	go func() {
		defer close(k.done)
		k.err = run(ctx)
	}()
	t.Cleanup(func() {
		if <-k.done; t.Failed() {
			t.Log(k.err, "\n", k.log.String())
		}
	})
}

func (k *task) wait() error {
	k.t.Helper()
	select {
	case <-k.done:
	case <-time.After(patience):
		require.FailNow(k.t, "it did not end")
	}
	return k.err
}

func (k *task) stop() error {
	k.cancel()
	return k.wait()
}

type running struct {
	*Host
	task
}

func run(t *testing.T, cfg Config) *running {
	t.Helper()
	r := new(running)
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.NewTextHandler(&r.task.log, nil))
	}
	var err error
	r.Host, err = Listen(cfg)
	require.NoError(t, err)
	r.start(t, r.Run)
	return r
}

func (r *running) says(text string) { r.t.Helper(); r.task.log.await(r.t, text) }

func get(t *testing.T, address, path string) (status int, body string) {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + address + path)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func (r *running) status(path string) int {
	status, _ := get(r.t, r.Addrs().Metrics.String(), path)
	return status
}

type dialer func(context.Context, string, transport.ClientConfig) (transport.Conn, error)

func (r *running) join(cfg authority.ClientConfig) *task {
	return join(r.t, multi.Dial, r.Addrs().Game.String(), cfg)
}

// join runs a client, which logs its events and leaves when it is stopped.
func join(t *testing.T, dial dialer, address string, cfg authority.ClientConfig) *task {
	t.Helper()
	cfg.Secret, cfg.Match = []byte(rand.Text()), tandem.Match{Game: "rig", Version: "1"}
	cfg.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(f)) }
	conn, err := dial(t.Context(), address, transport.ClientConfig{Key: key, Secret: cfg.Secret})
	require.NoError(t, err)
	cfg.Transport, cfg.DropAfter = conn, 2*time.Second
	client, err := authority.NewClient(newGame, cfg)
	require.NoError(t, err)
	k := new(task)
	k.start(t, func(ctx context.Context) (err error) {
		defer conn.Close()
		for ; err == nil && t.Context().Err() == nil; time.Sleep(poll) {
			if ctx.Err() != nil {
				client.Leave()
			}
			err = client.Update(time.Now())
			for _, event := range client.Events() {
				_, _ = io.WriteString(&k.log, event.String()+"\n")
			}
		}
		_ = client.Close()
		return err
	})
	return k
}

func (k *task) hears(text string) *task { k.t.Helper(); k.log.await(k.t, text); return k }

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func verify(t *testing.T, path string) {
	t.Helper()
	_, err := replay.Verify(bytes.NewReader(read(t, path)), newGame)
	require.NoError(t, err, path)
}
