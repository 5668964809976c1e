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
	"github.com/tandem/tandem/internal/exchange/seating"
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
		limit.Within("MaxPauses", c.Conduct.MaxPauses, 0, wire.MaxPauses),
		limit.Secret(c.Secret),
	); err != nil {
		return err
	}
	switch {
	case min(c.InterruptAfter, c.DropAfter, c.ConnectTimeout, c.SpectatorDelay) < 0:
		return errors.New("a timeout or the spectator delay is negative")
	case c.SpectatorDelay > hosting.MaxDelay:
		return fmt.Errorf("the spectator delay is %v, over the limit of %v", c.SpectatorDelay, hosting.MaxDelay)
	case c.Conduct.MaxPause < 0 || c.Conduct.MaxPause > wire.MaxPause:
		return fmt.Errorf("the longest pause is %v, and must be from 0 to %v", c.Conduct.MaxPause, wire.MaxPause)
	case max(c.Conduct.Kick, c.Conduct.Pause, c.Conduct.Finish) > tandem.Nobody:
		return fmt.Errorf("the conduct %+v has an unknown consent", c.Conduct)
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
		Conduct: c.Conduct, Reseats: c.Transport != nil && c.From != nil,
	}
	if terms.Reseats {
		terms.Owners = seating.Hash(c.From.Owners)
	}
	if c.Relay != nil {
		terms.Relay = *c.Relay
	}
	return terms
}
