//go:build !js

package natsstore

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

func TestChangesAndSignalsCrossInstances(t *testing.T) {
	a, b := twoInstances(t)
	first := enter(t, a, 1)
	second := enter(t, b, 2)
	first.expect(notice{members: 2})
	require.NoError(t, a.Send(t.Context(), code, second.id, rendezvous.Signal{Offer: "there"}))
	require.NoError(t, b.Send(t.Context(), code, first.id, rendezvous.Signal{Offer: "back"}))
	second.expect(notice{offer: "there"})
	first.expect(notice{offer: "back"})
}

func TestASignalWaitsForTheChangeThatItAnswers(t *testing.T) {
	a, b := twoInstances(t)
	first := enter(t, a, 1)
	// No instance follows this key, so only the signal can bring the change.
	const key = "unfollowed"
	a.mu.Lock()
	a.watch(key).listeners[first.id] = first
	a.mu.Unlock()
	data, err := json.Marshal(mail{Key: key, Revision: writeSilently(t, b, key, join(first.id)), To: first.id, Signal: rendezvous.Signal{Offer: "early"}})
	require.NoError(t, err)
	require.NoError(t, b.conn.Publish(mailSubject+a.instance, data))
	first.expect(notice{members: 1}, notice{offer: "early"})
}

func TestOnlyMembersThatListenAreTold(t *testing.T) {
	a, _ := twoInstances(t)
	stopped := enter(t, a, 1)
	stopped.stop()
	stranger := &member{told: make(chan notice, 100)}
	defer a.Listen(code, a.NewID(), stranger)()
	present := enter(t, a, 1)
	for _, to := range []*member{stopped, present} {
		require.NoError(t, a.Send(t.Context(), code, to.id, rendezvous.Signal{Offer: "hello"}))
	}
	present.expect(notice{offer: "hello"})
	assert.Empty(t, stopped.told)
	assert.Empty(t, stranger.told)
}

func TestTheMembersOfASilentInstanceAreLost(t *testing.T) {
	config := configFor(startNATS(t, true))
	config.Grace = time.Second
	a, b := open(t, config), open(t, config)
	survivor := enter(t, a, 1)
	enter(t, b, 2)
	survivor.expect(notice{members: 2})
	b.Close()
	survivor.expect(notice{members: 1})
	assert.True(t, read(t, a, code).Connected(survivor.id))
}

func TestWhoCountsAsAnOrphan(t *testing.T) {
	const grace = time.Minute
	now := time.Now()
	r := room.Room{Members: []room.Member{{ID: "own.1", Online: true}, {ID: "other.1", Online: true}, {ID: "other.2"}}}
	for _, c := range []struct {
		name                 string
		connected, otherIdle time.Duration
		want                 []room.MemberID
	}{
		{"the other is within its grace", 2 * grace, grace, nil},
		{"the other is past it", grace, grace + 1, []room.MemberID{"other.1"}},
		{"this one has only just connected", grace - 1, 2 * grace, nil},
	} {
		s := &Store{
			config: Config{Grace: grace}, instance: "own", connectedSince: now.Add(-c.connected),
			heard: map[string]time.Time{"own": now, "other": now.Add(-c.otherIdle)},
		}
		assert.Equal(t, c.want, s.orphans("key", r), c.name)
	}
}
