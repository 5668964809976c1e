package room

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// maxRemembered bounds the players, online or not. One that is forgotten comes
// back as a newcomer, whose session still gets its own seats by its secret.
const maxRemembered = 3 * tandem.MaxPlayers

// Join admits a member whose request has passed its Check, and starts the match,
// with seed, if that was all it lacked. A known player takes the place of its
// earlier connection, and a known key resumes it. An error is a *rendezvous.Refusal.
func (r Room) Join(id MemberID, request rendezvous.Join, seed uint64) (Room, error) {
	known := r.byKey(request)
	if known >= 0 && request.Place != nil && !r.Members[known].present() {
		known = -1 // it has left, and the queue has sent it back like any stranger
	}
	switch {
	case r.Connected(id): // a store that got no answer has tried again
		return r, nil
	case known >= 0 && r.lacksPlaceFor(r.Members[known]):
		return r, rendezvous.Refuse(rendezvous.Full, "others have filled the room meanwhile")
	case known >= 0 && r.Started():
		return r.resume(known, id).startIfDue(seed), nil
	case known >= 0:
		return r.reenter(known, id, request, seed)
	case r.deposed(request) || r.removed(request) && !r.deserted():
		return r, r.WhyGone(request)
	case request.Resume:
		return r, rendezvous.Refuse(rendezvous.Closed, "the room has closed, as when its server restarts, or has given this member's place away")
	case r.misses(request):
		return r, rendezvous.Refuse(rendezvous.Over, "the match is over, and the others have left the room")
	case request.Existing && (!r.Exists() || r.deserted()):
		return r, rendezvous.Refuse(rendezvous.Unknown, "there is no room %q", request.Room)
	}
	keepsLobby := false // as its only player does that comes back
	if i := r.byPlayer(request); i >= 0 {
		old := r.Members[i]
		keepsLobby = r.Lobby != nil && old.present() && r.refuseTerms(request) == nil
		// Its session could not take the seats, and so it would only drive their player out.
		if request.Knows == 0 && r.Started() && old.Online && !sameHash(hash(request.Ticket), old.TicketHash) {
			return r, rendezvous.Refuse(rendezvous.Full, "this player is in the room already, on another device")
		}
		r = r.without(old.ID)
	}
	if r.deserted() && !keepsLobby {
		r = Room{}
	}
	r, err := r.withTerms(request)
	if err != nil {
		return r, err
	}

	if request.Role == rendezvous.Spectator {
		r = r.withPlaceForSpectator()
	}
	m := newMember(id, request)
	r.Members, m.Late, m.Idle, m.CameAfter = slices.Clone(r.Members), r.Started(), r.Lobby != nil, r.lastSaid()
	if earlier := r.byPlayer(request); earlier >= 0 {
		old := r.Members[earlier]
		m.Peer, m.Visit = old.Peer, old.Visit+1
		if r.holdsSeatsFor(old) || m.Seats == old.Seats {
			m.Seats, m.Seated, m.Seat = old.Seats, old.Seated, old.Seat
		}
		r.Members = slices.Delete(r.Members, earlier, earlier+1)
	} else if r.Started() && m.relays() {
		r, m.Peer = r.withPlaceForStandby(), tandem.NoPeer
	} else if r.Started() {
		m.Peer = r.newPeer()
		r.forgetOne()
	}
	if m.playing() { // others may have come before the terms were known
		r.Members = slices.DeleteFunc(r.Members, func(other Member) bool {
			return !other.serves(r.Terms.Game) || r.Lobby != nil && other.Knows == 0
		})
	}
	r.Members = append(r.Members, m)
	return r.startIfDue(seed), nil
}

func newMember(id MemberID, request rendezvous.Join) Member {
	m := Member{
		ID: id, Role: request.Role, Seats: request.Seats, Host: request.Host, Online: true, OnlyGame: request.OnlyGame,
		Profile: request.Profile, TicketHash: hash(request.Ticket), KeyHash: hash([]byte(request.Key)),
		Replaceable: request.Standby, Knows: request.Knows, Seat: request.Seat,
	}
	if request.Place != nil {
		m.Queued, m.Seat, m.Blocked = true, request.Place.Seat, pack(Marks(request.Quick.Blocked))
	}
	return m
}

// holdsSeatsFor reports whether a player that has gone can come back whoever has come since. A lobby
// holds only seats in a running match.
func (r Room) holdsSeatsFor(m Member) bool { return r.Lobby == nil || m.Seated && !r.overFor(m) }

// lacksPlaceFor reports whether others have filled the room since a member went.
func (r Room) lacksPlaceFor(m Member) bool {
	return !m.present() && r.free() < m.Seats && !r.holdsSeatsFor(m)
}

// free counts the seats that a newcomer may have. A lobby keeps those of players who are away.
func (r Room) free() int {
	seats := r.Terms.Players
	for _, m := range r.Members {
		if m.Online || m.away() && r.Lobby != nil {
			seats -= m.Seats
		}
	}
	return seats
}

func (r Room) resume(i int, id MemberID) Room {
	r.Members = slices.Clone(r.Members)
	m := &r.Members[i]
	m.ID, m.Online, m.AwayUntil, m.MissesRelay, m.Vanished = id, true, time.Time{}, false, false
	m.Resumes++
	if m.Knows > 0 { // it may have withdrawn meanwhile, and says so again if not
		m.Idle, m.Ready = m.Idle || m.Ready, false
	}
	return r
}

// reenter gives a member of a waiting room its place in the order back, unless others
// have taken its seats meanwhile.
func (r Room) reenter(i int, id MemberID, request rendezvous.Join, seed uint64) (Room, error) {
	old := r.Members[i]
	request.Role, request.Seats, request.Terms, request.OnlyGame = old.Role, old.Seats, r.Terms, old.OnlyGame
	request.Standby, request.Trusted = old.Replaceable, true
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
		r.Lobby, r.Quick, r.Missed, r.MissedUntil = nil, nil, nil, time.Time{}
		if request.Lobby {
			r.Lobby = &Lobby{Owner: tandem.NoPeer, Editor: tandem.NoPeer, Setup: request.Terms.Setup}
		}
		if request.Place != nil {
			r.Quick = &Quick{Gather: request.Place.Gather}
		}
	}
	if refusal := r.refuse(request); refusal != nil {
		return r, refusal
	}
	return r, nil
}

func (r Room) termsWouldChange(request rendezvous.Join) bool {
	return request.Role == rendezvous.Player && !r.Started() && r.taken() == 0 && r.refuseTerms(request) != nil
}

// HasKey reports whether the room knows the client that made this request.
func (r Room) HasKey(request rendezvous.Join) bool { return r.byKey(request) >= 0 }

func (r Room) byKey(request rendezvous.Join) int {
	key := hash([]byte(request.Key))
	return slices.IndexFunc(r.Members, func(m Member) bool { return sameHash(key, m.KeyHash) })
}

// byPlayer finds the player who made a request: by its token's subject or, without one, its ticket.
func (r Room) byPlayer(request rendezvous.Join) int {
	id, ticket := request.Profile.ID, hash(request.Ticket)
	return slices.IndexFunc(r.Members, func(m Member) bool {
		players := request.Role == rendezvous.Player && m.Role == rendezvous.Player
		return players && m.Profile.ID == id && (id != "" || sameHash(ticket, m.TicketHash))
	})
}

// sameHash compares hashes, so the time that it takes tells nothing of a key or a ticket.
func sameHash(a, b []byte) bool { return a != nil && bytes.Equal(a, b) }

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
