package rollback

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/session"
)

// Session is the same type in every mode.
type Session = session.Session

// Config works with only Match set.
type Config struct {
	Match tandem.Match
	// Transport reaches the other peers. Nil plays offline, with all seats local.
	Transport tandem.Transport
	// Input appends a local player's held controls for frame f to dst, which is
	// empty. It is called once for each frame, in order, as late as the delay allows.
	// So one Update may call it twice, or not at all: read short taps through an [inputbuf.Latch].
	// Nil means no held input.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	// Delay is this peer's own; peers need not agree. The zero value adapts, and
	// leaves about 70 ms of an input's way to prediction.
	Delay inputbuf.Delay
	// Window is the most frames run past the last confirmed one, up to 60. 0 means 8.
	Window int
	// Predict guesses the inputs that have not arrived. Nil repeats the last.
	Predict inputbuf.Predictor
	// Saving trades time for memory when the state is big.
	Saving Saving
	// BeforeRollback and AfterRollback, if set, are called before an earlier state is loaded, and
	// once its frames have run again but no new one has. What differs between the two is the
	// correction; see package smooth. They must not change the game.
	BeforeRollback, AfterRollback func()
	// EffectTolerance is how many frames, up to 60, a rollback may move an effect without the
	// front end being told. It keeps the Frame with which it appeared, and one that does not
	// turn up is cancelled that much later. With 0 it is cancelled and appears again.
	EffectTolerance int
	// Record gets the replay. Update blocks if it does; see replay.Create.
	Record io.Writer

	tandem.Options
}

// Saving is how the states in the window are kept. Peers need not agree on it, but
// a desync's fields can be compared only among those who do.
type Saving uint8

// With SaveSparse and SaveDeltas no states are kept as evidence either, so a desync's
// fields are compared a few seconds after its frame.
const (
	// SaveWhole keeps a copy before each guessed frame. It is the fastest to go back.
	SaveWhole Saving = iota
	// SaveSparse keeps only the confirmed state. Every rollback starts there, and one
	// is also needed each time the window fills. It suits a cheap Step and a costly
	// AppendState, together with Options.HashEvery.
	SaveSparse
	// SaveDeltas keeps two whole states, and what changed from frame to frame.
	SaveDeltas
)

const (
	defaultWindow = 8
	// unnoticed is how much misprediction players rarely see.
	unnoticed = 70 * time.Millisecond
	// debt is short, because making up for a stall is a visible fast-forward.
	debt = 250 * time.Millisecond
)

// New starts a session on a game that is in its starting state. Nothing is sent
// before the first Update.
func New(game tandem.Game, cfg Config) (*Session, error) {
	window := cmp.Or(cfg.Window, defaultWindow)
	if window < 1 || window > tandem.MaxWindow {
		return nil, fmt.Errorf("rollback: %w", &tandem.LimitError{What: "window", Got: window, Min: 1, Max: tandem.MaxWindow})
	}
	if err := limit.Within("effect tolerance", cfg.EffectTolerance, 0, tandem.MaxWindow); err != nil {
		return nil, fmt.Errorf("rollback: %w", err)
	}
	if cfg.Saving > SaveDeltas {
		return nil, fmt.Errorf("rollback: unknown way of saving %d", cfg.Saving)
	}
	engine, err := exchange.New(game, exchange.Config{
		Match: cfg.Match, Transport: cfg.Transport, Input: cfg.Input, Delay: cfg.Delay, Record: cfg.Record, Options: cfg.Options,
		Mode: "rollback", LateEvidence: cfg.Saving != SaveWhole,
		Timing: timing.Policy{
			Debt: debt, Absorb: min(int(unnoticed*time.Duration(cfg.Match.Rate)/time.Second), window-1), Window: window, Repeats: cfg.Predict == nil,
		},
	}, func(engine *exchange.Engine, game tandem.Game) exchange.Mode {
		return newTimeline(engine, game, &cfg, window)
	})
	if err != nil {
		return nil, fmt.Errorf("rollback: %w", err)
	}
	return exchange.Attach(new(Session), engine), nil
}
