package room

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// inLobby is the request of a client of this release, for a lobby of two.
func inLobby(name string, role rendezvous.Role) rendezvous.Join {
	request := keyed(name)
	request.Role, request.Knows, request.Lobby, request.Standby = role, rendezvous.Revision, role == rendezvous.Player, role == rendezvous.Relay
	if role != rendezvous.Player {
		request.Seats, request.Ticket = 0, nil
	}
	return request
}

// openLobby has the owner, a guest and a spectator, who are peers 0, 1 and 2.
func openLobby(t *testing.T) (r Room) {
	r.admit(t, "owner", inLobby("owner", rendezvous.Player))
	r.admit(t, "guest", inLobby("guest", rendezvous.Player))
	r.admit(t, "fan", inLobby("fan", rendezvous.Spectator))
	return r
}

func (r *Room) do(t *testing.T, id MemberID, act rendezvous.Act) {
	t.Helper()
	act.Number = r.Members[r.index(id)].Acted + 1
	next, err := r.Act(id, act, 2)
	require.NoError(t, err)
	*r = next
}

func (r *Room) declare(t *testing.T, stance rendezvous.Stance, ids ...MemberID) {
	t.Helper()
	for _, id := range ids {
		stance.Round = r.Round
		r.do(t, id, rendezvous.Act{Stance: &stance})
	}
}

var wantsToPlay = rendezvous.Stance{Idle: true, Ready: true}

