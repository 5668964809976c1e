package room

import (
	"bytes"
	"cmp"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const maxSpectators = 64

// refuse returns why the room has no place for a request, or nil.
func (r Room) refuse(request rendezvous.Join) *rendezvous.Refusal {
	relay := r.relayIndex()
	hasRelay := relay >= 0 && r.Members[relay].present()
	switch {
	case r.Relay != nil && !hasRelay && !request.Standby && r.Lobby == nil:
		return rendezvous.Refuse(rendezvous.Full, "the room's relay has gone, so nobody can come in")
	case request.Role == rendezvous.Spectator:
		return cmp.Or(r.refuseSpectator(request), r.refuseForLobby(request))
	case request.Role == rendezvous.Relay:
		return cmp.Or(r.refuseRelay(request), r.refuseForLobby(request))
	}
	if refusal := cmp.Or(r.refuseTerms(request), r.refuseStranger(request)); refusal != nil {
		return refusal
	}
	switch known, free := r.byPlayer(request), r.free(); {
	case hasRelay && !request.Terms.Relayed:
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room has a relay, and this player did not ask for one")
	case hasRelay && !r.Members[relay].serves(r.Terms.Game):
		return rendezvous.Refuse(rendezvous.WrongGame, "the room's relay serves only the game %q", r.Members[relay].OnlyGame)
	case known >= 0 && r.Started() && r.holdsSeatsFor(r.Members[known]):
	case free < request.Seats && r.Terms.Players-r.taken() >= request.Seats:
		return rendezvous.Refuse(rendezvous.Full, "the room is full, since it keeps a lost player's seat for up to %v", Grace)
	case free <= 0:
		return rendezvous.Refuse(rendezvous.Full, "the room is full")
	case free < request.Seats:
		return rendezvous.Refuse(rendezvous.Full, "the room is too full for %d players: %d of its %d seats are taken",
			request.Seats, r.Terms.Players-free, r.Terms.Players)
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

func (r Room) refuseTerms(request rendezvous.Join) *rendezvous.Refusal {
	have, want := r.Terms, request.Terms
	if refusal := cmp.Or(have.RefuseGame(want), r.refuseForLobby(request)); refusal != nil {
		return refusal
	}
	switch {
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
	case !bytes.Equal(have.Setup, want.Setup) && r.Lobby == nil: // a lobby's is its owner's
		return rendezvous.Refuse(rendezvous.WrongSettings, "the room's setup is %d bytes with hash %016x, not %d bytes with hash %016x",
			len(have.Setup), xxh3.Hash(have.Setup), len(want.Setup), xxh3.Hash(want.Setup))
	}
	return nil
}
