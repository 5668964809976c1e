package lockstep

import (
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/exchange/barrier"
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
	// Nil means no held input, for a game that has only commands.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	// Delay is this peer's own. It must cover an input's way to the others, one way
	// but through the relay if there is one, or the match stalls. The zero value
	// adapts, so that a bad link costs mostly its owner.
	Delay inputbuf.Delay
	// Record gets the replay. Update blocks if it does; see replay.Create.
	Record io.Writer

	tandem.Options
}

// New starts a session on a game that is in its starting state. Nothing is sent
// before the first Update. The game's LoadState is called only to take over a
// state: on resuming a saved match, joining or watching late, and being repaired.
func New(game tandem.Game, cfg Config) (*Session, error) {
	engine, err := barrier.New(game, exchange.Config{
		Match: cfg.Match, Transport: cfg.Transport, Input: cfg.Input, Delay: cfg.Delay, Record: cfg.Record, Options: cfg.Options,
		Mode: "lockstep",
	})
	if err != nil {
		return nil, err
	}
	return exchange.Attach(new(Session), engine), nil
}
