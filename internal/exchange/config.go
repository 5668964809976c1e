package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// Config joins a mode's public Config with its policy.
type Config struct {
	Match     tandem.Match
	Transport tandem.Transport
	Input     func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	Delay     inputbuf.Delay
	Record    io.Writer
	tandem.Options

	// Mode is the name on which peers must agree. With a Referee it is a [wire.TurnMode].
	Mode    string
	Referee play.Referee
	Planner play.Planner // set if and only if Referee is
	Timing  timing.Policy
	// LateEvidence saves the memory of keeping recent states in case of a desync.
	LateEvidence bool
}

func (c *Config) validate() error {
	if err := errors.Join(c.Match.Validate(), c.Delay.Validate()); err != nil {
		return err
	}
	seats := c.Match.Seats
	if c.Transport != nil && c.Relay == nil && len(seats) > tandem.MaxMeshPlayers {
		return &tandem.LimitError{What: "number of players without a relay", Got: len(seats), Min: 1, Max: tandem.MaxMeshPlayers}
	}
	if err := cmp.Or(
		limit.Within("HashEvery", c.HashEvery, 0, wire.MaxHashEvery),
		limit.Within("LocalPlayers", c.LocalPlayers, 0, len(seats)),
		limit.Secret(c.Secret),
	); err != nil {
		return err
	}
	switch {
	case min(c.InterruptAfter, c.DropAfter, c.ConnectTimeout, c.SpectatorDelay) < 0:
		return errors.New("a timeout or the spectator delay is negative")
	case c.SpectatorDelay > hosting.MaxDelay:
		return fmt.Errorf("the spectator delay is %v, over the limit of %v", c.SpectatorDelay, hosting.MaxDelay)
	case !slices.ContainsFunc(seats, func(p tandem.PeerID) bool { return p != tandem.NoPeer }):
		return errors.New("every seat of the match is empty")
	case c.Transport != nil && c.Transport.Local() == tandem.NoPeer:
		return errors.New("the transport's own id is NoPeer")
	case c.Relay != nil && (*c.Relay == tandem.NoPeer || slices.Contains(seats, *c.Relay)):
		return fmt.Errorf("peer %d cannot be the relay, which needs an id of its own and no seat", *c.Relay)
	}
	return nil
}

// role is that of a session with a game.
func (c *Config) role() (lifecycle.Role, error) {
	switch {
	case c.Role > tandem.Watching:
		return 0, fmt.Errorf("unknown role %d", c.Role)
	case c.Transport == nil && c.Nonce != 0:
		return 0, errors.New("the Options are a connection's, but Config.Transport is not set")
	case c.Transport == nil && (c.Role != tandem.Playing || c.Relay != nil):
		return 0, errors.New("joining, watching and a relay all need a transport")
	case c.Role == tandem.Watching:
		return lifecycle.Spectator, nil
	case c.Role == tandem.Joining:
		return lifecycle.Joiner, nil
	case c.Transport != nil && !slices.Contains(c.Match.Seats, c.Transport.Local()):
		return 0, fmt.Errorf("peer %d has none of the seats %v; to enter without one, set Options.Role", c.Transport.Local(), c.Match.Seats)
	}
	return lifecycle.Player, nil
}

func (c *Config) fillIn() {
	c.Match = c.Match.Clone()
	c.InterruptAfter = cmp.Or(c.InterruptAfter, 500*time.Millisecond)
	c.DropAfter = cmp.Or(c.DropAfter, 5*time.Second)
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 10*time.Second)
	c.HashEvery, c.LocalPlayers, c.MaxSpectators = cmp.Or(c.HashEvery, 1), cmp.Or(c.LocalPlayers, 1), cmp.Or(c.MaxSpectators, 8)
}

// terms are for a match that starts at a frame, in a state with this hash.
func (c *Config) terms(start tandem.Frame, startHash uint64) wire.Terms {
	terms := wire.Terms{
		Game: c.Match.Game, Version: c.Match.Version, Mode: c.Mode, Seed: c.Match.Seed,
		Rate: c.Match.Rate, HashEvery: c.HashEvery, Seats: c.Match.Seats, Relay: tandem.NoPeer,
		SetupSize: len(c.Match.Setup), SetupHash: digest.State(c.Match.Setup), Start: start, StartHash: startHash,
	}
	if c.Relay != nil {
		terms.Relay = *c.Relay
	}
	return terms
}

// loadSaved puts the game into the state of Options.From, if that is set, and returns
// the frame at which the match starts.
func (c *Config) loadSaved(game tandem.Game) (tandem.Frame, error) {
	if c.From == nil {
		return 0, nil
	}
	saved, match := &c.From.Match, &c.Match
	if saved.Game != match.Game || saved.Version != match.Version || len(saved.Seats) != len(match.Seats) {
		return 0, fmt.Errorf("the saved match is of %q %q with %d seats, and this one of %q %q with %d",
			saved.Game, saved.Version, len(saved.Seats), match.Game, match.Version, len(match.Seats))
	}
	if c.From.Frame < 0 || c.From.Frame > lifecycle.NoLimit/2 {
		return 0, fmt.Errorf("the saved match is at frame %d, which no match reaches", c.From.Frame)
	}
	return c.From.Frame, play.Load(game, c.From.State)
}
