//go:build !js

package natsstore

import (
	"context"
	"log/slog"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

const (
	// patience bounds waits that end at once unless something is broken.
	patience = 5 * time.Second
	// code is no valid NATS subject, and no client's code has to be.
	code = "room.*> a"
)

func startNATS(t *testing.T, jetStream bool) *natsserver.Server {
	options := natsserver.Options{Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, NoLog: true, NoSigs: true}
	options.JetStream, options.StoreDir = jetStream, t.TempDir()
	server, err := natsserver.NewServer(&options)
	require.NoError(t, err)
	server.Start()
	t.Cleanup(server.WaitForShutdown)
	t.Cleanup(server.Shutdown)
	require.True(t, server.ReadyForConnections(time.Minute))
	return server
}

func configFor(server *natsserver.Server) Config { return configAt(server.ClientURL()) }

func configAt(url string) Config {
	return Config{URL: url, Grace: time.Hour, OnLost: func() {}, Logger: slog.New(slog.DiscardHandler)}
}

func open(t *testing.T, config Config) *Store {
	s, err := Open(config)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

// twoInstances share one NATS.
func twoInstances(t *testing.T) (a, b *Store) {
	config := configFor(startNATS(t, true))
	return open(t, config), open(t, config)
}

// join asks for one of a room's three seats.
func join(id room.MemberID) func(room.Room) (room.Room, error) {
	return func(r room.Room) (room.Room, error) {
		return r.Join(id, rendezvous.Join{Terms: rendezvous.Terms{Rate: 60, Players: 3}, Seats: 1}, 1)
	}
}

func read(t *testing.T, s *Store, code string) (current room.Room) {
	require.NoError(t, s.Update(t.Context(), code, func(r room.Room) (room.Room, error) {
		current = r
		return r, nil
	}))
	return current
}

// member is a [room.Listener] that keeps what it is told, in order.
type member struct {
	t    *testing.T
	id   room.MemberID
	told chan notice
	stop func()
}

// notice is a room's number of online members or, if it is set, a signal's offer.
type notice struct {
	members int
	offer   string
}

func (m *member) RoomChanged(r room.Room)       { m.told <- notice{members: online(r)} }
func (m *member) Signalled(s rendezvous.Signal) { m.told <- notice{offer: s.Offer} }

// enter puts a new member into the room, which then has that many.
func enter(t *testing.T, s *Store, members int) *member {
	m := &member{t: t, id: s.NewID(), told: make(chan notice, 100)}
	m.stop = s.Listen(code, m.id, m)
	require.NoError(t, s.Update(t.Context(), code, join(m.id)))
	m.expect(notice{members: members})
	return m
}

func (m *member) expect(want ...notice) {
	m.t.Helper()
	for _, next := range want {
		require.Equal(m.t, next, receive(m.t, m.told))
	}
}

func receive[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
	}
	return value
}

func online(r room.Room) (members int) {
	for _, m := range r.Members {
		if m.Online {
			members++
		}
	}
	return members
}

// writeSilently changes a room and sends no notice, as an instance does that dies just then.
func writeSilently(t *testing.T, s *Store, key string, change func(room.Room) (room.Room, error)) (revision uint64) {
	read := func(ctx context.Context, b *bucket, _ int) (stored[room.Room], error) {
		return load[room.Room](ctx, b, key)
	}
	written, _, err := swap(t.Context(), s, key, read, change)
	require.NoError(t, err)
	return written.revision
}

func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond, what)
}
