//go:build !js

package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

var clients = flag.Int("clients", 200, "how many clients TestLoad holds; a multiple of 4")

func TestLoad(t *testing.T) {
	const roomSize, atOnce = 4, 16
	server := launch(t)
	const memory = "process_resident_memory_bytes"
	before := server.metric(memory)

	sockets, times := make([]rendezvous.Socket, *clients), make([]time.Duration, *clients)
	neighbours := make([]tandem.PeerID, *clients)
	var next, heard atomic.Int64
	var joiners sync.WaitGroup
	began := time.Now()
	for range atOnce {
		joiners.Go(func() {
			for i := int(next.Add(1)) - 1; i < *clients; i = int(next.Add(1)) - 1 {
				dialed := time.Now()
				socket, view, err := enter(t, server.url, fmt.Sprint(i/roomSize), roomSize)
				if !assert.NoError(t, err) {
					return
				}
				sockets[i], times[i] = socket, time.Since(dialed)
				neighbours[i] = tandem.PeerID(view.Taken % roomSize) // ids go by arrival
				go func() {
					for m, err := socket.Read(t.Context()); err == nil; m, err = socket.Read(t.Context()) {
						if m.Signal != nil {
							heard.Add(1)
						}
					}
				}()
			}
		})
	}
	joiners.Wait()
	require.False(t, t.Failed())
	slices.Sort(times)
	t.Logf("%d clients in %v, %d at once: %.0f KiB resident each; join median %v, 99th percentile %v",
		*clients, time.Since(began), atOnce, (server.metric(memory)-before)/1024/float64(*clients), times[len(times)/2], times[len(times)*99/100])

	misbehave(t, server)
	server.awaitMetric("members", *clients)
	for i, socket := range sockets {
		signal := rendezvous.Signal{Peer: neighbours[i], Candidate: "x"}
		require.NoError(t, socket.Write(t.Context(), rendezvous.Message{Signal: &signal}))
	}
	require.Eventually(t, func() bool { return heard.Load() == int64(*clients) }, patience, 10*time.Millisecond, "everyone is still served")
}

// misbehave has three clients cut off.
func misbehave(t *testing.T, server instance) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	join := func(code string) rendezvous.Socket {
		socket, _, err := enter(t, server.url, code, 2)
		require.NoError(t, err)
		return socket
	}
	awaitEnd := func(socket rendezvous.Socket) {
		for _, err := socket.Read(ctx); err == nil; _, err = socket.Read(ctx) {
		}
		require.NoError(t, ctx.Err(), "the server hung up")
	}
	oversized, flooder := join("oversized"), join("flood")
	_ = oversized.Conn.Write(ctx, websocket.MessageText, make([]byte, 1<<20))
	awaitEnd(oversized)
	for range 2000 {
		_ = flooder.Conn.Write(ctx, websocket.MessageText, []byte("{}"))
	}
	awaitEnd(flooder)

	// Its room-mates come and go, each within its own rate, until the deaf one's outbox is full.
	join("deaf")
	offer := rendezvous.Message{Signal: &rendezvous.Signal{Offer: strings.Repeat("x", rendezvous.MaxDescription)}}
	for members := server.metric("tandem_signal_members"); ; {
		talker := join("deaf")
		for range 400 {
			_ = talker.Write(ctx, offer)
		}
		_ = talker.Write(ctx, rendezvous.Message{Leave: &struct{}{}})
		awaitEnd(talker)
		if server.metric("tandem_signal_members") < members {
			return
		}
	}
}
