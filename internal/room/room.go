// Package room holds the signal server's state: rooms as plain data, the pure
// functions that change them, and the store that keeps them.
package room

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/rendezvous"
)

// Room is a value: its methods return a new one and leave the old one as it
// was. The zero Room is one that does not exist.
type Room struct {
	Terms   rendezvous.Terms
	Seed    uint64
	Members []Member // in order of arrival
	// Seats is nil until the room fills. From then on no member is removed, and
	// a member's index is its peer id.
	Seats []tandem.PeerID
}

// MemberID names a member to the store. Clients never see it.
type MemberID string

// Member is one machine in a room.
type Member struct {
	ID     MemberID
	Seats  int
	Online bool
}

// Exists reports whether the room is worth keeping.
func (r Room) Exists() bool {
	return slices.ContainsFunc(r.Members, func(m Member) bool { return m.Online })
}

// Join seats a member whose request has passed its Check, and starts the match
// if that fills the room. The seed is used only if the room is new. An error is
// a *rendezvous.Refusal.
func (r Room) Join(id MemberID, request rendezvous.Join, seed uint64) (Room, error) {
	if !r.Exists() {
		r = Room{Terms: request.Terms, Seed: seed}
	}
	if refusal := r.refuse(request); refusal != nil {
		return r, refusal
	}
	r.Members = append(slices.Clone(r.Members), Member{ID: id, Seats: request.Seats, Online: true})
	if r.taken() == r.Terms.Players {
		for peer, m := range r.Members {
			r.Seats = append(r.Seats, slices.Repeat([]tandem.PeerID{tandem.PeerID(peer)}, m.Seats)...)
		}
	}
	return r, nil
}

func (r Room) refuse(request rendezvous.Join) *rendezvous.Refusal {
	have, want := r.Terms, request.Terms
	switch free := have.Players - r.taken(); {
	case have.Game != want.Game:
		return rendezvous.Refuse(rendezvous.WrongGame, "the room's game is %q, not %q", have.Game, want.Game)
	case have.Version != want.Version:
		return rendezvous.Refuse(rendezvous.WrongVersion, "the room's version is %q, not %q", have.Version, want.Version)
	case have.Players != want.Players:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's number of players is %d, not %d", have.Players, want.Players)
	case have.Rate != want.Rate:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's rate is %d, not %d", have.Rate, want.Rate)
	case !bytes.Equal(have.Setup, want.Setup):
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's setup is %d bytes with hash %016x, not %d bytes with hash %016x",
			len(have.Setup), xxh3.Hash(have.Setup), len(want.Setup), xxh3.Hash(want.Setup))
	case free == 0:
		return rendezvous.Refuse(rendezvous.Full, "the room is full")
	case free < request.Seats:
		return rendezvous.Refuse(rendezvous.Full, "the room is too full for %d players: %d of its %d seats are taken",
			request.Seats, r.taken(), have.Players)
	}
	return nil
}

// Leave frees a member's seats or, once the match has started, marks it offline.
func (r Room) Leave(id MemberID) Room {
	i := r.index(id)
	if i < 0 {
		return r
	}
	r.Members = slices.Clone(r.Members)
	if r.Seats == nil {
		r.Members = slices.Delete(r.Members, i, i+1)
	} else {
		r.Members[i].Online = false
	}
	return r
}

// View returns what a member is told of the room, or false for a stranger.
func (r Room) View(id MemberID) (rendezvous.View, bool) {
	i := r.index(id)
	if i < 0 {
		return rendezvous.View{}, false
	}
	view := rendezvous.View{Taken: r.taken()}
	if r.Seats != nil {
		view.Start = &rendezvous.Start{You: tandem.PeerID(i), Seed: r.Seed, Seats: r.Seats}
		for peer, m := range r.Members {
			if m.Online {
				view.Start.Online = append(view.Start.Online, tandem.PeerID(peer))
			}
		}
	}
	return view, true
}

// Route returns whom a member's signal is for, and the signal as that member
// gets it. An error is a *rendezvous.Refusal.
func (r Room) Route(from MemberID, signal rendezvous.Signal) (MemberID, rendezvous.Signal, error) {
	sender, to := r.index(from), int(signal.Peer)
	if r.Seats == nil || sender < 0 || to == sender || to >= len(r.Members) {
		return "", signal, rendezvous.Refuse(rendezvous.Invalid, "the room has no other peer %d", to)
	}
	signal.Peer = tandem.PeerID(sender)
	return r.Members[to].ID, signal, nil
}

func (r Room) index(id MemberID) int {
	return slices.IndexFunc(r.Members, func(m Member) bool { return m.ID == id })
}

func (r Room) taken() (seats int) {
	for _, m := range r.Members {
		seats += m.Seats
	}
	return seats
}
