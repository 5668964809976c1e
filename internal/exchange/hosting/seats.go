package hosting

import (
	"math/bits"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

// noKey is that of a player without a secret, who can claim no seat.
var noKey wire.PublicKey

// free reports whether anyone may take a seat. That of a player who crashed is kept.
func free(place *wire.Seat) bool {
	return place.Vacant && place.Reason != tandem.Quit && place.Reason != tandem.TimedOut
}

// same reports whether a joiner is the one who had a place: by their persons if both have one, or else by its key.
func (h *Host) same(id tandem.PeerID, key wire.PublicKey, place *wire.Seat) bool {
	if joiner, holder := h.cfg.Greeter.Person(id), h.cfg.Greeter.Person(place.Peer); joiner != "" && holder != "" {
		return joiner == holder
	}
	return key != noKey && place.Key == key
}

// owns reports whether a seat is held by, or kept for, a joiner.
func (h *Host) owns(id tandem.PeerID, key wire.PublicKey, seat tandem.Player) bool {
	place := &h.cfg.Logs.Roster().Seats[seat]
	return !free(place) && !h.cfg.Members.Own(seat) && h.same(id, key, place)
}

// seatsFor returns, as bits, a joiner's own seats, or else as many free ones as it wants, first
// those that it had in a saved match and then those that nobody had, or else 0. One who was kicked gets none.
func (h *Host) seatsFor(id tandem.PeerID, request peers.Request) uint64 {
	var own, vacant, given uint64
	for seat := range h.cfg.Logs.Seats() {
		switch place := &h.cfg.Logs.Roster().Seats[seat]; {
		case h.owns(id, request.Key, seat):
			own |= 1 << seat
		case place.Reason == tandem.Kicked && (place.Peer == id || h.same(id, request.Key, place)):
			return 0
		case free(place):
			vacant |= 1 << seat
		}
	}
	if own != 0 || bits.OnesCount64(vacant) < request.Seats {
		return own
	}
	for _, rest := range [...]uint64{vacant & request.Owns, vacant &^ h.cfg.Greeter.Others(), vacant} {
		for ; rest != 0 && bits.OnesCount64(given) < request.Seats; rest &= rest - 1 {
			given |= rest & -rest
		}
	}
	return given
}
