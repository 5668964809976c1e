package ladder

import (
	"context"
	"net/url"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder/internal/call"
)

// Player is an account, as all may see it.
type Player struct {
	ID   string `json:"id"`
	Name string `json:"name" doc:"Printable text. It is empty until the account has one."`
}

// Outcome is what a match was to one player. It is empty if the match had no result.
type Outcome string

const (
	Win  Outcome = "win"  // first, alone or with its team
	Draw Outcome = "draw" // first, beside an opponent
	Loss Outcome = "loss"
)

// Entrant is a player in a match.
type Entrant struct {
	Player
	Seat tandem.Player `json:"seat"`
	Team int           `json:"team" doc:"Without teams it is the seat."`
	// Rating is from before the match, and Change is what that added. Both are 0 in a casual mode.
	Rating int `json:"rating"`
	Change int `json:"change"`

	Outcome  Outcome `json:"outcome,omitempty" enum:"win,draw,loss"`
	Place    int     `json:"place" doc:"With an outcome: how many teams did better."`
	Left     bool    `json:"left,omitempty" doc:"It left before the end, which is a loss."`
	Desynced bool    `json:"desynced,omitempty" doc:"Its hashes differ from the re-simulation's."`
}

// Match is one that has begun.
type Match struct {
	ID      string    `json:"id"`
	Mode    string    `json:"mode"`
	Host    Host      `json:"host" enum:"server,relay,mesh"`
	Region  string    `json:"region,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"` // zero while it runs
	Rated   bool      `json:"rated"`
	// Verdict says in a sentence how the result is known, or why there is none.
	Verdict string    `json:"verdict,omitempty"`
	Replay  bool      `json:"replay" doc:"Its recording can be had. A server's comes just after its result."`
	Players []Entrant `json:"players"`
}

// Standing is a player's record in one mode.
type Standing struct {
	Mode string `json:"mode"`
	// Rank is 1 for the best, and equal ratings share one. It is 0 for one who is not on the leaderboard.
	Rank int64 `json:"rank"`
	// The Glicko-2 figures, as of now. They are 0 in a casual mode.
	Rating     int     `json:"rating"`
	Deviation  float64 `json:"deviation"`
	Volatility float64 `json:"volatility"`

	Matches    int       `json:"matches"`
	Wins       int       `json:"wins"`
	Draws      int       `json:"draws"`
	Losses     int       `json:"losses"`
	Left       int       `json:"left" doc:"Matches that it left, which are among the losses."`
	LastPlayed time.Time `json:"last_played"`
}

// Profile is a player with its standing in each mode that it has played.
type Profile struct {
	Player
	Created   time.Time  `json:"created"`
	Banned    bool       `json:"banned,omitempty"`
	Standings []Standing `json:"standings"`
}

// Entry is a line of a leaderboard.
type Entry struct {
	Player
	Standing
}

// Leaderboard is a page of one.
type Leaderboard struct {
	Mode    string  `json:"mode"`
	Players int64   `json:"players" doc:"On all pages."`
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
}

// History is a page of a player's matches, the latest first.
type History struct {
	Matches []Match `json:"matches"`
	Next    string  `json:"next,omitempty" doc:"The cursor of the next page, if there is one."`
}

// Leaderboard returns 50 lines: the first, or those after a page's Next.
func (c *Client) Leaderboard(ctx context.Context, mode, after string) (Leaderboard, error) {
	return get[Leaderboard](ctx, c, "/leaderboards/"+url.PathEscape(mode)+"?after="+url.QueryEscape(after))
}

// Profile returns the player with an id.
func (c *Client) Profile(ctx context.Context, player string) (Profile, error) {
	return get[Profile](ctx, c, "/players/"+url.PathEscape(player))
}

// Find returns the player with a name.
func (c *Client) Find(ctx context.Context, name string) (Profile, error) {
	return get[Profile](ctx, c, "/players?name="+url.QueryEscape(name))
}

// History returns 50 of a player's matches: the latest, or those after a page's Next.
func (c *Client) History(ctx context.Context, player, after string) (History, error) {
	return get[History](ctx, c, "/players/"+url.PathEscape(player)+"/matches?after="+url.QueryEscape(after))
}

// Match returns the match with an id.
func (c *Client) Match(ctx context.Context, match string) (Match, error) {
	return get[Match](ctx, c, "/matches/"+url.PathEscape(match))
}

// Replay returns a match's recording, for package replay.
func (c *Client) Replay(ctx context.Context, match string) ([]byte, error) {
	return get[[]byte](ctx, c, "/matches/"+url.PathEscape(match)+"/replay")
}

func get[T any](ctx context.Context, c *Client, path string) (reply T, err error) {
	err = public(c.caller.Do(ctx, call.Request{Route: "GET " + path, Reply: &reply}))
	return reply, err
}
