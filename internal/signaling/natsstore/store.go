//go:build !js

// Package natsstore lets signal servers share rooms and queues through NATS.
//
// Each room and queue is one value in a JetStream bucket, changed by compare and
// swap, so no room is ever overfilled. Every instance watches the rooms. Signals
// and heartbeats go over core NATS.
package natsstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/signaling/room"
)

const (
	bucket  = "tandem-signal"
	timeout = 10 * time.Second // for one change, with its retries
	// A value that nobody refreshes expires, so rooms do not outlive all their instances.
	lifetime     = 30 * time.Minute
	refreshAfter = lifetime / 3
)

// Config sets up a Store.
type Config struct {
	URL string
	// Grace is how long an instance may be silent before its members count as lost.
	Grace time.Duration
	// OnLost is called when NATS is lost. Listeners miss the changes and signals of the outage.
	OnLost func()
	Logger *slog.Logger
}

// Store is one instance's [room.Store].
type Store struct {
	config   Config
	instance string
	conn     *nats.Conn
	kv       jetstream.KeyValue

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu             sync.Mutex
	watched        map[string]*watched  // by key
	heard          map[string]time.Time // each instance's last heartbeat
	connectedSince time.Time            // since when this instance has received its own heartbeats without a gap
}

// Open connects, and creates the bucket if there is none.
func Open(config Config) (*Store, error) {
	s := &Store{config: config, instance: rand.Text()[:12], watched: map[string]*watched{}, heard: map[string]time.Time{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	var err error
	s.conn, err = nats.Connect(config.URL,
		nats.Name("tandem signal"), nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond),
		nats.PingInterval(5*time.Second), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			config.Logger.Warn("lost NATS", "error", err)
			config.OnLost()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { config.Logger.Warn("NATS", "error", err) }),
	)
	if err != nil {
		s.cancel()
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	if err := s.start(); err != nil {
		s.Close()
		return nil, fmt.Errorf("NATS, which must have JetStream on: %w", err)
	}
	return s, nil
}

func (s *Store) start() error {
	ctx, cancel := context.WithTimeout(s.ctx, timeout)
	defer cancel()
	js, err := jetstream.New(s.conn)
	if err != nil {
		return err
	}
	// An operator's own bucket, with its replicas, is left as it is.
	s.kv, err = js.KeyValue(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		s.kv, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, TTL: lifetime})
	}
	if err != nil {
		return err
	}
	watcher, err := s.kv.Watch(s.ctx, "room.*", jetstream.UpdatesOnly())
	if err != nil {
		return err
	}
	s.workers.Go(func() { s.watch(watcher) })
	s.workers.Go(s.maintain)
	_, signalErr := s.conn.Subscribe(signalSubject+s.instance, s.deliver)
	_, beatErr := s.conn.Subscribe(heartbeatSubject, s.noteHeartbeat)
	return errors.Join(signalErr, beatErr, s.conn.FlushWithContext(ctx))
}

// Close implements [room.Store]. This instance's members stay in their rooms for the grace.
func (s *Store) Close() {
	s.cancel()
	s.conn.Close()
	s.workers.Wait()
}

// Ready implements [room.Store].
func (s *Store) Ready() bool { return s.conn.IsConnected() }

// NewID implements [room.Store]. The id begins with the instance's.
func (s *Store) NewID() room.MemberID { return room.MemberID(s.instance + "." + rand.Text()[:16]) }

// keyOf hashes a name, which a client chose, so that it cannot act as a subject.
func keyOf(kind, name string) string {
	return fmt.Sprintf("%s.%.16x", kind, sha256.Sum256([]byte(name)))
}

// Update implements [room.Store]. change does not see the members of dead instances as online.
func (s *Store) Update(ctx context.Context, code string, change func(room.Room) (room.Room, error)) error {
	return s.updateRoom(ctx, keyOf("room", code), change)
}

func (s *Store) updateRoom(ctx context.Context, key string, change func(room.Room) (room.Room, error)) error {
	r, revision, err := swap(ctx, s.kv, key, func(r room.Room) (room.Room, error) {
		for _, id := range s.orphans(r) {
			r = r.Lose(id, room.NewSeed())
		}
		r, err := change(r)
		if !r.Exists() {
			r = room.Room{}
		}
		return r, err
	})
	if err == nil {
		s.apply(key, r, revision)
	}
	return err
}

// UpdateQueue implements [room.Store].
func (s *Store) UpdateQueue(ctx context.Context, name string, change func(room.Queue) room.Queue) error {
	_, _, err := swap(ctx, s.kv, keyOf("queue", name), func(q room.Queue) (room.Queue, error) { return change(q), nil })
	return err
}

// stored is a value as the bucket holds it.
type stored[T any] struct {
	value    T
	data     []byte
	revision uint64 // 0 if there is none
	written  time.Time
}

func load[T any](ctx context.Context, kv jetstream.KeyValue, key string) (s stored[T], err error) {
	entry, err := kv.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.data, s.revision, s.written = entry.Value(), entry.Revision(), entry.Created()
	return s, json.Unmarshal(s.data, &s.value)
}

// swap changes a value, and starts again if another instance got there first.
func swap[T any](ctx context.Context, kv jetstream.KeyValue, key string, change func(T) (T, error)) (next T, revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		old, err := load[T](ctx, kv, key)
		if err != nil {
			return next, 0, err
		}
		if next, err = change(old.value); err != nil {
			return next, 0, err
		}
		data, err := json.Marshal(next)
		if err != nil {
			return next, 0, err
		}
		if bytes.Equal(data, old.data) && time.Since(old.written) < refreshAfter {
			return next, old.revision, nil
		}
		if old.revision == 0 {
			revision, err = kv.Create(ctx, key, data)
		} else {
			revision, err = kv.Update(ctx, key, data, old.revision)
		}
		if !conflict(err) {
			return next, revision, err
		}
		time.Sleep(mathrand.N(time.Duration(min(attempt, 25)) * 2 * time.Millisecond))
	}
}

func conflict(err error) bool {
	const stillInFlight = 10164 // a replicated stream's form of the same answer
	api, ok := errors.AsType[*jetstream.APIError](err)
	staleRevision := ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == stillInFlight)
	return staleRevision || errors.Is(err, jetstream.ErrKeyExists)
}
