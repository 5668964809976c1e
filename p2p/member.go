package p2p

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Profile is what a member has told the room of itself.
type Profile struct {
	Name    string // safe to print
	Payload []byte
	ID      string // the subject of its join token, which the server has checked
}

// Member is a machine in a room.
type Member struct {
	Profile
	Role  Role
	Seats int
	Local bool // it is this one

	// Peer is its id, as events name it. It is NoPeer for a standby, and before the first match in a room without a lobby.
	Peer tandem.PeerID
	// Tag names a player for [Config].Block. It is its ID or, without one, lasts as long as it
	// keeps its Secret for quick matches.
	Tag string

	// Seat is its first at the start of the match or, between a lobby's matches, the one that it
	// would get in the next. It is -1 if there is none.
	Seat tandem.Player

	Away     bool // it is a lobby's player that has lost the server, and whose seats are kept
	InMatch  bool // it is playing a match
	Owner    bool // it may change a lobby's setup, and remove members
	Ready    bool // it wants the next match
	Declined bool // it has said no to that

	// RoundTrip is measured in a [Lobby], while this member is not playing, and is 0 until it is known.
	RoundTrip time.Duration
	// Relayed says that packets to it go through a TURN server or the room's relay.
	Relayed bool
}

// ParseSetup splits the Setup of a Match made with [Config].Roster into the game's
// own setup and each seat's profile. A game that must not import this package can
// read the JSON itself: {"setup": base64, "players": [{"name", "payload": base64, "id"}]}.
func ParseSetup(setup []byte) (own []byte, players []Profile, err error) {
	var parsed rendezvous.RosterSetup
	err = json.Unmarshal(setup, &parsed)
	for i := 0; err == nil && i < len(parsed.Players); i++ {
		err = parsed.Players[i].Check()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("p2p: the setup holds no valid roster: %w", err)
	}
	return parsed.Setup, profiles(parsed.Players), nil
}

// NewCode returns a random room code that is easy to read out, such as "K7QF-2MXD".
func NewCode() string {
	text := rand.Text() // base 32, so without the digits that look like O, I and B
	return text[:4] + "-" + text[4:8]
}

func profile(p rendezvous.Profile) Profile {
	p.Payload = bytes.Clone(p.Payload)
	return Profile(p)
}

func profiles(roster []rendezvous.Profile) (all []Profile) {
	for _, p := range roster {
		all = append(all, profile(p))
	}
	return all
}
