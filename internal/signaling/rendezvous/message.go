// Package rendezvous is the protocol between package p2p and the signal server.
// [The signaling guide] describes it.
//
// [The signaling guide]: https://github.com/tandem/tandem/blob/main/docs/signaling.md
package rendezvous

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// Protocol changes only when old and new programs can no longer work together.
// New fields and kinds of message do not change it: readers skip them.
const Protocol = 1

// Revision counts what has been added to the Protocol and cannot just be skipped.
// 1 has acts and lobbies, and a quick match's regions, teams, parties, block lists and relays.
const Revision = 1

// PeerProtocol is the version that sessions speak. It stands here too, so that a client links no engine.
const PeerProtocol = 3

// Limits, in bytes.
const (
	MaxMessage       = 128 << 10 // room for a setup in base64
	MaxServerMessage = 768 << 10 // from the server: a lobby's two setups, and everyone's profile
	MaxToken         = 4 << 10
	MaxDescription   = 16 << 10
	MaxCandidate     = 1 << 10
)

// Message is one websocket message. At most one field is set; none is set in a
// message of a kind that this version does not know.
type Message struct {
	Join    *Join     `json:"join,omitempty"`    // to the server, first and once
	Leave   *struct{} `json:"leave,omitempty"`   // to the server, last
	Rematch *Rematch  `json:"rematch,omitempty"` // to the server, where either is of the first release
	Act     *Act      `json:"act,omitempty"`     // to the server
	Report  *Report   `json:"report,omitempty"`  // to the server
	Signal  *Signal   `json:"signal,omitempty"`  // either way
	Ping    *struct{} `json:"ping,omitempty"`    // to the server, since a browser cannot send the websocket's own
	Pong    *struct{} `json:"pong,omitempty"`    // to the client, for each ping
	Welcome *Welcome  `json:"welcome,omitempty"` // to the client, first and once
	Room    *View     `json:"room,omitempty"`    // to the client, after every change
	Said    *Said     `json:"said,omitempty"`    // to the client
	Refusal *Refusal  `json:"refusal,omitempty"` // to the client, last
}

// Rematch says that a player is done with a round, and ready for the next.
type Rematch struct {
	After int `json:"after"`
}

// Report is a player's word on its link to the relay. It holds until the next, or the connection's end.
type Report struct {
	Visit  int  `json:"visit,omitempty"` // the relay's
	Silent bool `json:"silent,omitempty"`
}

// Welcome says that a Join was accepted.
type Welcome struct {
	ICEServers []ICEServer `json:"iceServers,omitempty"`
	Pongs      bool        `json:"pongs,omitempty"` // this server answers a ping
	Knows      int         `json:"knows,omitempty"` // its Revision
}

// ICEServer is a STUN or TURN server.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}

// View is a room as one member sees it. It is whole, not a change, so the
// latest one is all that a client needs.
type View struct {
	Code    string     `json:"code,omitempty"` // empty in a queue
	Taken   int        `json:"taken"`          // seats
	Members []Presence `json:"members,omitempty"`
	Start   *Start     `json:"start,omitempty"`
	Standby *Standby   `json:"standby,omitempty"`
	Lobby   *Lobby     `json:"lobby,omitempty"`

	// In a queue, the seats of all who wait, and of those in this client's party.
	Waiting int `json:"waiting,omitempty"`
	Party   int `json:"party,omitempty"`
}

// Standby is in the View of a relay that waits behind another. It gets a Start when it takes over.
type Standby struct {
	Started bool `json:"started,omitempty"` // the room's first match has begun
}

