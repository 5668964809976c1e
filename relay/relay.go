package relay

import (
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
)

// Config needs Match and Transport.
type Config struct {
	Match     tandem.Match
	Transport tandem.Transport
	// Deadline is how long a late input is awaited, up to 10 s. The relay then repeats the player's
	// held input, and plays the late one when it comes. 0 waits until the player is dropped, as
	// does a match in turns. Players learn it from the relay. 50 ms suits a rollback window of 8.
	Deadline time.Duration
	// Record, if set, gets a replay of the match: its inputs, and the hashes that the players
	// reported. It is written during Update, so give it a file from replay.Create. A failure
	// is a RecordingFailed event, and never ends the match; turn-based matches always fail.
	// A match that starts from a saved state is recorded whole only with that as Options.From.
	Record io.Writer
	// Options apply where they concern admission, conduct, spectators and timeouts.
	tandem.Options
}

// Relay serves one match. It owns no socket, clock or goroutine, and is not safe
// for concurrent use.
type Relay struct{ engine *exchange.Engine }

// New returns a relay that waits for the match's players. If they have lost a relay with the
// same Config and peer id, and not yet given it up, it takes their match over.
func New(cfg Config) (*Relay, error) {
	engine, err := exchange.NewRelay(exchange.Config{Match: cfg.Match, Transport: cfg.Transport, Record: cfg.Record, Options: cfg.Options}, cfg.Deadline)
	if err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}
	return &Relay{engine}, nil
}

// Update forwards what has arrived. Call it at the match's rate or faster. An error
// is final, and is [tandem.ErrEnded] once the last player has gone.
func (r *Relay) Update(now time.Time) error { return r.engine.Update(now) }

// Frame is the number of frames for which the relay has had every input.
func (r *Relay) Frame() tandem.Frame { return r.engine.Frame() }

// Events returns what happened during the last Update, valid until the next.
func (r *Relay) Events() []tandem.Event { return r.engine.Events() }

// Stats returns the relay's figures. Their slices are valid until the next call.
func (r *Relay) Stats() tandem.Stats { return r.engine.Stats() }

// Kick drops the peer that plays p, and frees its seats.
func (r *Relay) Kick(p tandem.Player) error { return r.engine.Kick(p) }

// Close ends the relay at once. Each player then goes on alone. To leave the match to another
// relay, just stop calling Update. The error is the recording's.
func (r *Relay) Close() error { return r.engine.Close() }
