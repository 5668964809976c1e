package rendezvous

import (
	"errors"
	"unicode/utf8"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// MaxText is the most characters in a message.
const MaxText = 280

// A client spends [Act.Cost] from a budget. The server allows it twice the rate, and a larger burst.
const (
	ActBurst      = 32
	ActsPerSecond = 8
)

// Act is something that a member does in a started room. Exactly one of its kinds is set.
// A client repeats an act on each new connection until [Start.Acted] shows it.
type Act struct {
	Number int `json:"number"` // rises with each act of one Key

	Stance *Stance        `json:"stance,omitempty"`
	Say    *Say           `json:"say,omitempty"`
	Setup  *Setup         `json:"setup,omitempty"`
	Remove *tandem.PeerID `json:"remove,omitempty"`
}

// Stance is all that a player wishes of the next round. It is whole, so only the latest counts.
type Stance struct {
	Round int  `json:"round,omitempty"` // Idle and Ready hold during this one only
	Idle  bool `json:"idle,omitempty"`  // it has no session that plays the round
	Ready bool `json:"ready,omitempty"`

	// The rest counts only in a lobby.
	Edition     int    `json:"edition,omitempty"` // the setup that it is ready for
	Declined    bool   `json:"declined,omitempty"`
	Payload     []byte `json:"payload,omitempty"`
	RelayMillis uint16 `json:"relayMillis,omitempty"` // its round trip to the relay
}

// Say is a message for the room, or for one member.
type Say struct {
	To   *tandem.PeerID `json:"to,omitempty"`
	Text string         `json:"text"`
}

// Said is a Say as its readers get it.
type Said struct {
	Say
	Number int           `json:"number"` // rises within a room; a new connection gets the latest again
	From   tandem.PeerID `json:"from"`
	Name   string        `json:"name,omitempty"`
}

// Setup is the game's own setup for the next round.
type Setup struct {
	Data []byte `json:"data,omitempty"`
}

// Lobby is the part of a View that a room with a live lobby has, once that is open.
type Lobby struct {
	Owner   tandem.PeerID   `json:"owner"`             // NoPeer among strangers
	Edition int             `json:"edition,omitempty"` // changes of the setup so far
	Editor  tandem.PeerID   `json:"editor"`            // who made the last one
	Setup   *Setup          `json:"setup,omitempty"`   // only when this connection has not had the edition
	Removed []tandem.PeerID `json:"removed,omitempty"` // the latest
	// Decliner is the tag of the first who left a quick match before it began.
	Decliner string `json:"decliner,omitempty"`
}

// Cost is what an act takes from its sender's budget. Each reaches the whole room.
func (a *Act) Cost() int {
	switch {
	case a.Say != nil:
		return 4
	case a.Setup != nil:
		return 1 + len(a.Setup.Data)>>12
	}
	return 1
}

func (a *Act) check() error {
	switch {
	case count(a.Stance != nil, a.Say != nil, a.Setup != nil, a.Remove != nil) > 1:
		return errors.New("an act is of more than one kind")
	case a.Stance != nil:
		return (&Profile{Payload: a.Stance.Payload}).Check()
	case a.Say != nil:
		return a.Say.Check()
	}
	return nil
}

// Check reports what is past a limit or unsafe to show, and puts the text on one line.
func (s *Say) Check() (err error) {
	if s.Text, err = cleanText("message", s.Text); err != nil {
		return err
	}
	if s.Text == "" {
		return errors.New("the message is empty")
	}
	return limit.Within("length of the message", utf8.RuneCountInString(s.Text), 1, MaxText)
}

func (s *Said) check() error {
	sender := Profile{Name: s.Name}
	err := errors.Join(s.Check(), sender.Check())
	s.Name = sender.Name
	return err
}
