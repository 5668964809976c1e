// Package replayfile writes and reads the replay format, which
// [its specification] defines. It runs no game: package replay does that.
//
// [its specification]: https://github.com/tandem/tandem/blob/main/docs/replay-format.md
package replayfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// Version is the version of the format that this package writes and reads.
const Version = 1

// What can be wrong with a file. Package replay exports and documents these.
var (
	ErrIncomplete = errors.New("the replay is incomplete")
	ErrCorrupt    = errors.New("the replay is corrupt")
	ErrVersion    = errors.New("the replay needs a newer version of Tandem")
)

const (
	maxFrame        = 1 << 62 // leaves counting on from any frame far from overflow
	maxRecordFrames = 255
	keyframeSeconds = 30
)

// Header says what was played, and how.
type Header struct {
	Match     tandem.Match
	Mode      string        // "rollback", "lockstep", ...
	HashEvery int           // one frame in this many is checked
	Recorder  tandem.PeerID // the peer that wrote the file, or NoPeer
	Params    []byte        // the mode's own

	// Relayed means that a relay wrote the file, which so has the players' claims in place
	// of hashes. With Partial, it starts in mid-match, on a player's word.
	Relayed, Partial bool

	// Variable means that each frame has its own elapsed time.
	Variable bool
	// Snapshots means that the game is not deterministic, so that the file has its states in
	// place of hashes. It needs a stored start.
	Snapshots bool
}

func (h Header) validate() error {
	return errors.Join(
		h.Match.Validate(),
		limit.Within("length of the mode's name", len(h.Mode), 0, tandem.MaxName),
		limit.Within("hash interval", h.HashEvery, 1, math.MaxInt32),
		limit.Within("size of the mode's parameters", len(h.Params), 0, tandem.MaxSetup),
	)
}

// Keyframe is a point from which a match can run on.
type Keyframe struct {
	Frame  tandem.Frame // the next to run
	State  []byte
	Chain  uint64
	Seats  []tandem.PeerID // before Frame's events; NoPeer is absent
	Paused bool            // before Frame's events
}

// Sample is the recorder's view of the network. A file keeps durations to a
// tenth of a millisecond and Loss to a thousandth.
type Sample struct {
	Frame                                        tandem.Frame
	RoundTrip, Jitter                            time.Duration
	Loss                                         float64
	Delay, RollbackDepth, Stalls, BytesPerSecond int
}

// position is what the records so far say about the next frame. The writer and
// the reader keep it by the same code.
type position struct {
	next   tandem.Frame
	seats  []tandem.PeerID
	paused bool
	held   [][]byte // each player's last Data, which the next is coded against

	snapshots bool
	relayed   bool
	finished  bool // in a relay's file, frame finishAt is the last
	finishAt  tandem.Frame
}

func newPosition(h *Header, start Keyframe) position {
	p := position{next: start.Frame, paused: start.Paused, relayed: h.Relayed, snapshots: h.Snapshots}
	p.seats = append(p.seats, start.Seats...)
	for range start.Seats {
		p.held = append(p.held, make([]byte, 0, tandem.MaxInput))
	}
	return p
}

// hashed reports whether the file's checked frames have hashes.
func (p *position) hashed() bool { return !p.relayed && !p.snapshots }

// apply follows an event that changes who is present or whether play is paused, or
// that announces the last frame of a relay's file.
func (p *position) apply(e tandem.Event) error {
	switch e.Kind {
	case tandem.Left, tandem.Joined, tandem.Paused, tandem.Resumed, tandem.TurnBegan, tandem.TurnEnded:
	case tandem.Finished:
		if !p.relayed || p.finished {
			return nil
		}
	default:
		return nil
	}
	if e.Frame != p.next {
		return fmt.Errorf("%q for frame %d comes before frame %d", e.Kind, e.Frame, p.next)
	}
	if e.Kind == tandem.Finished {
		p.finished, p.finishAt = true, e.Frame
		return nil
	}
	if e.Kind != tandem.Left && e.Kind != tandem.Joined {
		p.paused = e.Kind == tandem.Paused || e.Kind == tandem.TurnBegan
		return nil
	}
	if err := limit.Within("player", int(e.Player), 0, len(p.seats)-1); err != nil {
		return err
	}
	switch {
	case e.Kind == tandem.Left:
		p.seats[e.Player], p.held[e.Player] = tandem.NoPeer, p.held[e.Player][:0]
	case e.Peer == tandem.NoPeer:
		return fmt.Errorf("player %d joins from no peer", e.Player)
	default:
		p.seats[e.Player] = e.Peer
	}
	return nil
}

// passKeyframe checks k against the history, and forgets the held inputs so
// that a reader can start from k.
func (p *position) passKeyframe(k Keyframe) error {
	if p.relayed {
		return errors.New("a relay's recording has a keyframe after its start")
	}
	if k.Frame != p.next || k.Paused != p.paused || !slices.Equal(k.Seats, p.seats) {
		return fmt.Errorf("a keyframe has frame %d, seats %v and paused %t, but the history has %d, %v and %t",
			k.Frame, k.Seats, k.Paused, p.next, p.seats, p.paused)
	}
	for player := range p.held {
		p.held[player] = p.held[player][:0]
	}
	return nil
}
