package replay

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Playback plays a recording into a game, forwards by the frame and both ways by
// keyframes. It has no clock: call Step at the match's rate, or at any other.
// It is not safe for concurrent use.
//
// It checks every hash that it passes. A game that diverges plays on, and is put
// back on the recorded course by the next keyframe.
type Playback struct {
	src   io.ReaderAt
	file  *replayfile.Reader
	index index
	game  tandem.Game
	first []byte // the game's own starting state, where the file has none

	frame  tandem.Frame // the next to run
	tick   tandem.Tick
	events []tandem.Event
	state  []byte
	chain  uint64

	astray *DivergedError // why the game's state is not the recorded one
	untold *DivergedError // found, and not yet returned
	broken error          // the game is in no known state until a keyframe is loaded
}

// Open returns a Playback at the start of the recording in src, such as an
// [*os.File], which may be cut short or still growing. It reads only the file's
// beginning, and calls newGame once. The caller closes src when done.
//
// The error is [ErrIncomplete], [ErrCorrupt] or [ErrVersion], or a wrapped error
// of src, newGame or the game.
func Open(src io.ReaderAt, newGame func(tandem.Match) (tandem.Game, error)) (*Playback, error) {
	file, err := replayfile.NewReader(replayfile.From(src))
	if err != nil {
		return nil, err
	}
	scout, err := replayfile.NewReader(replayfile.From(src))
	if err != nil {
		return nil, err
	}
	p := &Playback{src: src, file: file, index: newIndex(scout), frame: file.Position()}
	if p.game, err = makeGame(newGame, p.Match()); err != nil {
		return nil, fmt.Errorf("making the game: %w", err)
	}
	if err := p.guard(p.begin); err != nil {
		return nil, err
	}
	return p, nil
}

// Game returns the game, for drawing. It is the same one after any Seek.
func (p *Playback) Game() tandem.Game { return p.game }

// Match returns a copy of the recorded match.
func (p *Playback) Match() tandem.Match { return p.file.Header.Match.Clone() }

// Start returns the recording's first frame.
func (p *Playback) Start() tandem.Frame { return p.index.marks[0].Frame }

// Frame returns the next frame to run. The game's state is the one before it.
func (p *Playback) Frame() tandem.Frame { return p.frame }

// End returns the frame after the last that can be played now, which is the
// furthest that Seek goes. The error is nil if the file is whole, and otherwise
// says why it stops there. Each call reads only what earlier ones have not.
func (p *Playback) End() (tandem.Frame, error) {
	err := p.index.readPast(math.MaxInt64)
	return p.index.end, err
}

// Tick returns the frame that the last Step ran, with its inputs and effects.
// It has neither after a Seek, or a Step that ran no frame. It is valid until the
// next of those calls, and must not be changed.
func (p *Playback) Tick() tandem.Tick { return p.tick }

// Events returns the recorded events that the last Step passed, at most 1,000.
// They are valid as long as Tick is, and their texts are not safe to print.
func (p *Playback) Events() []tandem.Event { return p.events }

// Snapshot returns the match as it stands. To take over from here, give it as
// [tandem.Options.From], with its Match, to a session without a Transport.
// Give that session a game of its own if the Playback is to be used again.
// A seat that was empty at first and is held now is taken in that Match.
func (p *Playback) Snapshot() tandem.Snapshot {
	match := p.Match()
	for player, peer := range p.file.Seats() {
		if match.Seats[player] == tandem.NoPeer {
			match.Seats[player] = peer
		}
	}
	return tandem.Snapshot{Match: match, Frame: p.frame, State: p.game.AppendState(nil)}
}

// Step runs the next frame. It returns:
//
//   - [io.EOF] after the last frame of a whole file;
//   - [ErrIncomplete] where the file stops for now: call again to follow it;
//   - a [*DivergedError], once for each time the game leaves the recorded course;
//     the frame has run, if there was one, and play can go on;
//   - [ErrCorrupt], [ErrVersion], or an error of the source or the game. Seek can
//     still reach what lies before it.
func (p *Playback) Step() error {
	p.forget()
	if p.broken != nil {
		return p.broken
	}
	err := p.guard(p.advance)
	if found := p.untold; found != nil && p.broken == nil {
		p.untold = nil
		return found // any other error comes again
	}
	return err
}

