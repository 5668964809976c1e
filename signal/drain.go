//go:build !js

package signal

import (
	"context"
	"time"

	"github.com/tandem/tandem/internal/wait"
)

const (
	// drainQuiet is how long nobody must have negotiated for a drain to go on.
	drainQuiet = time.Second
	// maxHandOverWait is how long it waits for that, if clients can move to another instance.
	maxHandOverWait = 3 * time.Second
)

func (s *Server) noteActivity() { s.lastActive.Store(new(time.Now())) }

// Drain refuses new clients and fails /readyz, waits until no link is being
// negotiated and the built-in TURN server is unused, or until ctx ends, and then
// closes the server. If another instance is ready, it sends its clients there first,
// and they move their links to that one's TURN server. It returns ctx's error if it
// had to cut something short.
func (s *Server) Drain(ctx context.Context) error {
	s.draining.Store(true)
	wait.Nudge(s.statusChanged)
	defer s.Close()
	for began := time.Now(); ; {
		quiet := time.Since(*s.lastActive.Load()) >= drainQuiet
		if quiet && !s.ice.inUse() {
			return nil
		}
		if (quiet || time.Since(began) >= maxHandOverWait) && s.shared != nil && s.shared.OthersAreOpen() {
			s.sendAway()
		}
		if !wait.Sleep(ctx, drainQuiet/20) {
			return ctx.Err()
		}
	}
}

// Close disconnects every client, refuses new ones, and waits for their handlers.
// Running matches go on, but for links through the built-in TURN server. With NATS,
// clients resume on another instance, and find new paths there. It may be called more than once.
func (s *Server) Close() error {
	s.closeOnce.Do(func() {
		s.draining.Store(true)
		s.sendAway()
		s.handlers.Wait()
		s.queues.workers.Wait()
		close(s.closed)
		s.announcer.Wait()
		s.store.Close()
		s.ice.close()
	})
	return nil
}
