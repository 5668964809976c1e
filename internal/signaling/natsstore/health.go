//go:build !js

package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/wait"
)

const (
	probeInterval = 500 * time.Millisecond
	// slowAfter is how long probes may go unanswered before the store is not ready.
	slowAfter = 2500 * time.Millisecond
	// replaceAfter is how long a bucket with one replica is waited for.
	replaceAfter = 3 * time.Second
	// moveAfter is how long the bucket may fail before another node is tried, as this one
	// may be cut off from the rest. An election takes up to 9 s.
	moveAfter = 15 * time.Second
)

var errDisconnected = errors.New("not connected to NATS")

// health is what the probes have shown.
type health struct {
	mu       sync.Mutex
	failure  error
	workedAt time.Time

	// Only the probing goroutine uses these.
	failingSince, movedAt time.Time
}

// Ready implements [room.Store]. It is nil only if the bucket has just taken a write.
func (s *Store) Ready() error {
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	switch {
	case !s.conn.IsConnected():
		return errDisconnected
	case s.health.failure != nil || time.Since(s.health.workedAt) > slowAfter:
		return errors.New("the NATS bucket takes no writes")
	}
	return nil
}

// report takes a probe's result. A single one that is slow is no failure.
func (s *Store) report(err error) {
	h := &s.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.workedAt = time.Now()
	} else if s.ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) && time.Since(h.workedAt) < slowAfter {
		return
	}
	switch {
	case err == nil && h.failure != nil:
		s.config.Logger.Info("NATS works")
	case err != nil && (h.failure == nil || h.failure.Error() != err.Error()):
		s.config.Logger.Warn("NATS does not work", "error", err)
	default:
		return
	}
	h.failure = err
	wait.Nudge(s.announceNow)
}

// probe writes to the bucket, and mends what it can if that fails.
func (s *Store) probe() error {
	h, b := &s.health, s.bucket.Load()
	if !s.conn.IsConnected() {
		h.failingSince = time.Time{}
		return errors.Join(fmt.Errorf("%w at %v", errDisconnected, slices.Sorted(slices.Values(s.conn.Servers()))), s.conn.LastError())
	}
	err := errOtherBucket
	if b != nil {
		if err = s.touch(b); err == nil && time.Since(b.describedAt) >= replaceAfter {
			s.describe(b)
		}
	}
	if err != nil {
		h.failingSince = cmp.Or(h.failingSince, time.Now())
		err = s.mend(b, err)
	}
	if err == nil {
		h.failingSince = time.Time{}
	}
	return err
}

var errOtherBucket = errors.New("the bucket is not the one that was last written to")

func (s *Store) probeKey() string { return "probe." + s.instance }

// touch rewrites this instance's own key. Its revision and value tell one life of the bucket from the next.
func (s *Store) touch(b *bucket) error {
	key := s.probeKey()
	revision, err := save(s.ctx, b, key, stored[string]{value: b.life, revision: b.probed})
	if !conflict(err) {
		b.probed = cmp.Or(revision, b.probed)
		return err
	}
	found, err := load[string](s.ctx, b, key)
	if err == nil && (found.revision <= b.probed || b.probed > 0 && found.value != b.life) {
		return errOtherBucket
	}
	b.probed = max(b.probed, found.revision) // an earlier probe was stored without an answer
	return err
}

// mend follows a failed probe. It returns nil if it has found a new bucket that works.
func (s *Store) mend(old *bucket, cause error) error {
	const streamOffline = 10118
	h := &s.health
	found, err := s.openBucket()
	if err == nil && (errors.Is(cause, errOtherBucket) || !found.stream.CachedInfo().Created.Equal(old.stream.CachedInfo().Created)) {
		if err = s.touch(found); err == nil {
			s.adopt(found)
			return nil
		}
	}
	if err != nil && time.Since(h.failingSince) >= replaceAfter && (hasCode(err, streamOffline) || s.onOneNode(old) && unanswered(err)) {
		s.dropBucket()
	}
	if time.Since(h.failingSince) >= moveAfter && time.Since(h.movedAt) >= moveAfter {
		h.movedAt = time.Now()
		_ = s.conn.ForceReconnect() // fails only after Close
	}
	if errors.Is(cause, errOtherBucket) {
		return err
	}
	return cause
}

func unanswered(err error) bool { return errors.Is(err, context.DeadlineExceeded) }
