package replay

import (
	"fmt"
	"io"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay/internal/resim"
)

// Playback plays a recording into a game, forwards by the frame and both ways by
// keyframes. It has no clock: call Step at the match's rate, or at any other.
// It is not safe for concurrent use.
//
// It checks every hash that it passes. A game that diverges plays on, and is put
// back on the recorded course by the next keyframe.
//
// A relay's recording has neither hashes nor keyframes: only [Verify] checks it, and
// a Seek backwards re-simulates from the start. Play stops where the game is over,
// which End cannot know until play has been there.
//
// A recording of a game that is not deterministic has the server's states in place of
// hashes. Each Step runs the frame, for its effects, and then loads the state after it if
// the file has that. Frames between two such states are as the game runs them here.
type Playback struct {
	src   io.ReaderAt
	file  *replayfile.Reader
	index index
	game  tandem.Game
	first []byte // the game's own starting state, where the file has none

	runner resim.Runner
	events []tandem.Event
	overAt tandem.Frame // the end of the match in a relay's file, once play has found it

	diverged   *DivergedError // why the game's state is not the recorded one
	unreported *DivergedError // found, and not yet returned
	broken     error          // the game is in no known state until a keyframe is loaded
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
	ahead, err := replayfile.NewReader(replayfile.From(src))
	if err != nil {
		return nil, err
	}
	p := &Playback{src: src, file: file, index: newIndex(ahead), overAt: math.MaxInt64}
	p.game, err = makeGame(newGame, p.Match())
	if err != nil {
		return nil, fmt.Errorf("making the game: %w", err)
	}
	p.runner = resim.New(p.game, file)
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
func (p *Playback) Frame() tandem.Frame { return p.runner.Frame() }

// End returns the frame after the last that can be played now, which is the
// furthest that Seek goes. The error is nil if the file is whole, and otherwise
// says why it stops there. Each call reads only what earlier ones have not.
func (p *Playback) End() (tandem.Frame, error) {
	err := p.index.readPast(math.MaxInt64)
	return min(p.index.end, p.overAt), err
}

// Tick returns the frame that the last Step ran, with its inputs, elapsed time and effects.
// It has none of them after a Seek, or a Step that ran no frame. It is valid until the
// next of those calls, and must not be changed.
func (p *Playback) Tick() tandem.Tick { return p.runner.Tick() }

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
	return tandem.Snapshot{Match: match, Frame: p.Frame(), State: p.game.AppendState(nil)}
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
	p.clearStep()
	if p.broken != nil {
		return p.broken
	}
	err := p.guard(p.advance)
	if found := p.unreported; found != nil && p.broken == nil {
		p.unreported = nil
		return found // the next Step returns err again, if there is one
	}
	return err
}

// Seek makes frame the next to run. It loads the last keyframe before it, unless
// the game is already nearer, and so re-simulates at most 30 seconds of play.
// A keyframe is taken on trust; only [Verify] vouches for a whole recording.
//
// With a [*DivergedError] it has arrived, but at a state that is not the recorded
// one. A frame outside Start to End is an error that wraps End's, and leaves the
// Playback where it was. If the game in a relay's recording is over before frame,
// Seek stops there, with an error that wraps [io.EOF].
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
	defer p.clearStep()
	if err := p.guard(func() error { return p.moveTo(frame) }); err != nil {
		return err
	}
	p.unreported = nil
	if p.diverged != nil {
		return p.diverged
	}
	return nil
}

func (p *Playback) moveTo(frame tandem.Frame) error {
	mark := p.index.before(frame)
	goesBack := frame < p.Frame()
	keyframeHelps := mark.Frame > p.Frame() || mark.Frame == p.Frame() && p.diverged != nil
	if p.broken != nil || goesBack || keyframeHelps {
		p.broken = p.file.Jump(p.src, mark)
		if p.broken != nil {
			return p.broken
		}
		if err := p.begin(); err != nil {
			return err
		}
	}
	for p.Frame() < frame {
		if p.runner.Over() {
			return fmt.Errorf("cannot seek to frame %d: the match ends at %d: %w", frame, p.Frame(), io.EOF)
		}
		if err := p.advance(); err != nil {
			return err
		}
	}
	// The last state may stand behind the last frame's events, where no later Step would load it.
	if p.file.Header.Snapshots && p.index.whole && frame == p.index.end {
		if err := p.advance(); err != io.EOF { //nolint:errorlint // only the reader's own marks the end
			return err
		}
	}
	return nil
}

// clearStep empties Tick and Events.
func (p *Playback) clearStep() {
	p.runner.ClearTick()
	p.events = p.events[:0]
}

// guard runs work that calls the game, whose inputs may be anything.
func (p *Playback) guard(work func() error) (err error) {
	if panicked := gamecall.Catch(func() { err = work() }); panicked != nil {
		p.broken = fmt.Errorf("at frame %d, %w", p.Frame(), panicked)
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
		p.runner.Reset()
		p.first = p.game.AppendState([]byte{})
	} else if err := p.load(p.first); err != nil {
		return err
	}
	p.note(p.runner.CheckStart(p.first))
	return nil
}

func (p *Playback) load(state []byte) error {
	p.diverged = nil
	return p.breakIfRefused(p.runner.Load(state))
}

func (p *Playback) breakIfRefused(err error) error {
	if err != nil {
		p.broken = fmt.Errorf("the game refuses the state at frame %d: %w", p.Frame(), err)
	}
	return p.broken
}

// note keeps the first difference since the game was last loaded.
func (p *Playback) note(result resim.Result) {
	if result == resim.Different && p.diverged == nil {
		p.diverged = &DivergedError{Frame: p.Frame() - 1}
		p.unreported = p.diverged
	}
}

// advance reads up to the next frame, and runs it.
func (p *Playback) advance() error {
	if p.runner.Over() {
		return io.EOF
	}
	for {
		item, err := p.file.Next()
		if err != nil {
			return err
		}
		result := p.runner.Apply(item)
		if p.file.Header.Snapshots && p.runner.Refusal() != nil {
			return p.breakIfRefused(p.runner.Refusal())
		}
		p.note(result)
		switch {
		case item == replayfile.FrameItem:
			if p.runner.Over() {
				p.overAt = p.Frame()
			}
			return nil
		case item == replayfile.EventItem && len(p.events) < maxListedEvents:
			p.events = append(p.events, p.file.Event)
		case item == replayfile.KeyframeItem && p.diverged != nil:
			if err := p.load(p.file.Keyframe.State); err != nil {
				return err
			}
		}
	}
}
