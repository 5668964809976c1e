//go:build !js

package natsstore

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/wait"
)

const (
	bucketName = "tandem-signal"
	streamName = "KV_" + bucketName
	keyPrefix  = "$KV." + bucketName + "."

	// A value that nobody refreshes expires, so rooms do not outlive all their instances.
	lifetime     = 30 * time.Minute
	refreshAfter = lifetime / 3

	// restoreTime is what the instances get to find that the bucket is new, and to write their rooms back.
	restoreTime = 3 * time.Second
	// placementTime outlasts the second for which a node that has just started may count as offline.
	placementTime = 2 * time.Second

	noPeers, notClustered = 10005, 10074 // JetStream's error codes
)

// bucket is one life of the JetStream bucket. Revisions of two lives cannot be compared.
type bucket struct {
	kv         jetstream.KeyValue
	stream     jetstream.Stream
	life       string // what this instance's own key holds in it, and in no other
	restoredBy time.Time

	describedAt time.Time
	probed      uint64 // the revision of this instance's latest probe
	followed    uint64 // the revision up to which every change has been heard
	// How far a look for the rooms of dead instances has come, while one is under way.
	inheriting bool
	inherited  uint64
}

// openBucket creates the bucket if there is none. An operator's own is taken as it is.
func (s *Store) openBucket() (*bucket, error) {
	b, err := s.findBucket()
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return b, err
	}
	if err := s.createBucket(); err != nil {
		return nil, err
	}
	return s.findBucket()
}

func (s *Store) findBucket() (*bucket, error) {
	ctx, cancel := context.WithTimeout(s.ctx, 2*requestTimeout)
	defer cancel()
	kv, err := s.js.KeyValue(ctx, bucketName)
	if err != nil {
		return nil, err
	}
	stream, err := s.js.Stream(ctx, streamName)
	return &bucket{kv: kv, stream: stream, life: rand.Text()}, err
}

// createBucket asks for three replicas, and settles for one. Two would need both their nodes.
func (s *Store) createBucket() error {
	create := func(replicas int) error {
		ctx, cancel := context.WithTimeout(s.ctx, 2*requestTimeout)
		defer cancel()
		_, err := s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName, TTL: lifetime, Replicas: replicas})
		return err
	}
	err := create(3)
	for end := time.Now().Add(placementTime); hasCode(err, noPeers) && time.Now().Before(end) && wait.Sleep(s.ctx, retryPause); {
		err = create(3)
	}
	if hasCode(err, noPeers, notClustered) {
		return create(1)
	}
	return err
}

// adopt puts a bucket to use. All that is remembered of rooms must be checked against it.
func (s *Store) adopt(b *bucket) {
	b.followed = b.probed
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bucket.Load() != nil {
		s.config.Logger.Warn("the NATS bucket is new; writing this instance's rooms back")
		b.restoredBy = time.Now().Add(restoreTime)
	}
	s.bucket.Store(b)
	for _, w := range s.watched {
		w.revision, w.inDoubt = 0, true
	}
}

// describe renews what is known of the bucket's replicas, which an operator may change.
func (s *Store) describe(b *bucket) {
	ctx, cancel := context.WithTimeout(s.ctx, requestTimeout)
	defer cancel()
	if _, err := b.stream.Info(ctx); err == nil {
		b.describedAt = time.Now()
	}
}

// onOneNode reports whether the bucket is lost with one node of a cluster that would outlive it.
func (s *Store) onOneNode(b *bucket) bool {
	return b != nil && b.stream.CachedInfo().Config.Replicas == 1 && s.conn.ConnectedClusterName() != ""
}

// dropBucket makes way for a new bucket. The node that would confirm it is gone, so no answer may come.
func (s *Store) dropBucket() {
	s.config.Logger.Warn("no node serves the NATS bucket; replacing it")
	ctx, cancel := context.WithTimeout(s.ctx, requestTimeout)
	defer cancel()
	_ = s.js.DeleteKeyValue(ctx, bucketName)
}