func reasonFor(r Room, request rendezvous.Join) rendezvous.Reason {
	_, err := r.Join("applicant", request, 0)
	if refusal, ok := errors.AsType[*rendezvous.Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

func TestRemovalSparesAPlayerInAMatchWithTheOwner(t *testing.T) {
	for name, c := range map[string]struct {
		done    []MemberID // with the match
		by      MemberID
		peer    tandem.PeerID
		removed bool
	}{
		"an opponent":                  {nil, "owner", 1, false},
		"a spectator":                  {nil, "owner", 2, true},
		"a player who has finished":    {[]MemberID{"guest"}, "owner", 1, true},
		"by an owner who has finished": {[]MemberID{"owner"}, "owner", 1, true},
		"the owner itself":             {[]MemberID{"owner", "guest"}, "owner", 0, false},
		"by one who does not own it":   {[]MemberID{"owner", "guest"}, "guest", 2, false},
		"a peer that the room has not": {nil, "owner", 9, false},
	} {
		r := openLobby(t)
		r.declare(t, wantsToPlay, "owner", "guest")
		r.declare(t, rendezvous.Stance{Idle: true}, c.done...)
		r.do(t, c.by, rendezvous.Act{Remove: &c.peer})
		assert.Equal(t, c.removed, len(r.Members) == 2, name)
	}
}

func TestBeingReadyHoldsOnlyForTheSetupThatWasSeen(t *testing.T) {
	r := openLobby(t)
	r.do(t, "owner", rendezvous.Act{Setup: &rendezvous.Setup{Data: []byte("harbour")}})
	r.declare(t, wantsToPlay, "owner", "guest") // neither has heard of the change, but the owner made it
	assert.Zero(t, r.Round)
	r.declare(t, rendezvous.Stance{Idle: true, Ready: true, Edition: 1}, "guest")
	assert.Equal(t, "harbour", string(r.Terms.Setup))
}

func TestThoseWhoAreEnoughPlayWithoutOneWhoDeclines(t *testing.T) {
	var r Room
	for _, name := range []string{"owner", "guest"} {
		request := inLobby(name, rendezvous.Player)
		request.Terms.StartWith = 1
		r.admit(t, MemberID(name), request)
	}
	r.declare(t, wantsToPlay, "guest")
	r.declare(t, rendezvous.Stance{Idle: true, Declined: true}, "owner")
	assert.Equal(t, []tandem.PeerID{1, tandem.NoPeer}, r.Seats)
}

func TestARemovedMemberIsKnownByItsKeySecretOrSubject(t *testing.T) {
	var r Room
	guest := inLobby("guest", rendezvous.Player)
	guest.Profile.ID = "subject"
	r.admit(t, "owner", inLobby("owner", rendezvous.Player))
	r.admit(t, "guest", guest)
	r.do(t, "owner", rendezvous.Act{Remove: new(tandem.PeerID(1))})
	other := inLobby("other", rendezvous.Player)
	byKey, bySecret, bySubject := other, other, other
	byKey.Key, bySecret.Ticket, bySubject.Profile.ID = guest.Key, guest.Ticket, "subject"
	for _, request := range []rendezvous.Join{byKey, bySecret, bySubject} {
		assert.Equal(t, rendezvous.Removed, reasonFor(r, request))
	}
	assert.Empty(t, reasonFor(r, other))
}

func TestAMessageIsReadByThoseWhoWereThereAndAreMeant(t *testing.T) {
	r := openLobby(t)
	r.do(t, "owner", rendezvous.Act{Say: &rendezvous.Say{Text: "all"}})
	r.admit(t, "late", inLobby("late", rendezvous.Spectator))
	r.do(t, "fan", rendezvous.Act{Say: &rendezvous.Say{Text: "psst", To: new(tandem.PeerID(1))}})
	for id, want := range map[MemberID][]string{"owner": {"all"}, "guest": {"all", "psst"}, "fan": {"all", "psst"}, "late": nil} {
		var read []string
		for _, said := range r.SaidTo(id, 0) {
			read = append(read, said.Text)
		}
		assert.Equal(t, want, read, id)
	}
}

func TestALobbyKeepsOnlySoMuch(t *testing.T) {
	r := openLobby(t).Leave("guest", 0)
	for i := range 2 * maxRemoved {
		r.admit(t, "pest", inLobby(fmt.Sprint(i), rendezvous.Player))
		r.do(t, "pest", rendezvous.Act{Say: &rendezvous.Say{Text: "boo"}})
		r.do(t, "owner", rendezvous.Act{Remove: new(r.NextPeer - 1)})
	}
	requireBounded(t, r)
	assert.Equal(t, 2*maxRemoved, r.lastSaid())
	assert.Equal(t, rendezvous.Removed, reasonFor(r, inLobby(fmt.Sprint(maxRemoved), rendezvous.Player)))
}

func TestSpectatorsWhoResumeDoNotPassTheLimit(t *testing.T) {
	r := openLobby(t)
	for i := range 2 * maxSpectators {
		id := MemberID(fmt.Sprint(i))
		r.admit(t, id, inLobby(string(id), rendezvous.Spectator))
		r = r.Lose(id, noon)
	}
	for i := range 2 * maxSpectators {
		if next, err := r.Join(MemberID(fmt.Sprint(i, " again")), inLobby(fmt.Sprint(i), rendezvous.Spectator), 0); err == nil {
			r = next
		}
	}
	assert.Equal(t, maxSpectators, r.online(rendezvous.Spectator))
	assert.True(t, r.Connected("fan"))
}

func TestASubjectHasOnePlace(t *testing.T) {
	device := func(secret string, knows int) rendezvous.Join {
		request := player(secret, false)
		request.Profile.ID, request.Knows = "ann", knows
		return request
	}
	var waiting Room
	waiting.admit(t, "first", device("phone", 1))
	running := waiting
	running.admit(t, "b", keyed("b"))

	for name, c := range map[string]struct {
		room    Room
		request rendezvous.Join
		refused bool
	}{
		"a new device while it waits":            {waiting, device("desk", 1), false},
		"a released client while it waits":       {waiting, device("desk", 0), false},
		"a new device in a match":                {running, device("desk", 1), false},
		"a released client that has restarted":   {running, device("phone", 0), false},
		"a released client on a second device":   {running, device("desk", 0), true},
		"a released client after the first left": {running.Leave("first", 0), device("desk", 0), false},
	} {
		r, err := c.room.Join("second", c.request, 0)
		if c.refused {
			assert.Equal(t, rendezvous.Refuse(rendezvous.Full, "this player is in the room already, on another device"), err, name)
			continue
		}
		require.NoError(t, err, name)
		assert.Len(t, r.Members, len(c.room.Members), name)
		assert.Equal(t, c.room.Started(), r.Started(), "%s: nobody plays itself", name)
		assert.Equal(t, rendezvous.Replaced, r.WhyGone(device("phone", 1)).Reason, name)
		if view, _ := r.View("second"); r.Started() {
			assert.Equal(t, tandem.PeerID(0), view.Start.You, name)
			assert.True(t, view.Start.Seated, name)
		}
	}
}

func TestAReleasedClientsRematchIsAsItWas(t *testing.T) {
	r := underWay(t)
	r.ready(t, "a")
	stale, err := r.Rematch("b", -1, 2)
	require.NoError(t, err)
	assert.Zero(t, stale.Round, "it names the round that it has done with")
	assert.Equal(t, []tandem.PeerID{0, tandem.NoPeer}, r.Leave("b", 2).Seats, "it goes on alone when the other leaves")

	r.ready(t, "b")
	assert.Equal(t, []any{1, uint64(2), []tandem.PeerID{0, 1}}, []any{r.Round, r.Seed, r.Seats})
	r = r.Leave("a", 0)
	r.ready(t, "b")
	assert.Equal(t, []any{2, []tandem.PeerID{1, tandem.NoPeer}}, []any{r.Round, r.Seats}, "and when the other has left")
}

func TestOnlyAReleasedClientIsGivenARematchAlone(t *testing.T) {
	var mixed Room
	current := keyed("new")
	current.Knows = rendezvous.Revision
	mixed.admit(t, "new", current)
	mixed.admit(t, "old", keyed("old"))
	mixed.declare(t, rendezvous.Stance{Ready: true}, "new")

	alone := mixed.Leave("old", 0)
	view, _ := alone.View("new")
	assert.True(t, view.Start.Alone)
	assert.Zero(t, alone.Round)
	mixed.ready(t, "old")
	assert.Equal(t, 1, mixed.Round)
}
