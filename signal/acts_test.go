//go:build !js

package signal

import (
	"context"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/testkit/bubble"
)

// stallingStore takes its time over one change, as NATS does while it elects a leader.
type stallingStore struct {
	room.Store
	stall time.Duration
}

func (s *stallingStore) Update(ctx context.Context, code string, change func(room.Room) (room.Room, error)) error {
	time.Sleep(s.stall)
	s.stall = 0
	return s.Store.Update(ctx, code, change)
}

// actFor has a lobby's owner repeat an act at a pace, and returns how many it sent, how many
// the room took, and why its visit ended.
func actFor(t *testing.T, act rendezvous.Act, pace *rate.Limiter, stall time.Duration) (sent, taken int, end error) {
	s, err := New(Config{})
	require.NoError(t, err)
	defer s.Close()
	store := &stallingStore{Store: s.store}
	s.store = store
	owner := withoutSocket(t, s, request("a"))
	owner.request.Knows, owner.request.Lobby, owner.readErr = rendezvous.Revision, true, errLeft
	owner.inbox, owner.outbox = make(chan rendezvous.Message, 1<<13), make(chan *rendezvous.Message, 1<<13)
	ended := make(chan error, 1)
	go func() {
		_, err := owner.enterRoom(owner.request)
		ended <- err
	}()
	synctest.Wait()
	store.stall = stall

	for began := time.Now(); time.Since(began) < time.Minute; sent++ {
		require.NoError(t, pace.WaitN(t.Context(), act.Cost()))
		act.Number++
		owner.inbox <- rendezvous.Message{Act: new(act)}
	}
	close(owner.inbox)
	end = <-ended
	for len(owner.outbox) > 0 {
		if m := <-owner.outbox; m.Room != nil {
			taken = m.Room.Start.Acted
		}
	}
	return sent, taken, end
}

var actsOfEachKind = map[string]rendezvous.Act{
	"a stance":  {Stance: &rendezvous.Stance{}},
	"a message": {Say: &rendezvous.Say{Text: "hello"}},
	"a setup":   {Setup: &rendezvous.Setup{Data: make([]byte, tandem.MaxSetup)}},
	"a removal": {Remove: new(tandem.PeerID(9))},
}

func TestAClientThatKeepsToItsBudgetOfActsIsNeverCutOff(t *testing.T) {
	for name, act := range actsOfEachKind {
		for _, stall := range []time.Duration{0, 10 * time.Second} {
			bubble.Test(t, func(t *testing.T) {
				sent, taken, end := actFor(t, act, rate.NewLimiter(rendezvous.ActsPerSecond, rendezvous.ActBurst), stall)
				assert.ErrorIs(t, end, errLeft, "%s, held up for %v", name, stall)
				assert.Equal(t, sent, taken)
			})
		}
	}
}

func TestAFloodOfActsIsCutOff(t *testing.T) {
	for name, act := range actsOfEachKind {
		bubble.Test(t, func(t *testing.T) {
			_, taken, end := actFor(t, act, rate.NewLimiter(10*rendezvous.ActsPerSecond, rendezvous.ActBurst), 0)
			assert.Equal(t, rendezvous.Refuse(rendezvous.Busy, "too many messages and changes to the room"), end, name)
			assert.Less(t, taken*act.Cost(), 6*rendezvous.ActBurst, name)
		})
	}
}

// withoutSocket returns a client that has none, since that would keep the virtual clock from moving.
func withoutSocket(t *testing.T, s *Server, request rendezvous.Join) *client {
	c := newClient(s, netip.IPv6Loopback())
	c.request, c.startWriter = request, func() {}
	var err error
	c.usage, err = s.addresses.open(netip.IPv6Loopback(), time.Now())
	require.NoError(t, err)
	return c
}
