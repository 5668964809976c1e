//go:build !js

package natsstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

const (
	timeout        = 10 * time.Second // for one change with its retries, which outlasts an election
	requestTimeout = time.Second
	retryPause     = 100 * time.Millisecond
)

var (
	errRestoring = errors.New("the bucket is new, and another instance may yet write this room back")
	errPutOff    = errors.New("the change is left for later") // from a read, it ends a swap
)

// keyOf hashes a name, which a client chose, so that it cannot act as a subject.
func keyOf(kind, name string) string {
	return fmt.Sprintf("%s.%.16x", kind, sha256.Sum256([]byte(name)))
}

// Update implements [room.Store]. change does not see as online the members whose
// instance has died or has stopped listening for them.
func (s *Store) Update(ctx context.Context, code string, change func(room.Room) (room.Room, error)) error {
	return s.updateRoom(ctx, keyOf("room", code), true, change)
}

// updateRoom waits for a room that may yet be written back only if it is patient.
func (s *Store) updateRoom(ctx context.Context, key string, patient bool, change func(room.Room) (room.Room, error)) error {
	var before room.Room
	var refusal error
	read := func(ctx context.Context, b *bucket, attempt int) (stored[room.Room], error) {
		found, err := s.readRoom(ctx, b, key, attempt == 1)
		if !patient && errors.Is(err, errRestoring) {
			err = errPutOff
		}
		return found, err
	}
	after, b, err := swap(ctx, s, key, read, func(r room.Room) (room.Room, error) {
		before = r
		now := time.Now()
		for _, id := range s.orphans(key, r) {
			r = r.Lose(id, now)
		}
		if r, refusal = change(forgetIfGone(r.Expire(now, room.NewSeed()))); refusal != nil {
			return r, refusal
		}
		return forgetIfGone(r), nil
	})
	if err == nil {
		s.apply(b, key, after.value, after.revision)
		s.tellInstances(key, after.revision, slices.Concat(before.Members, after.value.Members))
	} else if refusal == nil {
		s.doubt(key) // a write may have been stored without an answer
	}
	return err
}

func forgetIfGone(r room.Room) room.Room {
	r, _ = r.Remains(time.Now())
	return r
}

// readRoom returns the value to change: the bucket's or, if the bucket has lost it, what this
// instance remembers. With trustMemory that also wins over the answer of a replica that lags.
func (s *Store) readRoom(ctx context.Context, b *bucket, key string, trustMemory bool) (stored[room.Room], error) {
	loaded, err := load[room.Room](ctx, b, key)
	if err != nil {
		return loaded, err
	}
	remembered, restored := s.recall(key)
	switch {
	case trustMemory && remembered.revision > loaded.revision:
		return remembered, nil
	case loaded.revision > 0:
		return loaded, nil
	case restored.Exists():
		return stored[room.Room]{value: restored}, nil
	}
	// If this instance's own key is not as it was written to b, another bucket has taken b's name.
	own, err := load[string](ctx, b, s.probeKey())
	if err == nil && (own.value != b.life || time.Now().Before(b.restoredBy)) {
		err = errRestoring
	}
	return loaded, err
}

// UpdateQueue implements [room.Store].
func (s *Store) UpdateQueue(ctx context.Context, name string, change func(room.Queue) room.Queue) error {
	key := keyOf("queue", name)
	read := func(ctx context.Context, b *bucket, _ int) (stored[room.Queue], error) {
		return load[room.Queue](ctx, b, key)
	}
	_, _, err := swap(ctx, s, key, read, func(q room.Queue) (room.Queue, error) { return change(q), nil })
	return err
}

// swap changes a value, and returns it with the bucket that holds it. It starts again if
// another instance got there first, or if the bucket does not answer.
func swap[T any](
	ctx context.Context, s *Store, key string,
	read func(ctx context.Context, b *bucket, attempt int) (stored[T], error), change func(T) (T, error),
) (stored[T], *bucket, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		b := s.bucket.Load()
		if b == nil || !s.conn.IsConnected() {
			return stored[T]{}, nil, errDisconnected
		}
		next, err := read(ctx, b, attempt)
		if err == nil {
			if next.value, err = change(next.value); err != nil {
				return next, b, err
			}
			next.revision, err = save(ctx, b, key, next)
		}
		pause := retryPause
		if conflict(err) {
			pause = rand.N(time.Duration(min(attempt, 25)) * 2 * time.Millisecond)
		}
		if err == nil || errors.Is(err, errPutOff) || !wait.Sleep(ctx, pause) || s.ctx.Err() != nil {
			return next, b, err
		}
	}
}

// stored is a value as the bucket holds it.
type stored[T any] struct {
	value    T
	data     []byte
	revision uint64 // 0 if there is none
	written  time.Time
}

func load[T any](ctx context.Context, b *bucket, key string) (s stored[T], err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	entry, err := b.kv.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.data, s.revision, s.written = entry.Value(), entry.Revision(), entry.Created()
	return s, json.Unmarshal(s.data, &s.value)
}

// save writes a changed value over the revision that it was loaded from.
func save[T any](ctx context.Context, b *bucket, key string, s stored[T]) (revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	data, err := json.Marshal(s.value)
	switch {
	case err != nil:
		return 0, err
	case bytes.Equal(data, s.data) && time.Since(s.written) < refreshAfter:
		return s.revision, nil
	case s.revision == 0:
		return b.kv.Create(ctx, key, data)
	}
	return b.kv.Update(ctx, key, data, s.revision)
}

func conflict(err error) bool {
	const stillInFlight = 10164 // a replicated stream's form of the same answer
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, stillInFlight) || errors.Is(err, jetstream.ErrKeyExists)
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, api.ErrorCode)
}
