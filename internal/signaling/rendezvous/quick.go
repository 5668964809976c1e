package rendezvous

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// QuickPrefix begins the code of a room that a queue has made.
const QuickPrefix = "quick:"

// Limits of a Quick.
const (
	MaxRegions  = 8
	MaxRegion   = 32 // bytes
	MaxBlocked  = 200
	MaxDeclined = tandem.MaxPlayers
)

// DeclinedFor is how long those who have declined each other are kept apart.
const DeclinedFor = 30 * time.Second

// Quick names a queue, together with the terms. A relay gives one to offer itself.
type Quick struct {
	Mode   string `json:"mode,omitempty"`
	Rating int32  `json:"rating,omitempty"`
	// Waited is the seconds for which this search has gone on before this connection.
	Waited int32 `json:"waited,omitempty"`
	// Plays is the version of the protocol between peers. Those who would refuse each other share no queue.
	Plays int `json:"plays,omitempty"`

	Regions []string `json:"regions,omitempty"` // none means any
	Teams   int      `json:"teams,omitempty"`
	// Party is a code that friends share, who take PartySeats seats between them.
	Party      string `json:"party,omitempty"`
	PartySeats int    `json:"partySeats,omitempty"`
	// Blocked and Declined are the tags of those not to meet: ever, and for DeclinedFor.
	Blocked  []string `json:"blocked,omitempty"`
	Declined []string `json:"declined,omitempty"`
}

// Place is where a queue sends a client.
type Place struct {
	Room string `json:",omitempty"`
	// Gather is the seats that the new room waits for. It is 0 for a room that is running.
	Gather int  `json:",omitempty"`
	Seat   *int `json:",omitempty"` // the client's first, if the queue has teams
}

func (j *Join) checkQuick() error {
	q := j.Quick
	switch {
	case q == nil:
		return nil
	case j.Role != Player && j.Role != Relay:
		return errors.New("a quick match is for players, and for relays that offer themselves")
	}
	q.Mode = strings.ToLower(strings.TrimSpace(q.Mode))
	err := errors.Join(
		limit.Within("length of the mode", len(q.Mode), 0, tandem.MaxName),
		limit.Within("number of regions", len(q.Regions), 0, MaxRegions),
		limit.Within("length of the block list", len(q.Blocked), 0, MaxBlocked),
		limit.Within("number of declined players", len(q.Declined), 0, MaxDeclined),
	)
	if err != nil {
		return err
	}
	q.Regions = slices.Clone(q.Regions)
	for i := range q.Regions {
		if q.Regions[i], err = cleanCode("region", q.Regions[i]); err != nil {
			return err
		}
		if strings.Contains(q.Regions[i], ",") {
			return fmt.Errorf("the region %q holds a comma; name each region by itself", q.Regions[i])
		}
		if err := limit.Within("length of a region", len(q.Regions[i]), 1, MaxRegion); err != nil {
			return err
		}
	}
	if j.Role == Relay {
		return nil
	}
	return j.checkTeams()
}

func (j *Join) checkTeams() (err error) {
	q, seats := j.Quick, j.Terms.Players
	if err := limit.Within("number of teams", q.Teams, 0, tandem.MaxPlayers); err != nil {
		return err
	}
	if q.Teams == 1 {
		q.Teams = 0
	}
	if q.Teams > 0 {
		if seats%q.Teams != 0 {
			return fmt.Errorf("%d seats do not make %d equal teams", seats, q.Teams)
		}
		seats /= q.Teams
		if err := limit.Within("number of local players, who share a team", j.Seats, 1, seats); err != nil {
			return err
		}
	}
	if q.Party == "" && q.PartySeats == 0 {
		return nil
	}
	if q.Party, err = cleanCode("party's code", q.Party); err != nil {
		return err
	}
	return limit.Within("number of seats in the party", q.PartySeats, j.Seats, seats)
}
