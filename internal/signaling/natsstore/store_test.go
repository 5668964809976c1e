//go:build !js

package natsstore

import (
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/room"
)

func TestAChangeThatLosesARaceRunsAgain(t *testing.T) {
	a, b := twoInstances(t)
	// The first race is to create the room, and the second for its last seat.
	for _, c := range []struct {
		refusal string
		members int
	}{{"", 2}, {"the room is full", 3}} {
		attempts := 0
		err := a.Update(t.Context(), code, func(r room.Room) (room.Room, error) {
			if attempts++; attempts == 1 {
				require.NoError(t, b.Update(t.Context(), code, join(b.NewID())))
			}
			return join(a.NewID())(r)
		})
		if c.refusal == "" {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, c.refusal)
		}
		assert.Equal(t, 2, attempts)
		assert.Len(t, read(t, b, code).Members, c.members)
	}
	assert.Zero(t, read(t, b, "another room"))
}

func TestAFailedChangeChangesNothing(t *testing.T) {
	a, b := twoInstances(t)
	enter(t, a, 1)
	refusal := errors.New("no")
	assert.Same(t, refusal, a.Update(t.Context(), code, func(room.Room) (room.Room, error) { return room.Room{}, refusal }))
	assert.Len(t, read(t, b, code).Members, 1)
}

func TestAnEmptiedRoomKeepsNothing(t *testing.T) {
	a, b := twoInstances(t)
	m := enter(t, a, 1)
	require.NoError(t, a.Update(t.Context(), code, func(r room.Room) (room.Room, error) { return r.Leave(m.id, 0), nil }))
	m.expect(notice{members: 0})
	assert.Zero(t, read(t, b, code))
}

func TestQueuesAreSharedAndApartFromRooms(t *testing.T) {
	a, b := twoInstances(t)
	enter(t, a, 1)
	var seen room.Queue
	add := func(s *Store, name string, id room.MemberID) {
		require.NoError(t, s.UpdateQueue(t.Context(), name, func(q room.Queue) room.Queue {
			seen = q
			return append(q, room.Ticket{ID: id})
		}))
	}
	add(a, code, "first")
	add(b, code, "second")
	assert.Equal(t, room.Queue{{ID: "first"}}, seen)
	add(b, "another queue", "third")
	assert.Empty(t, seen)
	assert.Len(t, read(t, b, code).Members, 1)
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	_, err := Open(configFor(startNATS(t, false)))
	assert.ErrorContains(t, err, "must have JetStream on")
	_, err = Open(Config{URL: "nats://127.0.0.1:port"})
	assert.ErrorContains(t, err, "connecting to NATS")
}

func TestValuesExpireUnlessTheBucketIsTheOperators(t *testing.T) {
	ttl := func(s *Store) time.Duration {
		status, err := s.bucket.Load().kv.Status(t.Context())
		require.NoError(t, err)
		return status.TTL()
	}
	assert.Equal(t, lifetime, ttl(open(t, configFor(startNATS(t, true)))))

	config := configFor(startNATS(t, true))
	conn, err := nats.Connect(config.URL)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	_, err = js.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: bucketName, TTL: 2 * lifetime})
	require.NoError(t, err)
	assert.Equal(t, 2*lifetime, ttl(open(t, config)))
}

func TestLosingNATSIsReported(t *testing.T) {
	server, lost := startNATS(t, true), make(chan struct{}, 1)
	config := configFor(server)
	config.OnLost = func() { lost <- struct{}{} }
	s := open(t, config)
	require.NoError(t, s.Ready())
	server.Shutdown()
	receive(t, lost)
	assert.Error(t, s.Ready())
}
