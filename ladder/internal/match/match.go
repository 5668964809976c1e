// Package match is a ladder's match as plain data, and the functions that take it from a proposal
// to a result. It is pure: the store loads a match under a lock, calls one of them, and writes
// back the match and all that follows from it in one transaction.
package match

import (
	"maps"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// State only moves forward.
type State string

const (
	Proposed State = "proposed"
	Placing  State = "placing"  // it needs a server
	Starting State = "starting" // it has one, which is not yet ready
	Playing  State = "playing"
	Judging  State = "judging"
	Finished State = "finished"
	Void     State = "void"    // it began, and has no result
	Dropped  State = "dropped" // it never began, and is forgotten
)

// Match is stored as JSON, so its keys are part of the database's schema.
type Match struct {
	ID       string      `json:"id"`
	Mode     string      `json:"mode"`
	Rules    modes.Rules `json:"rules"`
	Seed     uint64      `json:"seed,string"`
	Players  []Player    `json:"players"`
	Declined []string    `json:"declined,omitempty"` // accounts that would not come late

	State   State     `json:"state"`
	Since   time.Time `json:"since"` // in this state
	Started time.Time `json:"started,omitzero"`
	Awake   time.Time `json:"awake,omitzero"` // when an outage of the ladder ended, from which its timeouts count anew
	// Attempts counts the allocations or the judges that it has had. None may follow before NextAttempt.
	Attempts    int       `json:"attempts,omitempty"`
	NextAttempt time.Time `json:"next_attempt,omitzero"`
	FailedRuns  int       `json:"failed_runs,omitempty"` // times that its game could not be run

	Delayed bool   `json:"delayed,omitempty"` // it waited long for its server
	Region  string `json:"region,omitempty"`
	Server  string `json:"server,omitempty"`
	Venue   Venue  `json:"venue,omitzero"`

	Fault    Fault  `json:"fault,omitzero"`
	Verdict  string `json:"verdict,omitempty"`
	Rated    bool   `json:"rated,omitempty"`
	Recorded bool   `json:"recorded,omitempty"`

	Effects `json:"-"`
}

// Effects are what a change asks of the store.
type Effects struct {
	News         bool // its players should hear of it
	ServerFailed bool // as far as anyone can tell
	Releases     []Release
	Recording    []byte
}

// Release takes a ticket out of the match.
type Release struct {
	Ticket, Account string
	Requeue         bool // or else it ends
	Strikes         int  // for letting others down
	Reason          string
}

// Fault is a relay's own: from a frame on, what became of the players may not have been their doing.
type Fault struct {
	Cause string       `json:"cause"` // empty if there was none
	Frame tandem.Frame `json:"frame"`
}

// Venue is how players reach the match.
type Venue struct {
	Address    string `json:"address"`
	WebAddress string `json:"web_address,omitempty"`
	Key        string `json:"key,omitempty"`
	Game       string `json:"game"`
	Version    string `json:"version"`
	StartWith  int    `json:"start_with,omitempty"`
}

// Player is one ticket's part in a match.
type Player struct {
	Account string         `json:"account"`
	Name    string         `json:"name,omitempty"`
	Ticket  string         `json:"ticket,omitempty"` // empty once that is released
	Seat    tandem.Player  `json:"seat"`
	Pings   map[string]int `json:"pings,omitempty"`

	Asked    time.Time `json:"asked,omitzero"` // until it accepts
	Present  bool      `json:"present,omitempty"`
	Late     bool      `json:"late,omitempty"`
	Came     bool      `json:"came,omitempty"`
	Replaced bool      `json:"replaced,omitempty"` // a latecomer has its seat

	Rating   int            `json:"rating,omitempty"`
	Change   int            `json:"change,omitempty"`
	Outcome  ladder.Outcome `json:"outcome,omitempty"`
	Place    int            `json:"place,omitempty"`
	Left     bool           `json:"left,omitempty"`
	Desynced bool           `json:"desynced,omitempty"`
}

func (p Player) accepted() bool { return p.Asked.IsZero() }

// Clone shares no memory with m.
func (m *Match) Clone() *Match {
	clone := *m
	clone.Players, clone.Declined = slices.Clone(m.Players), slices.Clone(m.Declined)
	for i, p := range m.Players {
		clone.Players[i].Pings = maps.Clone(p.Pings)
	}
	return &clone
}

// Over reports whether nothing is left of the match but its record.
func (m *Match) Over() bool { return m.State == Finished || m.State == Void || m.State == Dropped }

// Hosted reports whether it takes up a place on its server.
func (m *Match) Hosted() bool { return m.Server != "" && (m.State == Starting || m.State == Playing) }

func (m *Match) team(seat tandem.Player) int {
	return poolwire.Team(seat, m.Rules.Seats, m.Rules.Teams)
}

// Holder returns the player with a ticket, or nil.
func (m *Match) Holder(ticket string) *Player {
	if i := slices.IndexFunc(m.Players, func(p Player) bool { return p.Ticket == ticket }); i >= 0 {
		return &m.Players[i]
	}
	return nil
}

// Entrants are those who have accepted.
func (m *Match) Entrants() []ladder.Entrant {
	all := []ladder.Entrant{}
	for _, p := range m.Players {
		if p.accepted() {
			all = append(all, ladder.Entrant{
				Player: ladder.Player{ID: p.Account, Name: p.Name}, Seat: p.Seat, Team: m.team(p.Seat), Rating: p.Rating, Change: p.Change,
				Outcome: p.Outcome, Place: p.Place, Left: p.Left, Desynced: p.Desynced,
			})
		}
	}
	slices.SortStableFunc(all, func(a, b ladder.Entrant) int { return int(a.Seat - b.Seat) })
	return all
}

// Public is what all may see of a match that has begun.
func (m *Match) Public() ladder.Match {
	public := ladder.Match{
		ID: m.ID, Mode: m.Mode, Host: m.Rules.Host, Region: m.Region, Started: m.Started.UTC(),
		Rated: m.Rated, Verdict: m.Verdict, Replay: m.Recorded, Players: m.Entrants(),
	}
	if m.Over() {
		public.Ended = m.Since.UTC()
	}
	return public
}

// Progress is how far the match has come for one of its players.
func (m *Match) Progress(p *Player, now time.Time) (ladder.State, *ladder.Proposal) {
	switch {
	case m.State == Proposed || !p.accepted():
		return ladder.Proposed, m.proposal(p, now)
	case m.State == Playing:
		return ladder.Playing, nil
	case m.State == Judging:
		return ladder.Judging, nil
	}
	return ladder.Placing, nil
}

func (m *Match) proposal(to *Player, now time.Time) *ladder.Proposal {
	ends := m.stateEnds()
	if to.Late {
		ends = m.answerBy(*to)
	}
	proposal := &ladder.Proposal{Match: m.ID, YouAccepted: to.accepted(), MillisLeft: max(ends.Sub(now).Milliseconds(), 0)}
	for _, p := range m.Players {
		if p.Ticket != "" {
			if proposal.Players++; p.accepted() {
				proposal.Accepted++
			}
		}
	}
	return proposal
}
