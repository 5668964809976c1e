// Package poolwire is what a ladder and its pool's servers and relays say to each other.
package poolwire

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
)

const (
	// BeatEvery is the longest that a ladder holds a heartbeat's answer back, and Silence what it takes for death.
	BeatEvery, Silence = 3 * time.Second, 15 * time.Second
	// PlacingTime is how long a match waits for a free server.
	PlacingTime = 2 * time.Minute
	// Arrival is how long a match waits for its players.
	Arrival = 30 * time.Second
	// OutageMillis is how far apart players may time out when it is the server's link that has failed.
	OutageMillis = 2000
	// TapeFull is the fault of a relay whose recording has no more room, for which a player may be to blame.
	TapeFull = "the recording became too large"
	// MatchAnnotation tells a server that Agones has allocated which match it is for.
	MatchAnnotation = "tandem/match"

	rosterAudience = "tandem-roster"
)

// Registration is a server or a relay that offers itself.
type Registration struct {
	Kind       ladder.Host `json:"kind" enum:"server,relay"`
	Game       string      `json:"game,omitempty" maxLength:"256" doc:"A server's is required. A relay without one serves any."`
	Version    string      `json:"version,omitempty" maxLength:"256"`
	Region     string      `json:"region,omitempty" maxLength:"64" doc:"Without one it serves any."`
	Address    string      `json:"address" maxLength:"512" doc:"For players: a server's HOST:PORT, or the URL of a relay's signal server."`
	WebAddress string      `json:"web_address,omitempty" maxLength:"512" doc:"A server's URL for WebRTC offers."`
	Key        string      `json:"key,omitempty" maxLength:"256" doc:"A server's transport key, in its form for clients."`
	Capacity   int         `json:"capacity,omitempty" minimum:"0" maximum:"1000" doc:"Matches at once. 0 means 1."`
	Match      string      `json:"match,omitempty" maxLength:"64" doc:"The one match for which Agones has allocated it."`
}

// Membership answers a Registration.
type Membership struct {
	ID    string `json:"id"`
	Token string `json:"token" doc:"For this server's other calls. It is given matches from its first heartbeat on."`
}

// Heartbeat says all that a server is doing, and so none needs to arrive.
type Heartbeat struct {
	Draining bool      `json:"draining,omitempty" doc:"It wants no further match, for good."`
	Matches  []Running `json:"matches,omitempty" maxItems:"2000" doc:"All that it has been given, until their results have been taken."`
	Wait     bool      `json:"wait,omitempty" doc:"Hold the answer back for up to 3 s, until there is news."`
}

// Running is a match as its server sees it.
type Running struct {
	ID      string   `json:"id" maxLength:"64"`
	Ready   bool     `json:"ready,omitempty" doc:"Its players may come."`
	Present []string `json:"present,omitempty" maxItems:"64" doc:"The account ids of those who are connected."`
}

// Orders answer a Heartbeat.
type Orders struct {
	Draining bool    `json:"draining" doc:"It will get no further match, and may stop when it has none."`
	Matches  []Order `json:"matches" doc:"All that it is to run. It ends any other."`
}

// Order is one match.
type Order struct {
	ID     string `json:"id"`
	Roster string `json:"roster,omitempty" doc:"A JWT that /keys.pem verifies, for a new match that the heartbeat did not list."`
}

// Roster is who plays what.
type Roster struct {
	Match   string           `json:"match"`
	Mode    string           `json:"mode"`
	Ranked  bool             `json:"ranked"`
	Seats   int              `json:"seats"`
	Teams   int              `json:"teams"`
	Bots    bool             `json:"bots"` // empty seats are theirs, and latecomers'
	Players []ladder.Entrant `json:"players"`
	Seed    uint64           `json:"seed,string"`
	Rate    int              `json:"rate,omitempty"`
	Setup   []byte           `json:"setup,omitempty"`

	RejoinMillis    int64 `json:"rejoin_ms"`
	MaxLengthMillis int64 `json:"max_length_ms"`

	// For a relay.
	Room           string `json:"room,omitempty"`
	Token          string `json:"token,omitempty"`
	DeadlineMillis int64  `json:"deadline_ms,omitempty"`
}

// Team returns a seat's, which without teams is the seat's own.
func Team(seat tandem.Player, seats, teams int) int {
	if teams == 0 {
		return int(seat)
	}
	return int(seat) / (seats / teams)
}

// Report is how a match ended.
type Report struct {
	Failure   string          `json:"failure,omitempty" maxLength:"500" doc:"Why it could not be played. Nothing is rated, and the players queue again."`
	Absent    []tandem.Player `json:"absent,omitempty" maxItems:"64" doc:"With a failure: the seats whose players never came."`
	Blameless bool            `json:"blameless,omitempty" doc:"With a failure: it was the players' doing, and says nothing of the server."`

	Millis int64       `json:"ms,omitempty" minimum:"0" maximum:"1000000000" doc:"How long it was played."`
	Ranks  []int       `json:"ranks,omitempty" maxItems:"64" doc:"Each seat's place, 0 being first, if it was played to its end."`
	Left   []Departure `json:"left,omitempty" maxItems:"64" doc:"Those who were gone at its end."`
}

// Departure is a player's last.
type Departure struct {
	Seat     tandem.Player `json:"seat"`
	Millis   int64         `json:"ms" minimum:"0" maximum:"1000000000" doc:"Since the start of play. After a silence, it is when that began."`
	TimedOut bool          `json:"timed_out,omitempty" doc:"It went silent, and did not say goodbye."`
}

type rosterClaims struct {
	jwt.RegisteredClaims
	Roster
}

// Sign gives the roster to one server.
func (r Roster) Sign(key ed25519.PrivateKey, server string) (string, error) {
	claims := rosterClaims{jwt.RegisteredClaims{Subject: server, Audience: jwt.ClaimStrings{rosterAudience}}, r}
	return jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(key)
}

// Open checks that an order's roster is signed, and is for this server and this match.
func (o Order) Open(keys []ed25519.PublicKey, server string) (Roster, error) {
	var set jwt.VerificationKeySet
	for _, key := range keys {
		set.Keys = append(set.Keys, key)
	}
	var claims rosterClaims
	_, err := jwt.ParseWithClaims(o.Roster, &claims, func(*jwt.Token) (any, error) { return set, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithAudience(rosterAudience), jwt.WithSubject(server))
	r := claims.Roster
	switch {
	case err != nil:
		return Roster{}, fmt.Errorf("the roster is not signed by the ladder's key: %w", err)
	case r.Match != o.ID:
		return Roster{}, errors.New("the roster is another match's")
	case r.Seats < 1 || r.Seats > tandem.MaxPlayers || r.Teams < 0 || r.Teams > r.Seats:
		return Roster{}, fmt.Errorf("the roster has %d seats in %d teams", r.Seats, r.Teams)
	}
	for _, p := range r.Players {
		if p.Seat < 0 || int(p.Seat) >= r.Seats {
			return Roster{}, fmt.Errorf("the roster has no seat %d", p.Seat)
		}
	}
	return r, nil
}
