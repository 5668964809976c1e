// Package tape records a server's match.
package tape

import (
	"io"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Config is what a Tape records, and how.
type Config struct {
	Game   tandem.Game
	Header replayfile.Header
	// StateEvery is the number of frames between stored states, or 0 for hashes instead.
	StateEvery int
	// Frame is the first. Stored means that the game was not made in the state that it has.
	Frame  tandem.Frame
	Stored bool
	// Seats says who plays each seat now.
	Seats func() []tandem.PeerID
}

// Tape is the only part of a server that hashes the game. Without a writer it costs nothing.
type Tape struct {
	record.Recorder
	cfg      Config
	chain    uint64
	state    []byte
	unstored bool // a frame has run since the last stored state
	ended    bool
}

// New begins with all seats empty: everyone comes in by an event. dst may be nil.
func New(dst io.Writer, cfg Config) *Tape {
	t := &Tape{cfg: cfg}
	if dst == nil {
		return t
	}
	header := cfg.Header
	header.Mode, header.Snapshots = "authority", cfg.StateEvery > 0
	if hash := t.hash(); !header.Snapshots {
		t.chain = hash
	}
	empty := slices.Repeat([]tandem.PeerID{tandem.NoPeer}, len(header.Match.Seats))
	t.Start(dst, header, replayfile.Keyframe{Frame: cfg.Frame, State: t.state, Chain: t.chain, Seats: empty}, !cfg.Stored && !header.Snapshots)
	return t
}

func (t *Tape) rolling() bool { return t.Started() && !t.Reported() && !t.ended }

func (t *Tape) encode() []byte {
	t.state = t.cfg.Game.AppendState(t.state[:0])
	return t.state
}

func (t *Tape) hash() uint64 { return digest.State(t.encode()) }

// Stepped records the frame that has just run.
func (t *Tape) Stepped(tick *tandem.Tick) {
	if !t.rolling() {
		return
	}
	every := t.cfg.StateEvery
	if every == 0 && digest.Checked(tick.Frame, t.cfg.Header.HashEvery) {
		t.chain = digest.Chain(t.chain, t.hash())
	}
	if t.cfg.Header.Variable {
		t.Elapsed(tick.Elapsed)
	}
	t.Frame(tick.Inputs, t.chain)
	if t.unstored = every > 0; t.unstored && digest.Checked(tick.Frame, every) {
		t.Changed()
	}
	if t.KeyframeDue() {
		t.Settle()
		t.Keyframe(replayfile.Keyframe{Frame: tick.Frame + 1, State: t.encode(), Chain: t.chain, Seats: t.cfg.Seats()})
	}
}

// Changed stores the state, which something other than Step has made.
func (t *Tape) Changed() {
	if t.rolling() {
		t.State(t.encode())
		t.unstored = false
	}
}

// Settle stores the state on which the match stops, if states are stored at all.
func (t *Tape) Settle() {
	if t.unstored {
		t.Changed()
	}
}

// Close completes the recording. It may be called again.
func (t *Tape) Close() {
	if t.Settle(); !t.ended {
		t.End(t.hash)
	}
	t.ended = true
}
