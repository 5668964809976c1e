package room

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	maxSpectators = 64
	// maxRemembered bounds the players, online or not. One that is forgotten comes
	// back as a newcomer, whose session still gets its own seats by its secret.
	maxRemembered = 3 * tandem.MaxPlayers
)

// Join admits a member whose request has passed its Check, and starts the match,
// with seed, if that was all it lacked. A known ticket takes the place of its
// earlier connection, and a known key resumes it. An error is a *rendezvous.Refusal.
func (r Room) Join(id MemberID, request rendezvous.Join, seed uint64) (Room, error) {
	known := r.byKey(request)
	switch {
	case r.Connected(id): // a store that got no answer has tried again
		return r, nil
	case known >= 0 && r.Started():
		return r.resume(known, id).startIfDue(seed), nil
	case known >= 0:
		return r.reenter(known, id, request, seed)
	case r.deposed(request):
		return r, r.WhyGone(request)
	case request.Resume:
		return r, rendezvous.Refuse(rendezvous.Closed, "the room has closed, or has given this member's place away")
	case request.Existing && (!r.Exists() || r.deserted()):
		return r, rendezvous.Refuse(rendezvous.Unknown, "there is no room %q", request.Room)
	}
	if i := r.byTicket(request); i >= 0 {
		r = r.without(r.Members[i].ID)
	}
	if r.deserted() {
		r = Room{}
	}
	r, err := r.withTerms(request)
	if err != nil {
		return r, err
	}

	m := newMember(id, request)
	r.Members, m.Late = slices.Clone(r.Members), r.Started()
	if earlier := r.byTicket(request); earlier >= 0 {
		old := r.Members[earlier]
		m.Peer, m.Seats, m.Visit = old.Peer, old.Seats, old.Visit+1
		r.Members = slices.Delete(r.Members, earlier, earlier+1)
	} else if r.Started() && m.relays() {
		r, m.Peer = r.withPlaceForStandby(), tandem.NoPeer
	} else if r.Started() {
		m.Peer = r.newPeer()
		r.forgetOne()
	}
	if m.playing() { // a standby may have come before the game was known
		r.Members = slices.DeleteFunc(r.Members, func(other Member) bool { return !other.serves(r.Terms.Game) })
	}
	r.Members = append(r.Members, m)
	return r.startIfDue(seed), nil
}

func newMember(id MemberID, request rendezvous.Join) Member {
	return Member{
		ID: id, Role: request.Role, Seats: request.Seats, Host: request.Host, Online: true, OnlyGame: request.OnlyGame,
		Profile: request.Profile, TicketHash: hash(request.Ticket), KeyHash: hash([]byte(request.Key)),
		Replaceable: request.Standby,
	}
}

func (r Room) resume(i int, id MemberID) Room {
	r.Members = slices.Clone(r.Members)
	m := &r.Members[i]
	m.ID, m.Online, m.AwayUntil, m.MissesRelay = id, true, time.Time{}, false
	m.Resumes++
	return r
}

// reenter gives a member of a waiting room its place in the order back, unless others
// have taken its seats meanwhile.
func (r Room) reenter(i int, id MemberID, request rendezvous.Join, seed uint64) (Room, error) {
	old := r.Members[i]
	request.Role, request.Seats, request.Terms, request.OnlyGame = old.Role, old.Seats, r.Terms, old.OnlyGame
	request.Standby = old.Replaceable
	if refusal := r.without(old.ID).refuse(request); refusal != nil {
		return r, refusal
	}
	return r.resume(i, id).startIfDue(seed), nil
}

// withTerms lets a player set the terms of a room that has no other online, and
// returns why the request does not fit them.
func (r Room) withTerms(request rendezvous.Join) (Room, error) {
	if r.termsWouldChange(request) {
		r.Terms, r.Members = request.Terms, slices.DeleteFunc(slices.Clone(r.Members), Member.expected)
	}
	if refusal := r.refuse(request); refusal != nil {
		return r, refusal
	}
	return r, nil
}

func (r Room) termsWouldChange(request rendezvous.Join) bool {
	return request.Role == rendezvous.Player && r.taken() == 0 && refuseTerms(r.Terms, request.Terms) != nil
}

// HasKey reports whether the room knows the client that made this request.
func (r Room) HasKey(request rendezvous.Join) bool { return r.byKey(request) >= 0 }

