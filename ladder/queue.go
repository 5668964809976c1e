package ladder

import (
	"time"

	"github.com/tandem/tandem"
)

// Host is where a mode's matches run.
type Host string

const (
	OnServer Host = "server" // an authority server of the pool
	OnRelay  Host = "relay"  // a relay of the pool
	InMesh   Host = "mesh"   // the players' own machines, and so never ranked
)

// Mode is a kind of match, with a queue and a leaderboard of its own.
type Mode struct {
	Name   string `json:"name"`
	Seats  int    `json:"seats"`
	Teams  int    `json:"teams" doc:"Of equal size, each on seats that follow each other. 0 means none."`
	Ranked bool   `json:"ranked"`
	Host   Host   `json:"host" enum:"server,relay,mesh"`
}

// Region is a place that has servers.
type Region struct {
	Name  string `json:"name"`
	Probe string `json:"probe,omitempty" doc:"A URL there, whose answer a client can time."`
}

// Offer is what a ladder has.
type Offer struct {
	Modes   []Mode   `json:"modes"`
	Regions []Region `json:"regions"`
}

// Request asks for a match.
type Request struct {
	Mode string `json:"mode" maxLength:"64"`
	// Version, if set, is the game's. A mode that names its game, and another version, refuses the request.
	Version string `json:"version,omitempty" maxLength:"256"`
	// Pings are round trips in milliseconds, by region; see [Client.Pings]. Without any, a player goes anywhere.
	Pings map[string]int `json:"pings,omitempty" maxProperties:"32" doc:"Round trips in milliseconds, by region."`
	// Party is a code that PartySize friends share. They are matched once all have come, onto one team.
	Party     string `json:"party,omitempty" maxLength:"256" doc:"A code that friends share."`
	PartySize int    `json:"party_size,omitempty"`
}

// State is how far a ticket has come. Later versions may add some.
type State string

// From each state but the last, a ticket can go back to Waiting, with the wait that it had.
const (
	Waiting  State = "waiting"  // in the queue
	Proposed State = "proposed" // there is a match, which all must accept
	Placing  State = "placing"  // all have, and it is being given a server
	Playing  State = "playing"  // the ticket has a Seat
	Judging  State = "judging"  // the match's recording is being re-simulated
	Ended    State = "ended"
)

// Ticket is one player's way from the queue to a result. An account has one at a time.
type Ticket struct {
	ID       string    `json:"id"`
	Mode     string    `json:"mode"`
	State    State     `json:"state" doc:"waiting, proposed, placing, playing, judging or ended."`
	Revision int64     `json:"revision" doc:"It rises with each change."`
	Since    time.Time `json:"since" doc:"When the search began."`
	// Reason says why the ticket has ended, or last went back to the queue.
	Reason string `json:"reason,omitempty"`

	Proposal *Proposal `json:"proposal,omitempty"` // while Proposed
	Seat     *Seat     `json:"seat,omitempty"`     // while Playing
	Result   *Match    `json:"result,omitempty"`   // once Ended, if its match has ended too
}

// Proposal is a match that waits for its players' word. It does not say who they are.
type Proposal struct {
	Match       string `json:"match"`
	Players     int    `json:"players"`
	Accepted    int    `json:"accepted"`
	YouAccepted bool   `json:"you_accepted"`
	MillisLeft  int64  `json:"ms_left" doc:"When this was sent."`
}

// Seat is all that it takes to enter a match.
type Seat struct {
	Match  string        `json:"match"`
	Player tandem.Player `json:"player" doc:"The seat's number. A latecomer to a relay or a mesh may get another."`
	Host   Host          `json:"host" enum:"server,relay,mesh"`
	Region string        `json:"region,omitempty"`
	// Address is a server's HOST:PORT, and otherwise the URL of a signal server.
	Address string `json:"address"`
	// Ticket is an authority client's Ticket, and otherwise the Token of a p2p.Config. Keep it secret.
	Ticket string `json:"ticket"`

	// On a server: the transport's key, and the URL for rtc.Dial if it takes browsers.
	Key        string `json:"key,omitempty"`
	WebAddress string `json:"web_address,omitempty"`

	// For a p2p.Config, whose Players are the Seats. On a server only those and the game's names are set.
	Room      string `json:"room,omitempty"`
	Game      string `json:"game"`
	Version   string `json:"version"`
	Rate      int    `json:"rate,omitempty"`
	Setup     []byte `json:"setup,omitempty"`
	Seats     int    `json:"seats"`
	StartWith int    `json:"start_with,omitempty"`

	Players []Entrant `json:"players"`
}

// Conduct is what a session must have in a match through a ladder's relay, which refuses any
// other. It lets nobody win by a kick, by finishing while ahead, or by pausing for ever.
// So a match ends by the game's Over, or when its players leave.
func Conduct() tandem.Conduct {
	return tandem.Conduct{Kick: tandem.Nobody, Finish: tandem.Nobody, MaxPauses: 2, MaxPause: 30 * time.Second}
}