// Seek makes frame the next to run. It loads the last keyframe before it, unless
// the game is already nearer, and so re-simulates at most 30 seconds of play.
// A keyframe is taken on trust; only [Verify] vouches for a whole recording.
//
// With a [*DivergedError] it has arrived, but at a state that is not the recorded
// one. A frame outside Start to End is an error that wraps End's, and leaves the
// Playback where it was.
func (p *Playback) Seek(frame tandem.Frame) error {
	if frame < p.Start() {
		return fmt.Errorf("cannot seek to frame %d: the recording starts at %d", frame, p.Start())
	}
	if err := p.index.readPast(frame); frame > p.index.end {
		if err != nil {
			return fmt.Errorf("cannot seek to frame %d, only up to %d: %w", frame, p.index.end, err)
		}
		return fmt.Errorf("cannot seek to frame %d: the recording ends at %d", frame, p.index.end)
	}
	defer p.forget()
	if err := p.guard(func() error { return p.travel(frame) }); err != nil {
		return err
	}
	if p.untold = nil; p.astray != nil {
		return p.astray
	}
	return nil
}

func (p *Playback) travel(frame tandem.Frame) error {
	mark := p.index.before(frame)
	if p.broken != nil || frame < p.frame || mark.Frame > p.frame || mark.Frame == p.frame && p.astray != nil {
		if p.broken = p.file.Jump(p.src, mark); p.broken != nil {
			return p.broken
		}
		p.frame = mark.Frame
		if err := p.begin(); err != nil {
			return err
		}
	}
	for p.frame < frame {
		if err := p.advance(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Playback) forget() {
	p.tick, p.events = tandem.Tick{Frame: p.frame, Emitted: p.tick.Emitted[:0]}, p.events[:0]
}

// guard runs work that calls the game, whose inputs may be anything.
func (p *Playback) guard(work func() error) (err error) {
	if panicked := gamecall.Catch(func() { err = work() }); panicked != nil {
		p.broken = fmt.Errorf("at frame %d, %w", p.frame, panicked)
		return p.broken
	}
	return err
}

// begin puts the game in the state that the reader starts from.
func (p *Playback) begin() error {
	if !p.file.Fresh {
		return p.load(p.file.Keyframe.State)
	}
	if p.first == nil {
		p.first, p.chain = p.game.AppendState([]byte{}), p.file.Keyframe.Chain
	} else if err := p.load(p.first); err != nil {
		return err
	}
	p.judge(digest.State(p.first) == p.file.StartHash)
	return nil
}

func (p *Playback) load(state []byte) error {
	p.chain, p.astray = p.file.Keyframe.Chain, nil
	if err := p.game.LoadState(state); err != nil {
		p.broken = fmt.Errorf("the game refuses the state at frame %d: %w", p.frame, err)
	}
	return p.broken
}

// judge takes the result of comparing the current state with the recording.
func (p *Playback) judge(same bool) {
	if !same && p.astray == nil {
		p.astray = &DivergedError{Frame: p.frame - 1}
		p.untold = p.astray
	}
}

func (p *Playback) currentState() []byte {
	p.state = p.game.AppendState(p.state[:0])
	return p.state
}

// advance reads up to the next frame, and runs it.
func (p *Playback) advance() error {
	for {
		item, err := p.file.Next()
		switch {
		case err != nil:
			return err
		case item == replayfile.FrameItem:
			p.run(&p.file.Frame)
			return nil
		case item == replayfile.EventItem && len(p.events) < maxListedEvents:
			p.events = append(p.events, p.file.Event)
		case item == replayfile.KeyframeItem:
			keyframe := &p.file.Keyframe
			if p.judge(keyframe.Chain == p.chain && bytes.Equal(keyframe.State, p.currentState())); p.astray != nil {
				err = p.load(keyframe.State)
			}
		case item == replayfile.EndItem:
			p.judge(digest.State(p.currentState()) == p.file.FinalHash)
		}
		if err != nil {
			return err
		}
	}
}

func (p *Playback) run(frame *replayfile.Frame) {
	p.tick = tandem.Tick{Frame: frame.Number, Inputs: frame.Inputs, Emitted: p.tick.Emitted[:0]}
	if frame.Stepped {
		p.game.Step(&p.tick)
	}
	p.frame++
	if frame.HashMask != 0 && p.astray == nil {
		p.chain = digest.Chain(p.chain, digest.State(p.currentState()))
		p.judge(p.chain&frame.HashMask == frame.Hash)
	}
}