// HasTicket reports whether the room knows the secret behind this request.
func (r Room) HasTicket(request rendezvous.Join) bool { return r.byTicket(request) >= 0 }

func (r Room) byKey(request rendezvous.Join) int {
	return r.bySecret([]byte(request.Key), func(m Member) []byte { return m.KeyHash })
}

func (r Room) byTicket(request rendezvous.Join) int {
	return r.bySecret(request.Ticket, func(m Member) []byte { return m.TicketHash })
}

// bySecret compares hashes, so the time that it takes tells nothing of a key or a ticket.
func (r Room) bySecret(secret []byte, hashOf func(Member) []byte) int {
	want := hash(secret)
	return slices.IndexFunc(r.Members, func(m Member) bool { return want != nil && bytes.Equal(hashOf(m), want) })
}

func hash(secret []byte) []byte {
	if len(secret) == 0 {
		return nil
	}
	sum := sha256.Sum256(secret)
	return sum[:]
}

// forgetOne keeps within maxRemembered, by dropping the earliest offline member that had no
// seat at the round's first frame.
func (r *Room) forgetOne() {
	i := slices.IndexFunc(r.Members, func(m Member) bool { return !m.present() && !slices.Contains(r.Seats, m.Peer) })
	if i >= 0 && r.count(rendezvous.Player) >= maxRemembered {
		r.Members = slices.Delete(r.Members, i, i+1)
	}
}

func (r Room) refuse(request rendezvous.Join) *rendezvous.Refusal {
	relay := r.relayIndex()
	hasRelay := relay >= 0 && r.Members[relay].present()
	switch {
	case r.Relay != nil && !hasRelay && !request.Standby:
		return rendezvous.Refuse(rendezvous.Full, "the room's relay has gone, so nobody can come in")
	case request.Role == rendezvous.Spectator:
		return r.refuseSpectator(request)
	case request.Role == rendezvous.Relay:
		return r.refuseRelay(request)
	}
	if refusal := refuseTerms(r.Terms, request.Terms); refusal != nil {
		return refusal
	}
	switch free := r.Terms.Players - r.taken(); {
	case hasRelay && !request.Terms.Relayed:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room has a relay, and this player did not ask for one")
	case hasRelay && !r.Members[relay].serves(r.Terms.Game):
		return rendezvous.Refuse(rendezvous.WrongGame, "the room's relay serves only the game %q", r.Members[relay].OnlyGame)
	case r.HasTicket(request) && r.Started():
	case free <= 0:
		return rendezvous.Refuse(rendezvous.Full, "the room is full")
	case free < request.Seats:
		return rendezvous.Refuse(rendezvous.Full, "the room is too full for %d players: %d of its %d seats are taken",
			request.Seats, r.taken(), r.Terms.Players)
	}
	return nil
}

func (r Room) refuseSpectator(request rendezvous.Join) *rendezvous.Refusal {
	if r.online(rendezvous.Spectator) >= maxSpectators {
		return rendezvous.Refuse(rendezvous.Full, "the room has its limit of %d spectators", maxSpectators)
	}
	if host := request.Host; host != nil {
		if i := r.peerIndex(*host); i < 0 || !r.Members[i].present() || r.Members[i].Role != rendezvous.Spectator {
			return rendezvous.Refuse(rendezvous.Invalid, "the room has no spectator %d to be the host", *host)
		}
	}
	if r.taken() == 0 {
		return nil // it checks the game itself, at the start
	}
	return r.Terms.RefuseGame(request.Terms)
}

func refuseTerms(have, want rendezvous.Terms) *rendezvous.Refusal {
	switch {
	case have.RefuseGame(want) != nil:
		return have.RefuseGame(want)
	case have.Players != want.Players:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's number of players is %d, not %d", have.Players, want.Players)
	case startWith(have) != startWith(want):
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room starts with %d players, not %d", startWith(have), startWith(want))
	case have.Relayed != want.Relayed:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's use of a relay is %t, not %t", have.Relayed, want.Relayed)
	case have.Roster != want.Roster:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's use of a roster is %t, not %t", have.Roster, want.Roster)
	case have.Rate != want.Rate:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's rate is %d, not %d", have.Rate, want.Rate)
	case !bytes.Equal(have.Setup, want.Setup):
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's setup is %d bytes with hash %016x, not %d bytes with hash %016x",
			len(have.Setup), xxh3.Hash(have.Setup), len(want.Setup), xxh3.Hash(want.Setup))
	}
	return nil
}
