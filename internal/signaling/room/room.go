// Package room holds the signal server's state: rooms as plain data, the pure
// functions that change them, and the store that keeps them.
package room

import (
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

	Lobby *Lobby `json:",omitempty"`
	Quick *Quick `json:",omitempty"`

	// The rest is zero until the first match starts, or the lobby opens.
	Round    int
	Seed     uint64
	Seats    []tandem.PeerID      // at the round's first frame
	Roster   []rendezvous.Profile // by seat
	Relay    *tandem.PeerID
	NextPeer tandem.PeerID

	Takeovers   int      `json:",omitempty"` // by standbys, and so the relay's Visit
	DeposedKeys [][]byte `json:",omitempty"` // the KeyHash of the relays that they last replaced

	// Missed is all that is left of a room which has closed; see [Room.Remains].
	Missed      []Member  `json:",omitempty"`
	MissedUntil time.Time `json:",omitzero"`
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

	Knows     int `json:",omitempty"` // its revision of the protocol
	Acted     int `json:",omitempty"` // the number of its last act
	CameAfter int `json:",omitempty"` // the number of the last message before it came

	Queued  bool   `json:",omitempty"` // a queue sent it
	Seat    *int   `json:",omitempty"` // its first, if the queue or its token has said
	Blocked []byte `json:",omitempty"` // packed Marks

	RelayMillis uint16 `json:",omitempty"`
	Replaceable bool   `json:",omitempty"` // a relay that can be, and have, a standby
	MissesRelay bool   `json:",omitempty"` // a player's last report on this connection

	Peer     tandem.PeerID // set from the start on; NoPeer for a standby
	Visit    int
	Late     bool // it came after this round's start
	Ready    bool // for the next
	Seated   bool `json:",omitempty"` // it has had a seat in this one
	Idle     bool `json:",omitempty"` // it does not play this one, or no longer
	Vanished bool `json:",omitempty"` // it was lost while it played, and has not been back
	Declined bool `json:",omitempty"` // it sits out
}

func (m Member) playing() bool { return m.Online && m.Role == rendezvous.Player }

func (m Member) hostedBy(host Member) bool { return m.Host != nil && *m.Host == host.Peer }

// Exists reports whether the room is open.
func (r Room) Exists() bool {
	return slices.ContainsFunc(r.Members, func(m Member) bool { return m.expected() || m.present() && !r.Started() })
}

// Leave takes a member out, or marks a player of a started room offline. The seed
// is used if a rematch was waiting only for this member.
func (r Room) Leave(id MemberID, seed uint64) Room { return r.without(id).startIfDue(seed) }

// Started reports whether the first match has begun, or the lobby has opened.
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