// Start is the part of a View that exists once a match has started, or a lobby has opened.
// A lobby opens with a round 0 that nobody plays.
type Start struct {
	You     tandem.PeerID   `json:"you"`
	Terms   *Terms          `json:"terms,omitempty"`   // only when new to this connection, as a setup is large
	Round   int             `json:"round,omitempty"`   // rematches so far
	Seed    uint64          `json:"seed,string"`       // a JavaScript number would round it
	Seats   []tandem.PeerID `json:"seats"`             // at the round's first frame
	Roster  []Profile       `json:"roster,omitempty"`  // by seat
	Resumes int             `json:"resumes,omitempty"` // yours; see Contact
	Relay   *tandem.PeerID  `json:"relay,omitempty"`
	Late    bool            `json:"late,omitempty"` // you came, or came back, after this round's start
	Links   []Contact       `json:"links"`          // the members that you are to have a link to

	Seated bool `json:"seated,omitempty"` // you have had a seat in this round
	Over   bool `json:"over,omitempty"`   // nobody plays it any more
	Alone  bool `json:"alone,omitempty"`  // too few players remain for another round
	Acted  int  `json:"acted,omitempty"`  // the number of your last act
}

// Contact is the far end of a link.
type Contact struct {
	Peer  tandem.PeerID `json:"peer"`
	Role  Role          `json:"role,omitempty"`
	Visit int           `json:"visit,omitempty"` // times it has come back; each needs a new link
	Call  bool          `json:"call,omitempty"`  // you make the offer
	// Resumes counts its reconnections. The link stays, but signals may have been lost.
	Resumes int `json:"resumes,omitempty"`
	// Away says that it has lost its connection, and is waited for.
	Away bool `json:"away,omitempty"`
	// Idle says that it is a player of a lobby who is not in the round, and so can serve nobody.
	Idle bool `json:"idle,omitempty"`
}

// Signal is one step in opening a link between two peers. Exactly one of Offer,
// Answer and Candidate is set.
type Signal struct {
	// Peer is the addressee on the way to the server, and the sender on the way from it.
	Peer      tandem.PeerID `json:"peer"`
	Visit     int           `json:"visit,omitempty"` // that peer's, so that an old link's signal cannot reach a new one
	Offer     string        `json:"offer,omitempty"`
	Answer    string        `json:"answer,omitempty"`
	Candidate string        `json:"candidate,omitempty"`
}

// Decode parses a message and checks its shape and size. The values in a Join
// are left to [Join.Check], and those in a Start to [Start.Check].
func Decode(data []byte) (Message, error) {
	if err := limit.Within("size of a message", len(data), 1, MaxServerMessage); err != nil {
		return Message{}, err
	}
	var m Message
	if err := json.Unmarshal(data, &m); err != nil {
		return Message{}, fmt.Errorf("malformed message: %w", err)
	}
	fromClient := count(m.Join != nil, m.Leave != nil, m.Rematch != nil, m.Act != nil, m.Report != nil, m.Ping != nil)
	fromServer := count(m.Welcome != nil, m.Room != nil, m.Said != nil, m.Refusal != nil, m.Pong != nil)
	if fromClient+fromServer+count(m.Signal != nil) > 1 {
		return Message{}, errors.New("a message is of more than one kind")
	}
	if err := m.check(); err != nil {
		return Message{}, err
	}
	return m, nil
}

func (m *Message) check() error {
	switch {
	case m.Signal != nil:
		return m.Signal.check()
	case m.Room != nil:
		return m.Room.check()
	case m.Act != nil:
		return m.Act.check()
	case m.Said != nil:
		return m.Said.check()
	}
	return nil
}

// Parse is [Decode] for a socket, to which a message that does not decode is an [Invalid] *Refusal.
func Parse(data []byte) (Message, error) {
	m, err := Decode(data)
	if err != nil {
		return Message{}, Refuse(Invalid, "%v", err)
	}
	return m, nil
}

func (s *Signal) check() error {
	if count(s.Offer != "", s.Answer != "", s.Candidate != "") != 1 {
		return errors.New("a signal must hold one offer, answer or candidate")
	}
	return errors.Join(
		limit.Within("size of a description", len(s.Offer)+len(s.Answer), 0, MaxDescription),
		limit.Within("size of a candidate", len(s.Candidate), 0, MaxCandidate),
	)
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
