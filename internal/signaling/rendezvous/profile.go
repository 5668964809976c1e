package rendezvous

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// Limits of a Profile.
const (
	MaxName    = 32  // characters
	MaxPayload = 256 // bytes
	MaxID      = 64  // bytes

	// maxProfileJSON allows for six bytes a character, which is what an escape takes.
	maxProfileJSON = 6*MaxName + 6*MaxID + (MaxPayload+2)/3*4 + len(`{"name":"","payload":"","id":""},`)
)

// Profile is what a room shows of a member.
type Profile struct {
	Name    string `json:"name,omitempty"`
	Payload []byte `json:"payload,omitempty"`
	ID      string `json:"id,omitempty"` // a token's subject; the server discards a client's own claim
}

// Check reports what is past a limit or unsafe to show, and trims the name.
func (p *Profile) Check() (err error) {
	if p.Name, err = cleanText("name or id", p.Name); err != nil {
		return err
	}
	if err := checkText("name or id", p.ID); err != nil {
		return err
	}
	return errors.Join(
		limit.Within("length of the name", utf8.RuneCountInString(p.Name), 0, MaxName),
		limit.Within("size of the payload", len(p.Payload), 0, MaxPayload),
		limit.Within("length of the id", len(p.ID), 0, MaxID),
	)
}

// cleanText makes each run of white space one space, and trims it.
func cleanText(what, text string) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	return text, checkText(what, text)
}

func checkText(what, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("the %s is not UTF-8", what)
	}
	for _, r := range text {
		// Emoji and Persian need the joiners.
		if !unicode.In(r, unicode.Join_Control) && !unicode.IsPrint(r) {
			return fmt.Errorf("the %s holds the unprintable character %U", what, r)
		}
	}
	return nil
}

// Presence is a member that is connected, or a lobby's player that is away.
type Presence struct {
	Profile
	Role  Role `json:"role,omitempty"`
	Seats int  `json:"seats,omitempty"`
	You   bool `json:"you,omitempty"`

	Peer *tandem.PeerID `json:"peer,omitempty"` // once it has one
	// Tag names a player for block lists: its ID or, without one, what its ticket hashes to.
	Tag         string `json:"tag,omitempty"`
	Seat        *int   `json:"seat,omitempty"` // its first in the round or, between a lobby's rounds, in the next
	Away        bool   `json:"away,omitempty"`
	InMatch     bool   `json:"inMatch,omitempty"`
	Ready       bool   `json:"ready,omitempty"`
	Declined    bool   `json:"declined,omitempty"`
	RelayMillis uint16 `json:"relayMillis,omitempty"`
}

// RosterSetup is a match's setup in a room whose terms ask for a roster.
type RosterSetup struct {
	Setup   []byte    `json:"setup"`
	Players []Profile `json:"players"` // by seat
}

func (s RosterSetup) encode() []byte {
	data, _ := json.Marshal(s) // strings and bytes always encode
	return data
}

// maxSetupWithRoster is the largest setup of a game's own that fits beside any roster.
func maxSetupWithRoster(players int) int {
	return (tandem.MaxSetup - len(`{"setup":null,"players":[]}`) - players*maxProfileJSON) / 4 * 3
}

func (v *View) check() error {
	for i := range v.Members {
		if err := errors.Join(v.Members[i].Check(), (&Profile{ID: v.Members[i].Tag}).Check()); err != nil {
			return err
		}
	}
	if v.Start == nil {
		return nil
	}
	for i := range v.Start.Roster {
		if err := v.Start.Roster[i].Check(); err != nil {
			return err
		}
	}
	return nil
}
