package p2p

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Profile is what a member has told the room of itself.
type Profile struct {
	Name    string // safe to print
	Payload []byte
	ID      string // the subject of its join token, which the server has checked
}

// Member is a machine that is connected to a room.
type Member struct {
	Profile
	Role  Role
	Seats int
	Local bool // it is this one
}

// Room returns the room's clean code, which after a quick match the server chose.
// Spectators and a restarted player join by it.
func (c *Conn) Room() string { return c.server.latest().Code }

// Members returns who was in the room in the server's latest view, in order of arrival.
func (c *Conn) Members() []Member { return members(c.server.latest().Members) }

// Profiles returns the profile of each seat at the Match's first frame. It is the
// same on every peer, and zero for an empty seat.
func (c *Conn) Profiles() []Profile {
	c.mu.Lock()
	defer c.mu.Unlock()
	return profiles(c.round.Roster)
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

func members(present []rendezvous.Presence) (all []Member) {
	for _, p := range present {
		if role := slices.Index(roles[:], p.Role); role >= 0 {
			all = append(all, Member{Profile: profile(p.Profile), Role: Role(role), Seats: p.Seats, Local: p.You})
		}
	}
	return all
}
