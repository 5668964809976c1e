// Package room holds the signal server's state: rooms as plain data, the pure
// functions that change them, and the store that keeps them.
package room

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Room is a value: its methods return a new one and leave the old one as it
// was. The zero Room is one that does not exist.
//
// A room knows who is connected, and not who sits where now: after a round's
// start that is for the sessions to agree on.
type Room struct {
	Terms   rendezvous.Terms // the first player's
	Members []Member         // in order of their latest arrival

	// The rest is zero until the first match starts.
	Round    int
	Seed     uint64
	Seats    []tandem.PeerID      // at the round's first frame
	Roster   []rendezvous.Profile // by seat
	Relay    *tandem.PeerID
	NextPeer tandem.PeerID

	Takeovers   int      `json:",omitempty"` // by standbys, and so the relay's Visit
	DeposedKeys [][]byte `json:",omitempty"` // the KeyHash of the relays that they last replaced
}

// MemberID names one connection of a member to the store. Clients never see it.
type MemberID string

// Member is one machine in a room. It is online, or away, or has gone. Only a started
// room remembers one that has gone.
type Member struct {
	ID         MemberID
	Role       rendezvous.Role
	Seats      int
	TicketHash []byte
	Host       *tandem.PeerID
	Online     bool
	Profile    rendezvous.Profile
	KeyHash    []byte
	Resumes    int
	AwayUntil  time.Time `json:",omitzero"`  // set from the loss of its connection until its grace ends
	OnlyGame   string    `json:",omitempty"` // a relay's, if its token names one

	Replaceable bool `json:",omitempty"` // a relay that can be, and have, a standby
	MissesRelay bool `json:",omitempty"` // a player's last report on this connection

	Peer  tandem.PeerID // set from the start on; NoPeer for a standby
	Visit int
	Late  bool // it came after this round's start
	Ready bool // for a rematch
}

func (m Member) playing() bool { return m.Online && m.Role == rendezvous.Player }

func (m Member) hostedBy(host Member) bool { return m.Host != nil && *m.Host == host.Peer }

// Exists reports whether the room is worth keeping.
func (r Room) Exists() bool {
	return slices.ContainsFunc(r.Members, func(m Member) bool { return m.expected() || m.present() && !r.Started() })
}

// Leave takes a member out, or marks a player of a started room offline. The seed
// is used if a rematch was waiting only for this member.
func (r Room) Leave(id MemberID, seed uint64) Room { return r.without(id).startIfDue(seed) }

// Started reports whether the first match has begun.
func (r Room) Started() bool { return r.Seats != nil }

// Connected reports whether id is an online member.
func (r Room) Connected(id MemberID) bool {
	i := r.index(id)
	return i >= 0 && r.Members[i].Online
}

// NewSeed draws the seed for a change, any of which may start a round.
func NewSeed() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // never fails
	return binary.LittleEndian.Uint64(b[:])
}

func (r Room) without(id MemberID) Room {
	i := r.index(id)
	if i < 0 {
		return r
	}
	r.Members = slices.Clone(r.Members)
	if r.Started() && r.Members[i].Role == rendezvous.Player {
		r.Members[i].Online, r.Members[i].AwayUntil = false, time.Time{}
	} else {
		r.Members = slices.Delete(r.Members, i, i+1)
	}
	return r
}

// Rematch notes that a player is done with a round. The next starts, with seed,
// once every player is online and ready, or has gone. An error is a *rendezvous.Refusal.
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

// startIfDue starts the first round, a rematch or a takeover, if nothing more is lacking.
func (r Room) startIfDue(seed uint64) Room {
	r = r.replaceLostRelay()
	r.Members = slices.Clone(r.Members)
	switch {
	case r.taken() == 0:
		return r
	case r.Started():
		if slices.ContainsFunc(r.Members, func(m Member) bool { return m.expected() && (m.away() || !m.Ready) }) {
			return r
		}
		r.Round++
		if i := r.relayIndex(); i >= 0 && !r.Members[i].Online { // it would not hear of this round
			r = r.promote()
		}
	case r.taken() < startWith(r.Terms) || r.Terms.Relayed && r.online(rendezvous.Relay) == 0:
		return r
	default:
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
	}
	r.Seed, r.Seats, r.Roster = seed, nil, nil
	for _, m := range slices.SortedFunc(slices.Values(r.Members), func(a, b Member) int { return cmp.Compare(a.Peer, b.Peer) }) {
		fits := m.Online && len(r.Seats)+m.Seats <= r.Terms.Players
		if fits {
			r.Seats = append(r.Seats, slices.Repeat([]tandem.PeerID{m.Peer}, m.Seats)...)
			r.Roster = append(r.Roster, slices.Repeat([]rendezvous.Profile{m.Profile}, m.Seats)...)
		}
		m.Late, m.Ready = !fits, false
		r.Members[r.index(m.ID)] = m
	}
	r.Roster = append(r.Roster, make([]rendezvous.Profile, r.Terms.Players-len(r.Seats))...)
	r.Seats = append(r.Seats, slices.Repeat([]tandem.PeerID{tandem.NoPeer}, r.Terms.Players-len(r.Seats))...)
	return r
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

func (r Room) index(id MemberID) int {
	return slices.IndexFunc(r.Members, func(m Member) bool { return m.ID == id })
}

func (r Room) peerIndex(peer tandem.PeerID) int {
	return slices.IndexFunc(r.Members, func(m Member) bool { return r.Started() && m.Peer == peer && !m.standby() })
}

// taken counts the seats of the online players.
func (r Room) taken() (seats int) {
	for _, m := range r.Members {
		if m.Online {
			seats += m.Seats
		}
	}
	return seats
}

func (r Room) online(role rendezvous.Role) int {
	r.Members = slices.DeleteFunc(slices.Clone(r.Members), func(m Member) bool { return !m.Online })
	return r.count(role)
}

func (r Room) count(role rendezvous.Role) (members int) {
	for _, m := range r.Members {
		if m.Role == role {
			members++
		}
	}
	return members
}
