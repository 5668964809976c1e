//go:build !js

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/p2p"
)

func startNATS(t *testing.T, port int, directory string) *natsserver.Server {
	nats, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: directory, NoLog: true, NoSigs: true,
	})
	require.NoError(t, err)
	nats.Start()
	t.Cleanup(nats.Shutdown)
	require.True(t, nats.ReadyForConnections(patience))
	return nats
}

func cluster(t *testing.T, args ...string) (a, b instance) {
	t.Parallel()
	args = append(args, "--nats", startNATS(t, natsserver.RANDOM_PORT, t.TempDir()).ClientURL())
	return launch(t, args...), launch(t, args...)
}

// begin joins a room of two, or the queue if code is empty.
func begin(t *testing.T, servers, code string) *p2p.Pending {
	config := p2p.Config{Server: servers, Room: code, Rate: 60, Players: 2, Timeout: patience, Reconnect: patience}
	if code == "" {
		config.Quick = &p2p.Quick{}
	}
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

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	first := playing[0].Match().Seed
	var rematch sync.WaitGroup
	for _, conn := range playing {
		rematch.Go(func() { assert.NoError(t, conn.Rematch(ctx)) })
	}
	rematch.Wait()
	assert.NotEqual(t, first, playing[0].Match().Seed)
	requirePair(t, playing[0], playing[1])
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

func TestAWaitSurvivesARestartOfNATS(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	nats := startNATS(t, natsserver.RANDOM_PORT, directory)
	port := nats.Addr().(*net.TCPAddr).Port
	a, b := launch(t, "--nats", nats.ClientURL()), launch(t, "--nats", nats.ClientURL())
	waiting := begin(t, a.url, "abc")
	a.awaitMetric("members", 1)
	nats.Shutdown()
	nats.WaitForShutdown()
	a.awaitMetric("members", 0)
	status, _ := a.get("/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, status)

	startNATS(t, port, directory)
	a.awaitMetric("members", 1)
	for status = 0; status != http.StatusOK; status, _ = b.get("/readyz") {
		time.Sleep(10 * time.Millisecond)
	}
	friend := begin(t, b.url, "abc")
	requirePair(t, connected(t, waiting), connected(t, friend))
}
