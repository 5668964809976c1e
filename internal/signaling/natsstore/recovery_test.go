//go:build !js

package natsstore

import (
	"cmp"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/testkit/natstest"
	"github.com/tandem/tandem/internal/testkit/pace"
)

func TestMain(m *testing.M) {
	natstest.ServeIfAsked()
	pace.Overlap(4)
	os.Exit(m.Run())
}

// inBucket returns the room as the bucket has it, untouched by what an update would mend.
func inBucket(t *testing.T, s *Store) room.Room {
	found, _ := load[room.Room](t.Context(), s.bucket.Load(), keyOf("room", code))
	return found.value
}

func TestAChangeWithoutItsNoticeIsHeard(t *testing.T) {
	a, b := twoInstances(t)
	first := enter(t, a, 1)
	writeSilently(t, b, keyOf("room", code), join(b.NewID()))
	first.expect(notice{members: 2})
}

func TestABucketThatTakesNoWritesIsNotReady(t *testing.T) {
	t.Parallel()
	s := open(t, configFor(startNATS(t, true)))
	config := s.bucket.Load().stream.CachedInfo().Config
	resize := func(maxMessage int32) {
		config.MaxMsgSize = maxMessage
		_, err := s.js.UpdateStream(t.Context(), config)
		require.NoError(t, err)
	}
	resize(1)
	await(t, "not ready", func() bool { return s.Ready() != nil })
	resize(-1)
	await(t, "ready", func() bool { return s.Ready() == nil })
}

func TestThoseSentAwayInAnOutageAreNoGhosts(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, 1)
	s := open(t, configAt(nats.URL()))
	m := enter(t, s, 1)
	nats.Kill(0)
	m.stop()
	nats.Restart(0)
	await(t, "the member is away", func() bool { r := inBucket(t, s); return r.Exists() && online(r) == 0 })
}

func TestTheRoomsOfADeadInstanceAreTidiedThoughNobodyWatches(t *testing.T) {
	t.Parallel()
	config := configFor(startNATS(t, true))
	config.Grace = time.Second
	a, b := open(t, config), open(t, config)
	enter(t, a, 1)
	a.Close()
	await(t, "the member is away", func() bool { r := inBucket(t, b); return r.Exists() && online(r) == 0 })
}

func TestAStoreCanAwaitNATS(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, 1)
	nats.Kill(0)
	config := configAt(nats.URL())
	_, err := Open(config)
	require.ErrorContains(t, err, "connecting to NATS")

	config.Await = true
	a, b := open(t, config), open(t, config)
	require.Error(t, a.Ready())
	nats.Restart(0)
	await(t, "ready", func() bool { return a.Ready() == nil && b.Ready() == nil })
	first := enter(t, a, 1)
	enter(t, b, 2)
	first.expect(notice{members: 2})
}

// Each case waits for elections, so they run side by side whatever -parallel says.
func TestAClusterOutlivesAnyNode(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
	var cases sync.WaitGroup
	for _, c := range []struct {
		name     string
		replicas int // of a bucket that is there already
		leader   bool
	}{{"a follower", 0, false}, {"the leader", 0, true}, {"the only replica", 1, true}} {
		cases.Go(func() { t.Run(c.name, func(t *testing.T) { loseNode(t, c.replicas, c.leader) }) })
	}
	cases.Wait()
}

func loseNode(t *testing.T, replicas int, leader bool) {
	nats := natstest.Start(t, 3)
	if replicas > 0 {
		_, err := nats.JetStream().CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: bucketName, Replicas: replicas})
		require.NoError(t, err)
	}
	a, b := open(t, configAt(nats.URL())), open(t, configAt(nats.URL()))
	first := enter(t, a, 1)
	info, err := a.bucket.Load().stream.Info(t.Context())
	require.NoError(t, err)
	require.Equal(t, cmp.Or(replicas, 3), info.Config.Replicas)
	victim := nats.Index(info.Cluster.Leader)
	if !leader {
		victim = (victim + 1) % 3
	}

	killed := time.Now()
	nats.Kill(victim)
	if leader {
		await(t, "not ready without a leader", func() bool { return a.Ready() != nil })
	}
	newcomer := b.NewID()
	await(t, "a join", func() bool { return b.Update(t.Context(), code, join(newcomer)) == nil })
	joined := time.Now()
	for receive(t, first.told).members != 2 {
	}
	t.Logf("a join worked after %v, and was heard %v later", joined.Sub(killed), time.Since(joined))
	assert.Less(t, time.Since(joined), 2*time.Second)
	await(t, "ready", func() bool { return a.Ready() == nil && b.Ready() == nil })
}

func TestABucketThatHasGainedReplicasIsNotTakenForOneWithout(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, 3)
	config := jetstream.KeyValueConfig{Bucket: bucketName, Replicas: 1}
	_, err := nats.JetStream().CreateKeyValue(t.Context(), config)
	require.NoError(t, err)
	s := open(t, configAt(nats.URL()))
	require.True(t, s.onOneNode(s.bucket.Load()))
	config.Replicas = 3
	await(t, "a young cluster counts every node as online", func() bool {
		_, err := s.js.UpdateKeyValue(t.Context(), config)
		return err == nil
	})
	await(t, "the replicas are known", func() bool { return !s.onOneNode(s.bucket.Load()) })
}
