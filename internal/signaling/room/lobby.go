package room

import (
	"bytes"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// A lobby keeps the latest of each.
const (
	maxSaid    = 64
	maxRemoved = 64
)

// Lobby is what a room with a live lobby keeps between its rounds. It opens as a started
// room whose round 0 nobody plays, so that its members have ids and links before a match.
type Lobby struct {
	Owner    tandem.PeerID
	Setup    []byte // for the next round; Terms has the present one's
	Edition  int
	Editor   tandem.PeerID
	Said     []rendezvous.Said
	Removed  []Removed
	Decliner string `json:",omitempty"` // a tag
}

// Removed is what a lobby remembers of a member that it keeps out.
type Removed struct {
	Peer                tandem.PeerID
	ID                  string `json:",omitempty"`
	TicketHash, KeyHash []byte
}

// amendLobby leaves the old value as it was.
func (r Room) amendLobby(change func(*Lobby)) Room {
	r.Lobby = new(*r.Lobby)
	change(r.Lobby)
	return r
}

// withOwner passes a lobby on to the player that has been there longest. Strangers have no owner.
func (r Room) withOwner() Room {
	if r.Lobby == nil || r.Quick != nil || !r.Started() {
		return r
	}
	if i := r.peerIndex(r.Lobby.Owner); i >= 0 && r.Members[i].present() {
		return r
	}
	for _, suits := range []func(Member) bool{Member.playing, Member.expected} {
		if i := slices.IndexFunc(r.Members, suits); i >= 0 {
			return r.amendLobby(func(l *Lobby) { l.Owner = r.Members[i].Peer })
		}
	}
	return r
}

// withDecliner notes the first to leave strangers who have yet to play. The others leave because of it.
func (r Room) withDecliner() Room {
	i := slices.IndexFunc(r.Members, func(m Member) bool { return m.Role == rendezvous.Player && !m.present() })
	if r.Lobby == nil || r.Quick == nil || r.Round > 0 || r.Lobby.Decliner != "" || i < 0 {
		return r
	}
	return r.amendLobby(func(l *Lobby) { l.Decliner = r.Members[i].tag() })
}

// Act applies what a member does, once, and starts the next round, with seed, if that was all
// it lacked. What only the owner may do is ignored from another, which may just have been it.
// An error is a *rendezvous.Refusal.
func (r Room) Act(id MemberID, act rendezvous.Act, seed uint64) (Room, error) {
	i := r.index(id)
	switch {
	case i < 0 || !r.Members[i].Online || act.Number <= r.Members[i].Acted:
		return r, nil
	case !r.Started() || r.Members[i].relays():
		return r, rendezvous.Refuse(rendezvous.Invalid, "only a player or a spectator of a started room can act")
	}
	r.Members = slices.Clone(r.Members)
	m := &r.Members[i]
	m.Acted = act.Number
	switch {
	case act.Stance != nil:
		r.takeStance(m, *act.Stance)
	case r.Lobby == nil:
	case act.Say != nil:
		r = r.say(*m, *act.Say)
	case m.Peer != r.Lobby.Owner:
	case act.Setup != nil:
		next := r.Terms
		next.Setup = act.Setup.Data
		if err := next.Check(); err != nil {
			return r, rendezvous.Refuse(rendezvous.Invalid, "%v", err)
		}
		r = r.withSetup(next.Setup)
	case act.Remove != nil:
		r = r.remove(*m, *act.Remove)
	}
	return r.startIfDue(seed), nil
}

func (r Room) takeStance(m *Member, stance rendezvous.Stance) {
	knowsSetup := true
	if l := r.Lobby; l != nil {
		m.Profile.Payload, m.RelayMillis = stance.Payload, stance.RelayMillis
		m.Declined = stance.Declined && m.playing()
		knowsSetup = stance.Edition == l.Edition || m.Peer == l.Editor
	}
	if stance.Round == r.Round && m.playing() {
		m.Idle, m.Ready = stance.Idle, stance.Ready && knowsSetup && !m.Declined
		m.Seated = m.Seated || !m.Idle && !m.Ready
	}
}

func (r Room) say(from Member, say rendezvous.Say) Room {
	said := rendezvous.Said{Say: say, Number: r.lastSaid() + 1, From: from.Peer, Name: from.Profile.Name}
	return r.amendLobby(func(l *Lobby) { l.Said = limit.KeepLast(l.Said, said, maxSaid) })
}

func (r Room) lastSaid() int {
	if r.Lobby == nil || len(r.Lobby.Said) == 0 {
		return 0
	}
	return r.Lobby.Said[len(r.Lobby.Said)-1].Number
}

// SaidTo lists the messages after a number that a member may read: those since it came, to the
// room, to it or from it.
func (r Room) SaidTo(id MemberID, after int) (list []rendezvous.Said) {
	i := r.index(id)
	if i < 0 || r.Lobby == nil || r.Members[i].relays() {
		return nil
	}
	m := r.Members[i]
	for _, said := range r.Lobby.Said {
		if said.Number > max(after, m.CameAfter) && (said.To == nil || *said.To == m.Peer || said.From == m.Peer) {
			list = append(list, said)
		}
	}
	return list
}

// withSetup asks the others anew, so that nobody plays on a setup that it has not seen.
func (r Room) withSetup(setup []byte) Room {
	if bytes.Equal(setup, r.Lobby.Setup) {
		return r
	}
	for i := range r.Members {
		r.Members[i].Ready = r.Members[i].Ready && r.Members[i].Peer == r.Lobby.Owner
	}
	return r.amendLobby(func(l *Lobby) { l.Setup, l.Edition, l.Editor = setup, l.Edition+1, l.Owner })
}

// remove spares a player in the middle of a match with the owner, for it would be a way to win.
func (r Room) remove(owner Member, peer tandem.PeerID) Room {
	i := r.peerIndex(peer)
	if i < 0 || peer == owner.Peer {
		return r
	}
	m := r.Members[i]
	if m.relays() || m.inMatch() && owner.inMatch() {
		return r
	}
	r.Members = slices.Delete(r.Members, i, i+1)
	removed := Removed{Peer: peer, ID: m.Profile.ID, TicketHash: m.TicketHash, KeyHash: m.KeyHash}
	return r.amendLobby(func(l *Lobby) { l.Removed = limit.KeepLast(l.Removed, removed, maxRemoved) })
}

// removed reports whether the owner has removed whoever made this request.
func (r Room) removed(request rendezvous.Join) bool {
	ticket, key := hash(request.Ticket), hash([]byte(request.Key))
	return r.Lobby != nil && slices.ContainsFunc(r.Lobby.Removed, func(m Removed) bool {
		return m.ID != "" && m.ID == request.Profile.ID || sameHash(ticket, m.TicketHash) || sameHash(key, m.KeyHash)
	})
}

// refuseForLobby keeps those who expect a lobby and those who cannot use one apart.
func (r Room) refuseForLobby(request rendezvous.Join) *rendezvous.Refusal {
	switch player := request.Role == rendezvous.Player; {
	case r.Lobby == nil && player && request.Lobby:
		return rendezvous.Refuse(rendezvous.WrongLobby, "the room has no live lobby, and this player asked for one")
	case r.Lobby == nil:
		return nil
	case request.Knows == 0:
		return rendezvous.Refuse(rendezvous.WrongVersion, "the room has a live lobby, which this version of the program cannot use: update it")
	case player && !request.Lobby:
		return rendezvous.Refuse(rendezvous.WrongLobby, "the room has a live lobby, and this player did not ask for one")
	}
	return nil
}

func (l *Lobby) view() *rendezvous.Lobby {
	view := &rendezvous.Lobby{Owner: l.Owner, Edition: l.Edition, Editor: l.Editor, Decliner: l.Decliner}
	for _, m := range l.Removed {
		view.Removed = append(view.Removed, m.Peer)
	}
	return view
}
