package room

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// View returns what a member is told of the room, or false for a stranger.
func (r Room) View(id MemberID) (rendezvous.View, bool) {
	i := r.index(id)
	if i < 0 || !r.Members[i].Online {
		return rendezvous.View{}, false
	}
	view, you := rendezvous.View{Taken: r.taken()}, r.Members[i]
	seats, open := r.Seats, r.Lobby != nil && r.Started()
	if open && !r.Running() {
		seats = r.deal(func(m Member) bool { return m.present() && !m.Declined })
	}
	for j, m := range r.Members {
		if m.Online || open && m.expected() {
			view.Members = append(view.Members, r.presence(m, j == i, seats))
		}
	}
	if you.relays() && i != r.relayIndex() {
		view.Standby = &rendezvous.Standby{Started: r.Started()}
	}
	if !r.Started() || you.standby() {
		return view, true
	}
	view.Start = &rendezvous.Start{
		You: you.Peer, Round: r.Round, Seed: r.Seed, Seats: r.Seats, Relay: r.Relay, Late: you.Late,
		Roster: r.Roster, Resumes: you.Resumes, Seated: you.Seated, Over: r.overFor(you), Alone: r.alone(), Acted: you.Acted,
	}
	if r.Lobby != nil {
		view.Lobby = r.Lobby.view()
	}
	for j, m := range r.Members {
		if j != i && m.present() && r.linked(you, m) {
			// The later arrival makes the offer, so offers never cross.
			view.Start.Links = append(view.Start.Links, rendezvous.Contact{
				Peer: m.Peer, Role: m.Role, Visit: m.Visit, Call: j < i, Resumes: m.Resumes, Away: m.away(),
				Idle: r.Lobby != nil && m.expected() && !m.inMatch(),
			})
		}
	}
	return view, true
}

func (r Room) presence(m Member, you bool, seats []tandem.PeerID) rendezvous.Presence {
	p := rendezvous.Presence{
		Profile: m.Profile, Role: m.Role, Seats: m.Seats, You: you,
		Tag: m.tag(), Ready: m.Ready && m.Online, Declined: m.Declined, RelayMillis: m.RelayMillis,
	}
	if r.Started() && !m.standby() {
		p.Peer, p.Away, p.InMatch = &m.Peer, m.away(), m.inMatch()
		if seat := slices.Index(seats, m.Peer); seat >= 0 {
			p.Seat = &seat
		}
	}
	return p
}

// linked reports whether two members are to have a link, and so may learn each other's address.
func (r Room) linked(a, b Member) bool {
	switch {
	case a.standby() || b.standby():
		return false
	case a.Host != nil || b.Host != nil:
		return a.hostedBy(b) || b.hostedBy(a)
	case r.Terms.Relayed:
		return a.Role == rendezvous.Relay || b.Role == rendezvous.Relay
	}
	return a.Role == rendezvous.Player || b.Role == rendezvous.Player
}

// Route returns whom a member's signal is for, and the signal as that member gets
// it. A signal for one who has since gone or come back is for nobody, and no error.
// An error is a *rendezvous.Refusal.
func (r Room) Route(from MemberID, signal rendezvous.Signal) (MemberID, rendezvous.Signal, error) {
	i, j := r.index(from), r.peerIndex(signal.Peer)
	switch {
	case !r.Started() || i < 0 || i == j:
		return "", signal, rendezvous.Refuse(rendezvous.Invalid, "the room has no other peer %d", signal.Peer)
	case j < 0 || r.Members[j].Visit != signal.Visit:
		return "", signal, nil
	case !r.linked(r.Members[i], r.Members[j]):
		return "", signal, rendezvous.Refuse(rendezvous.Invalid, "this member may have no link to peer %d", signal.Peer)
	}
	signal.Peer, signal.Visit = r.Members[i].Peer, r.Members[i].Visit
	return r.Members[j].ID, signal, nil
}

// WhyGone returns what to tell a client that the room no longer holds.
func (r Room) WhyGone(request rendezvous.Join) *rendezvous.Refusal {
	switch {
	case r.removed(request):
		return rendezvous.Refuse(rendezvous.Removed, "the room's owner has removed this member")
	case r.byPlayer(request) >= 0:
		return rendezvous.Refuse(rendezvous.Replaced, "another program has joined with this one's secret, or as the same player")
	case r.refuseForLobby(request) != nil && request.Knows == 0:
		return r.refuseForLobby(request)
	case r.deposed(request):
		return rendezvous.Refuse(rendezvous.Replaced, "a standby has taken this relay's place")
	case r.taken() > 0 && request.OnlyGame != "" && request.OnlyGame != r.Terms.Game:
		return rendezvous.Refuse(rendezvous.BadToken, "the token is for the game %q", request.OnlyGame)
	}
	return rendezvous.Refuse(rendezvous.Closed, "every player has left the room")
}
