//go:build !js

package signal

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

// crowding fills a room as far as it will go, with what takes the most bytes in JSON.
type crowding struct {
	room.Room
	t           *testing.T
	queued      bool
	lobby       bool
	connections int
}

func widest(prefix string, length int) string {
	return prefix + strings.Repeat("<", length-len(prefix))
}

func (c *crowding) request(n int, role rendezvous.Role) rendezvous.Join {
	name := fmt.Sprint(n, " ", role)
	r := rendezvous.Join{
		Room: "a", Role: role, Seats: 1, Key: name, Ticket: rendezvous.Ticket([]byte(name), "a"), Knows: rendezvous.Revision, Lobby: c.lobby,
		Standby: role == rendezvous.Relay, Trusted: true,
		Terms: rendezvous.Terms{
			Game: widest("", tandem.MaxName), Version: widest("", tandem.MaxName), Rate: 60, Players: tandem.MaxPlayers, Relayed: true,
			Setup: make([]byte, tandem.MaxSetup),
		},
		Profile: rendezvous.Profile{
			Name: widest("", rendezvous.MaxName), ID: widest(fmt.Sprint(n), rendezvous.MaxID), Payload: make([]byte, rendezvous.MaxPayload),
		},
	}
	if c.queued && role == rendezvous.Player {
		r.Quick, r.Place = &rendezvous.Quick{}, &rendezvous.Place{Seat: new(n % tandem.MaxPlayers)}
		for i := range rendezvous.MaxBlocked {
			r.Quick.Blocked = append(r.Quick.Blocked, fmt.Sprint(i))
		}
	}
	require.NoError(c.t, r.Check())
	return r
}

// enter returns the ids of those from first up to end whom the room lets in, anew or back.
func (c *crowding) enter(first, end int, role rendezvous.Role) (ids []room.MemberID) {
	for n := first; n < end; n++ {
		c.connections++
		id := room.MemberID(fmt.Sprintf("%029d", c.connections))
		if next, err := c.Join(id, c.request(n, role), math.MaxUint64); err == nil {
			c.Room, ids = next, append(ids, id)
		}
	}
	return ids
}

func (c *crowding) act(act rendezvous.Act, ids ...room.MemberID) {
	for _, id := range ids {
		c.connections++
		act.Number = 1<<30 + c.connections
		var err error
		c.Room, err = c.Act(id, act, math.MaxUint64)
		require.NoError(c.t, err)
	}
}

// fill returns the id of a player who stays throughout.
func (c *crowding) fill() room.MemberID {
	const many = 100
	c.enter(0, many, rendezvous.Relay)
	players := c.enter(0, many, rendezvous.Player)
	stays := players[0]
	for n := range many { // which fills the list of those removed
		c.enter(1000+n, 1001+n, rendezvous.Spectator)
		c.act(rendezvous.Act{Remove: new(c.NextPeer - 1)}, stays)
		c.act(rendezvous.Act{Say: &rendezvous.Say{To: new(tandem.NoPeer), Text: widest("", rendezvous.MaxText)}}, stays)
	}
	stance := rendezvous.Stance{Idle: true, Ready: true, Payload: make([]byte, rendezvous.MaxPayload), RelayMillis: math.MaxUint16}
	c.act(rendezvous.Act{Stance: &stance}, players...)
	require.Equal(c.t, 1, c.Round)

	// Members give way to others, and then resume.
	visitors := players[1:]
	for wave := 1; wave <= 4; wave++ {
		for _, id := range append(visitors, c.enter(wave*many, (wave+1)*many, rendezvous.Spectator)...) {
			c.Room = c.Lose(id, time.Time{}.Add(1)).Expire(time.Now(), 0)
		}
		visitors = c.enter(wave*many, (wave+1)*many, rendezvous.Player)
		stance.Round, stance.Idle, stance.Ready = 1, false, false // they have a seat, and so a right to come back
		c.act(rendezvous.Act{Stance: &stance}, visitors...)
	}
	c.enter(1, 5*many, rendezvous.Player)
	c.enter(1, 5*many, rendezvous.Spectator)
	return stays
}

func TestTheLargestRoomFitsItsViewsAndNATS(t *testing.T) {
	const releasedLimit, natsPayload, natsHeaders = 512 << 10, 1 << 20, 1 << 10
	for name, c := range map[string]*crowding{
		"a lobby by code": {lobby: true}, "a lobby of strangers": {lobby: true, queued: true}, "strangers without a lobby": {queued: true},
	} {
		c.t = t
		stays := c.fill()
		largest := 0
		for _, id := range []room.MemberID{stays, c.Members[0].ID} { // the relay has the most links
			m := &membership{client: &client{id: id, outbox: make(chan *rendezvous.Message, outboxMessages)}, code: widest("", rendezvous.MaxCode)}
			m.RoomChanged(c.Room)
			view, err := json.Marshal(<-m.outbox)
			require.NoError(t, err)
			largest = max(largest, len(view))
		}
		stored, err := json.Marshal(c.Room)
		require.NoError(t, err)
		t.Logf("%s: %d members, a view of %d bytes, and %d stored", name, len(c.Members), largest, len(stored))
		assert.Less(t, largest, rendezvous.MaxServerMessage, name)
		assert.True(t, c.lobby || largest < releasedLimit, name)
		assert.Less(t, len(stored), natsPayload-natsHeaders, name)
	}
}
