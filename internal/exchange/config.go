package exchange

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/gamecall/rerun"
	"github.com/tandem/tandem/internal/link/pace"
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

	Mode string
	// Absorb is how many frames of an input's transit an adaptive delay leaves to
	// prediction.
	Absorb int
	// Trail lets an adaptive delay run this peer's frames behind the shared clock,
	// so that inputs which are slow to reach it delay nobody else.
	Trail bool
	// Lean keeps no states for the sake of evidence.
	Lean bool
	// Debt is the most lost time that is made up for after a stall.
	Debt time.Duration
}

const (
	syncTestDepth     = 8
	leastSecret       = 16
	maxSpectatorDelay = 10 * time.Minute
	noLimit           = tandem.Frame(wire.MaxFrame)
)

// New returns the engine of a player or a spectator. newMode is called once,
// with the game that the mode must use.
func New(game tandem.Game, cfg Config, newMode func(*Engine, tandem.Game) Mode) (*Engine, error) {
	if game == nil {
		return nil, errors.New("the game is nil")
	}
	referee, refereed := tandem.As[Referee](game)
	if refereed {
		cfg.Mode = referee.Rules()
	}
	e, err := newEngine(cfg)
	if err != nil {
		return nil, err
	}
	e.referee = referee
	if err := e.checkRole(); err != nil {
		return nil, err
	}
	if cfg.SyncTest {
		game = rerun.Wrap(game, syncTestDepth, func(report *tandem.DesyncReport) { e.emit(reported(tandem.Desync, report)) })
	}
	e.game = game
	start, err := e.loadStart()
	if err != nil {
		return nil, err
	}
	state := game.AppendState(nil)
	if err := checkStateSize(state); err != nil {
		return nil, err
	}
	e.terms.Start, e.terms.StartHash = start, digest.State(state)
	e.open(start, e.terms.StartHash, firstRoster(e.cfg.Match), nil)
	e.stepper.init(game, len(e.seats))
	e.sampler.init(e.cfg.Delay, cfg.Transport == nil)
	if cfg.Role == tandem.Playing {
		e.takeFirstSeats()
		if len(e.members) > 1 && !cfg.Lean {
			e.evidence.reserve(len(state))
		}
		e.startRecording(state, cfg.From == nil)
	} else {
		e.beginSearch()
	}
	e.mode = newMode(e, game)
	return e, nil
}

// NewRelay returns the engine of a relay. It learns the starting frame and state
// from the first player to greet it.
func NewRelay(cfg Config) (*Engine, error) {
	if cfg.Transport == nil {
		return nil, errors.New("a relay needs a transport")
	}
	cfg.Relay = new(cfg.Transport.Local())
	e, err := newEngine(cfg)
	if err != nil {
		return nil, err
	}
	e.open(0, 0, firstRoster(e.cfg.Match), nil)
	e.linkMembers()
	return e, nil
}

func newEngine(cfg Config) (*Engine, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	cfg.Match = cfg.Match.Clone()
	cfg.InterruptAfter = cmp.Or(cfg.InterruptAfter, 500*time.Millisecond)
	cfg.DropAfter = cmp.Or(cfg.DropAfter, 5*time.Second)
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second)
	cfg.HashEvery, cfg.LocalPlayers, cfg.MaxSpectators = cmp.Or(cfg.HashEvery, 1), cmp.Or(cfg.LocalPlayers, 1), cmp.Or(cfg.MaxSpectators, 8)

	e := &Engine{cfg: cfg, local: tandem.NoPeer, limit: noLimit, clock: pace.New(cfg.Match.Rate, 0)}
	e.terms = wire.Terms{
		Game: cfg.Match.Game, Version: cfg.Match.Version, Mode: cfg.Mode, Seed: cfg.Match.Seed,
		Rate: cfg.Match.Rate, HashEvery: cfg.HashEvery, Seats: cfg.Match.Seats, Relay: tandem.NoPeer,
		SetupSize: len(cfg.Match.Setup), SetupHash: digest.State(cfg.Match.Setup),
	}
	if cfg.Transport != nil {
		e.local = cfg.Transport.Local()
	}
	if cfg.Relay != nil {
		e.terms.Relay = *cfg.Relay
	}
	if len(cfg.Secret) > 0 {
		seed := sha256.Sum256(append([]byte("tandem seat key"), cfg.Secret...))
		e.signer = ed25519.NewKeyFromSeed(seed[:])
	}
	e.outbox.init(min(time.Second/time.Duration(cfg.Match.Rate), 100*time.Millisecond, cfg.InterruptAfter/4, cfg.DropAfter/4))
	return e, nil
}

