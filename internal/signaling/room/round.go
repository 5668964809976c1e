package room

import (
	"cmp"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Rematch is how a client of the first release says that it is done with a round, and ready for
// the next. An error is a *rendezvous.Refusal.
func (r Room) Rematch(id MemberID, after int, seed uint64) (Room, error) {
	i := r.index(id)
	if i < 0 || !r.Started() || !r.Members[i].playing() {
		return r, rendezvous.Refuse(rendezvous.Invalid, "only a player of a match can ask for a rematch")
	}
	if after == r.Round {
		r.Members = slices.Clone(r.Members)
		r.Members[i].Ready = true
	}
	return r.startIfDue(seed), nil
}

// startIfDue opens the room, starts a round or a takeover, if nothing more is lacking.
func (r Room) startIfDue(seed uint64) Room {
	r = r.replaceLostRelay()
	r.Members = slices.Clone(r.Members)
	switch {
	case r.taken() == 0:
	case !r.Started() && r.gathered():
		r = r.open().seat(seed)
	case r.Started() && r.allReady():
		next := r
		if i := r.relayIndex(); i >= 0 && !r.Members[i].Online { // it would not hear of this round
			next = r.promote()
		}
		if next.Lobby != nil {
			if next.Terms.Relayed && next.online(rendezvous.Relay) == 0 {
				break
			}
			next.Terms.Setup = next.Lobby.Setup
		}
		next.Round++
		r = next.seat(seed)
	}
	return r.withOwner().withDecliner()
}

// gathered reports whether a room that has not started has all whom it waits for.
func (r Room) gathered() bool {
	if r.Lobby != nil && r.Quick == nil {
		return true
	}
	seats := startWith(r.Terms)
	if r.Quick != nil {
		seats = max(seats, r.Quick.Gather)
	}
	return r.taken() >= seats && (!r.Terms.Relayed || r.online(rendezvous.Relay) > 0)
}

func (r Room) allReady() bool {
	seats, released := 0, false
	for _, m := range r.Members {
		switch {
		case !m.expected():
		case m.Declined && m.Idle:
		case m.away() || !m.Ready || r.Lobby != nil && !m.Idle:
			return false
		default:
			seats, released = seats+m.Seats, released || m.Knows == 0
		}
	}
	if r.Lobby != nil {
		return seats >= startWith(r.Terms)
	}
	return released || !r.alone()
}

// alone reports whether too few remain for another round. Without a lobby, any two machines will do.
func (r Room) alone() bool {
	machines, seats := 0, 0
	for _, m := range r.Members {
		if m.expected() {
			machines, seats = machines+1, seats+m.Seats
		}
	}
	return seats < startWith(r.Terms) && (machines == 1 || r.Lobby != nil)
}

// inMatch reports whether m may still be playing the round.
func (m Member) inMatch() bool { return m.expected() && !m.Idle && !m.Ready }

// Running reports whether anyone may be playing the round.
func (r Room) Running() bool { return r.Started() && !r.overFor(Member{}) }

// overFor reports whether nobody plays the round who could let a member in.
func (r Room) overFor(you Member) bool {
	return !slices.ContainsFunc(r.Members, func(m Member) bool { return m.inMatch() && (m.ID != you.ID || !m.Late) })
}

// open gives the members their ids.
func (r Room) open() Room {
	r.Members = slices.DeleteFunc(r.Members, func(m Member) bool { return !m.Online })
	for i := range r.Members {
		m := &r.Members[i]
		if m.relays() && r.Relay != nil {
			m.Peer = tandem.NoPeer
			continue
		}
		m.Peer = r.newPeer()
		if m.relays() {
			r.Relay = new(m.Peer)
		}
	}
	if r.Terms.Relayed && r.Relay == nil { // a lobby's, which takes the id over when it comes
		r.Relay = new(r.newPeer())
	}
	return r
}

// seat begins a round. Nobody sits in a lobby's round 0.
func (r Room) seat(seed uint64) Room {
	played := r.Lobby == nil || r.Round > 0
	sits := func(m Member) bool { return played && m.Online && !m.Declined }
	r.Seed, r.Seats, r.Roster = seed, r.deal(sits), make([]rendezvous.Profile, r.Terms.Players)
	for i := range r.Members {
		m := &r.Members[i]
		m.Seated, m.Ready = false, false
		for seat, peer := range r.Seats {
			if peer == m.Peer && m.playing() {
				m.Seated, r.Roster[seat] = true, m.Profile
			}
		}
		m.Late = !sits(*m) || m.Seats > 0 && !m.Seated
		m.Idle = m.Late && r.Lobby != nil
	}
	return r
}

// deal gives out the seats to those who sit: first those that a queue has assigned, then by id.
func (r Room) deal(sits func(Member) bool) []tandem.PeerID {
	seats := slices.Repeat([]tandem.PeerID{tandem.NoPeer}, r.Terms.Players)
	players := slices.DeleteFunc(slices.Clone(r.Members), func(m Member) bool { return m.Seats == 0 || !sits(m) })
	assigned := func(m Member) int { return *cmp.Or(m.Seat, new(tandem.MaxPlayers)) }
	slices.SortFunc(players, func(a, b Member) int {
		return cmp.Or(cmp.Compare(assigned(a), assigned(b)), cmp.Compare(a.Peer, b.Peer))
	})
	for _, m := range players {
		var free []int
		for seat := *cmp.Or(m.Seat, new(0)); seat < len(seats) && len(free) < m.Seats; seat++ {
			if seats[seat] == tandem.NoPeer {
				free = append(free, seat)
			}
		}
		for i := 0; i < len(free) && len(free) == m.Seats; i++ {
			seats[free[i]] = m.Peer
		}
	}
	return seats
}

// newPeer counts up, so that an id comes round again only after 65,535 others.
func (r *Room) newPeer() tandem.PeerID {
	for {
		peer := r.NextPeer
		r.NextPeer++
		used := r.Started() && (r.peerIndex(peer) >= 0 || slices.Contains(r.Seats, peer) || r.Relay != nil && *r.Relay == peer)
		if peer != tandem.NoPeer && !used {
			return peer
		}
	}
}

func startWith(t rendezvous.Terms) int { return cmp.Or(t.StartWith, t.Players) }
