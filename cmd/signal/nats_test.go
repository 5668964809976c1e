//go:build !js

package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/natstest"
	"github.com/tandem/tandem/p2p"
)

func cluster(t *testing.T, args ...string) (a, b instance) {
	t.Parallel()
	args = append(args, "--nats", natstest.Start(t, 1).URL())
	return launch(t, args...), launch(t, args...)
}

// begin joins a room of two, or the queue if code is empty.
func begin(t *testing.T, servers, code string) *p2p.Pending {
	config := p2p.Config{Server: servers, Room: code, Players: 2}
	if code == "" {
		config.Quick = &p2p.Quick{}
	}
	return beginWith(t, config)
}

func beginWith(t *testing.T, config p2p.Config) *p2p.Pending {
	config.Rate, config.Timeout, config.Reconnect = 60, patience, patience
	joining := p2p.Begin(t.Context(), config)
	t.Cleanup(joining.Cancel)
	return joining
}

func connected(t *testing.T, joining *p2p.Pending) (conn *p2p.Conn) {
	t.Helper()
	var err error
	require.Eventually(t, func() bool {
		conn, err = joining.Poll()
		return conn != nil || err != nil
	}, patience, 5*time.Millisecond)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func requirePair(t *testing.T, a, b *p2p.Conn) {
	t.Helper()
	require.Equal(t, a.Match(), b.Match())
	hello := fmt.Append(nil, a.Match().Seed)
	require.Eventually(t, func() bool {
		_ = a.Send(b.Local(), hello)
		packet, _ := b.Recv()
		return string(packet.Data) == string(hello)
	}, patience, 5*time.Millisecond)
}

func TestInstancesNeverOverfillARoom(t *testing.T) {
	a, b := cluster(t)
	const rooms, seats, applicants = 5, 3, 12
	var admitted [rooms]atomic.Int32
	var all sync.WaitGroup
	for i := range rooms * applicants {
		all.Go(func() {
			_, _, err := enter(t, []string{a.url, b.url}[i%2], fmt.Sprintf("room.*>%d", i%rooms), seats)
			if err == nil {
				admitted[i%rooms].Add(1)
			} else {
				assert.ErrorContains(t, err, "full")
			}
		})
	}
	all.Wait()
	for i := range admitted {
		assert.EqualValues(t, seats, admitted[i].Load())
	}
}

func TestClientsOutliveTheirInstance(t *testing.T) {
	a, b := cluster(t)
	both := a.url + ", " + b.url
	here, there := begin(t, both, ""), begin(t, b.url, "")
	playing := []*p2p.Conn{connected(t, here), connected(t, there)}
	requirePair(t, playing[0], playing[1])

	inRoom, inQueue := begin(t, both, "abc"), begin(t, both, "")
	a.awaitMetric("members", 2)
	a.awaitMetric("queued", 1)
	require.NoError(t, a.Process.Kill())
	// These arrive while the others are still on their way, and so meet their ghosts.
	friend, stranger := begin(t, b.url, "ABC"), begin(t, b.url, "")
	requirePair(t, connected(t, inRoom), connected(t, friend))
	requirePair(t, connected(t, inQueue), connected(t, stranger))

	rematch(t, playing[0], playing[1])
}

func TestADeadInstanceHoldsNoSeat(t *testing.T) {
	a, b := cluster(t, "--keep-alive", "2s")
	_, _, err := enter(t, a.url, "abc", 3)
	require.NoError(t, err)
	survivor, view, err := enter(t, b.url, "abc", 3)
	require.NoError(t, err)
	require.Equal(t, 2, view.Taken)
	require.NoError(t, a.Process.Kill())
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	m, err := survivor.Read(ctx)
	require.NoError(t, err)
	assert.Equal(t, 1, m.Room.Taken)
}

func rematch(t *testing.T, a, b *p2p.Conn) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	first := a.Match().Seed
	var both sync.WaitGroup
	for _, conn := range []*p2p.Conn{a, b} {
		both.Go(func() { assert.NoError(t, conn.Rematch(ctx)) })
	}
	both.Wait()
	assert.NotEqual(t, first, a.Match().Seed)
	requirePair(t, a, b)
}

func TestRoomsOutliveNATSAndItsDisk(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, 1)
	nats.Kill(0)
	a, b := launch(t, "--nats", nats.URL()), launch(t, "--nats", nats.URL())
	a.awaitReadiness(http.StatusServiceUnavailable)
	nats.Restart(0)
	here, there := begin(t, a.url, "playing"), begin(t, b.url, "playing")
	playing := []*p2p.Conn{connected(t, here), connected(t, there)}

	for _, code := range []string{"kept", "wiped"} {
		waiting := begin(t, a.url, code)
		require.Eventually(t, func() bool { return waiting.Progress().Taken == 1 }, patience, 5*time.Millisecond)
		nats.Kill(0)
		a.awaitMetric("members", 0)
		a.awaitReadiness(http.StatusServiceUnavailable)
		if code == "wiped" {
			nats.Wipe(0)
		}
		nats.Restart(0)
		friend := begin(t, b.url, code)
		requirePair(t, connected(t, waiting), connected(t, friend))
		rematch(t, playing[0], playing[1])
	}
}

func TestTheDeploymentFilesWaitForWhatIsSlow(t *testing.T) {
	for file, setting := range map[string]string{
		"tandem-signal.service": `(?s)StartLimitIntervalSec=0\n.*\[Service\].*\nRestartSec=\d`,
		"kubernetes.yaml":       `preStop:\s+sleep: \{seconds: \d+\}`,
	} {
		text, err := os.ReadFile(filepath.Join("..", "..", "deploy", file))
		require.NoError(t, err)
		assert.Regexp(t, setting, string(text))
	}
}
