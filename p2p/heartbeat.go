package p2p

import (
	"context"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

const (
	pingInterval = 3 * time.Second
	pingTimeout  = 5 * time.Second
	// While a link waits for the server, a socket gets only a few round trips to show that it
	// works. What broke the link has most likely broken it too.
	urgentInterval, minUrgentTimeout = time.Second, 600 * time.Millisecond
)

// heartbeat finds out that a socket has died silently, as one does when the server's
// machine fails or this one's address changes.
type heartbeat struct {
	server    *signaler
	socket    socket
	heard     chan struct{}
	roundTrip time.Duration
}

// run closes the socket once it fails to answer, and returns then or when ctx ends.
func (h *heartbeat) run(ctx context.Context) {
	for {
		urgent := false
		select {
		case <-time.After(pingInterval):
		case <-h.server.needed:
			urgent = true
		case <-ctx.Done():
			return
		}
		// Unread messages may be holding the answer up.
		if !h.answered(ctx, urgent) && len(h.server.messages) == 0 {
			_ = h.socket.Close()
			return
		}
		if urgent {
			wait.Sleep(ctx, urgentInterval)
		}
	}
}

// answered sends a ping, and reports whether anything at all comes in time.
func (h *heartbeat) answered(ctx context.Context, urgent bool) bool {
	select {
	case <-h.heard:
	default:
	}
	sent := time.Now()
	h.server.pings.Go(func() { h.ping(ctx) })
	for {
		timeout := pingTimeout
		if urgent {
			timeout = min(max(3*h.roundTrip, minUrgentTimeout), timeout)
		}
		select {
		case <-h.heard:
			h.roundTrip = max(time.Since(sent), h.roundTrip/2)
			return true
		case <-h.server.needed:
			urgent = true
		case <-time.After(time.Until(sent.Add(timeout))):
			return false
		case <-ctx.Done():
			return true
		}
	}
}

func (h *heartbeat) ping(ctx context.Context) {
	if h.server.pongs.Load() {
		_ = h.socket.Write(ctx, rendezvous.Message{Ping: &struct{}{}})
	} else if h.socket.Ping(ctx) == nil {
		wait.Nudge(h.heard)
	}
}
