package greet

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seating"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// When a match is resumed from a save, each player's hello says which seats were
// its own. Whoever has all the hellos arranges the seats, and a relay tells its players.

// Person is whom the venue knows to be behind a peer, or "".
func (g *Greeter) Person(peer tandem.PeerID) string {
	if venue := g.cfg.Options.Venue; venue != nil {
		return venue.Person(peer)
	}
	return ""
}

// Others returns, as bits, the seats that were another's in the saved match.
func (g *Greeter) Others() uint64 { return g.named &^ g.owns }

// Seating reports whether it is still open who sits where.
func (g *Greeter) Seating() bool { return g.terms.Reseats && g.seats == nil }

// Seats says who sits where on the first frame, as far as this peer can tell yet.
func (g *Greeter) Seats() []tandem.PeerID {
	switch {
	case g.seats != nil:
		return g.seats
	case !g.terms.Reseats:
		return g.terms.Seats
	}
	return seating.Arrange(g.terms.Seats, func(id tandem.PeerID) uint64 {
		if id == g.cfg.Local {
			return g.owns
		} else if p := g.cfg.Peers.At(id); p != nil && p.Greeted() {
			return p.Hello.Owns
		}
		return 0
	})
}

// Seat makes seats final, unless they are not those of the terms' peers.
func (g *Greeter) Seat(seats []tandem.PeerID) {
	if g.terms.Reseats && seating.Valid(g.terms.Seats, seats) {
		g.seats = slices.Clone(seats)
	}
}

// FirstRoster is that of Seats.
func (g *Greeter) FirstRoster() wire.Roster {
	return seating.Roster(seatlog.FirstRoster(g.terms.Seats), g.Seats())
}

// withholdsSeats reports whether a hello is our relay's, which has yet to hear everyone.
func (g *Greeter) withholdsSeats(p *peers.Peer, h *wire.Hello) bool {
	return g.Seating() && p.Kind() == peers.Upstream && !seating.Valid(g.terms.Seats, h.Seating)
}
