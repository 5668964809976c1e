package room

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func player(secret string, relayed bool) rendezvous.Join {
	return rendezvous.Join{
		Terms: rendezvous.Terms{Rate: 60, Players: 2, Relayed: relayed}, Seats: 1, Ticket: rendezvous.Ticket([]byte(secret), "code"),
	}
}

func (r *Room) admit(t *testing.T, id MemberID, request rendezvous.Join) {
	t.Helper()
	next, err := r.Join(id, request, 1)
	require.NoError(t, err)
	*r = next
}

func TestARoomIsPlainDataAndKeepsNoTicket(t *testing.T) {
	var r, loaded Room
	r.admit(t, "a", player("a", false))
	r.admit(t, "b", player("b", false))
	saved, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotContains(t, string(saved), base64.StdEncoding.EncodeToString(player("a", false).Ticket))
	require.NoError(t, json.Unmarshal(saved, &loaded))
	assert.Equal(t, r, loaded)
}

func TestSignalsReachOnlyThePresentVisitOfALinkedPeer(t *testing.T) {
	var r Room
	r.admit(t, "a", player("a", true))
	r.admit(t, "b", player("b", true))
	r.admit(t, "relay", rendezvous.Join{Role: rendezvous.Relay})
	_, _, err := r.Route("a", rendezvous.Signal{Peer: 1})
	assert.ErrorContains(t, err, "no link to peer 1")

	r.admit(t, "a again", player("a", true))
	for visit, want := range []MemberID{"", "a again"} {
		to, _, err := r.Route("relay", rendezvous.Signal{Peer: 0, Visit: visit})
		require.NoError(t, err)
		assert.Equal(t, want, to)
	}
}

func TestVisitorsNeitherGrowARoomNorDisplaceAnOwner(t *testing.T) {
	var r Room
	r.admit(t, "a", player("a", false))
	r.admit(t, "b", player("b", false))
	r = r.Leave("b", 0)
	for i := range 2 * maxRemembered {
		r = r.Leave("visitor", 0)
		r.Members[len(r.Members)-1].ID = "gone"
		r.admit(t, "visitor", player(fmt.Sprint(i), false))
	}
	assert.Len(t, r.Members, maxRemembered)
	r.admit(t, "b again", player("b", false))
	view, _ := r.View("b again")
	assert.Equal(t, tandem.PeerID(1), view.Start.You)
}

func TestNobodyComesInOnceTheRelayHasGone(t *testing.T) {
	relay := rendezvous.Join{Role: rendezvous.Relay, Key: "the relay's"}
	var running Room
	running.admit(t, "a", player("a", true))
	running.admit(t, "b", player("b", true))
	running.admit(t, "relay", relay)
	running = running.Leave("b", 0)

	for name, request := range map[string]rendezvous.Join{
		"a newcomer":            player("c", true),
		"a player that returns": player("b", true),
		"a spectator":           {Role: rendezvous.Spectator},
	} {
		_, err := running.Join("late", request, 0)
		require.NoError(t, err, "%s, while the relay is there", name)
		for _, r := range []Room{running.Leave("relay", 0), running.Lose("relay", noon).Expire(noon.Add(Grace), 0)} {
			_, err = r.Join("late", request, 0)
			assert.Equal(t, rendezvous.Refuse(rendezvous.Full, "the room's relay has gone, so nobody can come in"), err, name)
		}
	}

	resumed := running.Lose("relay", noon)
	resumed.admit(t, "relay again", relay)
	resumed.admit(t, "late", player("c", true))
}
