//go:build !js

package natsstore

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/testkit/natstest"
)

func TestALostBucketIsMadeAgainWithItsRooms(t *testing.T) {
	t.Parallel()
	a, b := twoInstances(t)
	first := enter(t, a, 1)
	for range 50 { // so that the next bucket's revisions are all lower
		writeSilently(t, b, "filler", func(r room.Room) (room.Room, error) { r.Round++; return r, nil })
	}
	require.NoError(t, a.js.DeleteKeyValue(t.Context(), bucketName))

	second := enter(t, b, 2) // on the instance that does not know the room
	first.expect(notice{members: 1}, notice{members: 2})
	writeSilently(t, b, keyOf("room", code), join(b.NewID()))
	first.expect(notice{members: 3})
	second.expect(notice{members: 3})
}

func TestAChangeThatBeganOnALostBucketMakesNoRoomInTheNext(t *testing.T) {
	t.Parallel()
	s := open(t, configFor(startNATS(t, true)))
	lost := s.bucket.Load()
	require.NoError(t, s.js.DeleteKeyValue(t.Context(), bucketName))
	await(t, "a new bucket", func() bool { return s.bucket.Load() != lost })
	_, err := s.readRoom(t.Context(), lost, keyOf("room", code), true)
	assert.ErrorIs(t, err, errRestoring)
}

// youngCluster refuses the first requests for three replicas, which a real one does only by chance.
type youngCluster struct {
	jetstream.JetStream
	refusals int
}

func (c *youngCluster) CreateKeyValue(ctx context.Context, config jetstream.KeyValueConfig) (jetstream.KeyValue, error) {
	if config.Replicas == 3 && c.refusals > 0 {
		c.refusals--
		return nil, &jetstream.APIError{ErrorCode: noPeers}
	}
	return c.JetStream.CreateKeyValue(ctx, config)
}

func TestAYoungClusterGetsThreeReplicas(t *testing.T) {
	t.Parallel()
	s := &Store{ctx: t.Context(), js: &youngCluster{JetStream: natstest.Start(t, 3).JetStream(), refusals: 3}}
	var b *bucket
	await(t, "a bucket", func() (ok bool) {
		var err error
		b, err = s.openBucket()
		return err == nil
	})
	assert.Equal(t, 3, b.stream.CachedInfo().Config.Replicas)
}

func TestJoinsThatWaitForNewRoomsDoNotHoldUpTheWritingBack(t *testing.T) {
	t.Parallel()
	s := open(t, configFor(startNATS(t, true)))
	var live []string
	for i := range 20 * sweepers {
		name, id := fmt.Sprint("room", i), s.NewID()
		s.Listen(name, id, &member{told: make(chan notice, 100)})
		if i%20 == 0 {
			require.NoError(t, s.Update(t.Context(), name, join(id)))
			live = append(live, name)
		}
	}
	lost := s.bucket.Load()
	require.NoError(t, s.js.DeleteKeyValue(t.Context(), bucketName))
	await(t, "a new bucket", func() bool { return s.bucket.Load() != lost })
	b := s.bucket.Load()
	for _, name := range live {
		var back stored[room.Room]
		await(t, name, func() bool {
			back, _ = load[room.Room](t.Context(), b, keyOf("room", name))
			return back.revision > 0
		})
		assert.WithinRange(t, back.written, time.Time{}, b.restoredBy, "others may make a room of that name after this")
	}
}

func TestAnUnansweredWriteToTheNextBucketIsNoSignOfTheLast(t *testing.T) {
	t.Parallel()
	s := &Store{ctx: t.Context(), js: natstest.Start(t, 1).JetStream(), instance: "a"}
	touched := func(times int) *bucket {
		b, err := s.openBucket()
		require.NoError(t, err)
		for range times {
			require.NoError(t, s.touch(b))
		}
		return b
	}
	lost := touched(1)
	require.NoError(t, s.js.DeleteKeyValue(t.Context(), bucketName))
	touched(2) // and never adopted
	assert.ErrorIs(t, s.touch(lost), errOtherBucket)
}
