package hosting

import (
	"math/bits"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// noKey is that of a player without a secret, who can claim no seat.
var noKey wire.PublicKey

// free reports whether anyone may take a seat. That of a player who crashed is kept.
func free(place *wire.Seat) bool {
	return place.Vacant && place.Reason != tandem.Quit && place.Reason != tandem.TimedOut
}

// owns reports whether a seat is held by, or kept for, the owner of key.
func (h *Host) owns(key wire.PublicKey, seat tandem.Player) bool {
	place := &h.cfg.Logs.Roster().Seats[seat]
	return key != noKey && place.Key == key && !free(place) && !h.cfg.Members.Own(seat)
}

// seatsFor returns, as bits, a joiner's own seats, or else as many free ones as it
// wants, or else 0. One who was kicked gets none.
func (h *Host) seatsFor(id tandem.PeerID, key wire.PublicKey, wanted int) uint64 {
	var own, vacant uint64
	for seat := range h.cfg.Logs.Seats() {
		place := &h.cfg.Logs.Roster().Seats[seat]
		satHere := place.Peer == id || key != noKey && place.Key == key
		switch {
		case h.owns(key, seat):
			own |= 1 << seat
		case satHere && place.Reason == tandem.Kicked:
			return 0
		case free(place) && bits.OnesCount64(vacant) < max(wanted, 1):
			vacant |= 1 << seat
		}
	}
	if own != 0 || bits.OnesCount64(vacant) < wanted {
		return own
	}
	return vacant
}