func (c *Config) validate() error {
	if err := errors.Join(c.Match.Validate(), c.Delay.Validate()); err != nil {
		return err
	}
	switch {
	case c.Transport != nil && c.Relay == nil && len(c.Match.Seats) > tandem.MaxMeshPlayers:
		return &tandem.LimitError{What: "number of players without a relay", Got: len(c.Match.Seats), Min: 1, Max: tandem.MaxMeshPlayers}
	case c.HashEvery < 0 || c.HashEvery > wire.MaxHashEvery:
		return &tandem.LimitError{What: "HashEvery", Got: c.HashEvery, Max: wire.MaxHashEvery}
	case c.LocalPlayers < 0 || c.LocalPlayers > len(c.Match.Seats):
		return &tandem.LimitError{What: "LocalPlayers", Got: c.LocalPlayers, Max: len(c.Match.Seats)}
	case len(c.Secret) > 0 && len(c.Secret) < leastSecret:
		return fmt.Errorf("the secret has %d bytes, and needs at least %d", len(c.Secret), leastSecret)
	case min(c.InterruptAfter, c.DropAfter, c.ConnectTimeout, c.SpectatorDelay) < 0:
		return errors.New("a timeout or the spectator delay is negative")
	case c.SpectatorDelay > maxSpectatorDelay:
		return fmt.Errorf("the spectator delay is %v, over the limit of %v", c.SpectatorDelay, maxSpectatorDelay)
	case !slices.ContainsFunc(c.Match.Seats, func(p tandem.PeerID) bool { return p != tandem.NoPeer }):
		return errors.New("every seat of the match is empty")
	case c.Transport != nil && c.Transport.Local() == tandem.NoPeer:
		return errors.New("the transport's own id is NoPeer")
	case c.Relay != nil && (*c.Relay == tandem.NoPeer || slices.Contains(c.Match.Seats, *c.Relay)):
		return fmt.Errorf("peer %d cannot be the relay, which needs an id of its own and no seat", *c.Relay)
	}
	return nil
}

func (e *Engine) checkRole() error {
	switch cfg := &e.cfg; {
	case cfg.Role > tandem.Watching:
		return fmt.Errorf("unknown role %d", cfg.Role)
	case cfg.Transport == nil && cfg.Nonce != 0:
		return errors.New("the Options are a connection's, but Config.Transport is not set")
	case cfg.Transport == nil && (cfg.Role != tandem.Playing || cfg.Relay != nil):
		return errors.New("joining, watching and a relay all need a transport")
	case cfg.Transport != nil && cfg.Role == tandem.Playing && !slices.Contains(cfg.Match.Seats, e.local):
		return fmt.Errorf("peer %d has none of the seats %v; to enter without one, set Options.Role", e.local, cfg.Match.Seats)
	}
	return nil
}

func (e *Engine) loadStart() (tandem.Frame, error) {
	from, match := e.cfg.From, &e.cfg.Match
	if from == nil {
		return 0, nil
	}
	e.cfg.From = nil // its state may be large
	if saved := &from.Match; saved.Game != match.Game || saved.Version != match.Version || len(saved.Seats) != len(match.Seats) {
		return 0, fmt.Errorf("the saved match is of %q %q with %d seats, and this one of %q %q with %d",
			saved.Game, saved.Version, len(saved.Seats), match.Game, match.Version, len(match.Seats))
	}
	if from.Frame < 0 || from.Frame > noLimit/2 {
		return 0, fmt.Errorf("the saved match is at frame %d, which no match reaches", from.Frame)
	}
	return from.Frame, e.load(from.State)
}

// load gives the game a state that it did not just write itself.
func (e *Engine) load(state []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("loading a state: the game panicked: %v", cause)
		}
	}()
	if err := e.game.LoadState(state); err != nil {
		return fmt.Errorf("loading a state: %w", err)
	}
	return nil
}

func checkStateSize(state []byte) error {
	if len(state) > tandem.MaxState {
		return &tandem.LimitError{What: "size of the state", Got: len(state), Max: tandem.MaxState}
	}
	return nil
}

func (e *Engine) publicKey() (key wire.PublicKey) {
	if e.signer != nil {
		copy(key[:], e.signer[ed25519.SeedSize:])
	}
	return key
}
