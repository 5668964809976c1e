package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Report says how far [Verify] came, with or without an error.
type Report struct {
	// Start is the recording's first frame: 0, unless its recorder joined late or
	// resumed a saved match.
	Start tandem.Frame
	// StoredStart means that the starting state was taken from the file, on trust,
	// and not made by the game.
	StoredStart bool
	// Frames is how many frames from Start were re-simulated and matched. Where
	// not every frame is hashed, those after the last matching hash do not count.
	Frames tandem.Frame
	// FinalHash is the hash of the last state. It is set only without an error.
	FinalHash uint64
}

// Verify re-simulates a recording in a game that newGame makes, and compares
// every hash and keyframe. Its memory does not grow with the recording's length.
//
// The error is nil; [ErrIncomplete], [ErrCorrupt] or [ErrVersion]; a
// [*DivergedError]; or a wrapped error of r or newGame. A game that panics or
// refuses the stored starting state has diverged, and the error also says why.
func Verify(r io.Reader, newGame func(tandem.Match) (tandem.Game, error)) (Report, error) {
	file, err := replayfile.NewReader(r)
	if err != nil {
		return Report{}, err
	}
	v := verifier{file: file, chain: file.Keyframe.Chain, frame: -1}
	v.report = Report{Start: file.Position(), StoredStart: !file.Fresh}
	if v.game, err = makeGame(newGame, file.Header.Match); err != nil {
		return v.report, fmt.Errorf("making the game: %w", err)
	}
	err = v.run()
	return v.report, err
}

func makeGame(newGame func(tandem.Match) (tandem.Game, error), match tandem.Match) (game tandem.Game, err error) {
	if panicked := gamecall.Catch(func() { game, err = newGame(match) }); panicked != nil {
		return nil, fmt.Errorf("it panicked: %v", panicked.Cause)
	}
	if game == nil && err == nil {
		return nil, errors.New("got neither a game nor an error")
	}
	return game, err
}

type verifier struct {
	file   *replayfile.Reader
	game   tandem.Game
	tick   tandem.Tick
	state  []byte
	chain  uint64
	frame  tandem.Frame // the last to run, or -1
	report Report
}

// run checks the whole file.
func (v *verifier) run() error {
	err := v.guard(v.checkStart)
	for err == nil {
		var item replayfile.Item
		item, err = v.file.Next()
		switch item {
		case replayfile.FrameItem:
			err = v.guard(v.checkFrame)
		case replayfile.KeyframeItem:
			err = v.guard(v.checkKeyframe)
		case replayfile.EndItem:
			return v.guard(v.checkEnd)
		}
	}
	return err
}

// guard makes a divergence of the game's panic, since its inputs may be anything.
// Reading is not guarded: a panic of the source is the caller's own.
func (v *verifier) guard(check func() error) (err error) {
	if panicked := gamecall.Catch(func() { err = check() }); panicked != nil {
		return fmt.Errorf("%w: it panicked: %v", v.judge(false), panicked.Cause)
	}
	return err
}

// judge takes the result of comparing the current state with the recording.
func (v *verifier) judge(same bool) error {
	before := max(v.frame-v.report.Start, 0)
	if !same {
		v.report.Frames = min(v.report.Frames, before)
		return &DivergedError{Frame: v.frame}
	}
	if v.frame >= 0 {
		v.report.Frames = before + 1
	}
	return nil
}

func (v *verifier) currentState() []byte {
	v.state = v.game.AppendState(v.state[:0])
	return v.state
}

func (v *verifier) checkStart() error {
	if !v.file.Fresh {
		if err := v.game.LoadState(v.file.Keyframe.State); err != nil {
			return fmt.Errorf("%w: it refuses the stored one: %w", v.judge(false), err)
		}
	}
	return v.judge(digest.State(v.currentState()) == v.file.StartHash)
}

func (v *verifier) checkFrame() error {
	frame := &v.file.Frame
	v.frame = frame.Number
	if frame.Stepped {
		v.tick.Frame, v.tick.Inputs, v.tick.Emitted = frame.Number, frame.Inputs, v.tick.Emitted[:0]
		v.game.Step(&v.tick)
	}
	if frame.HashMask == 0 {
		return nil
	}
	v.chain = digest.Chain(v.chain, digest.State(v.currentState()))
	if v.chain&frame.HashMask != frame.Hash {
		return v.judge(false)
	}
	v.report.Frames = frame.Number + 1 - v.report.Start
	return nil
}

func (v *verifier) checkKeyframe() error {
	keyframe := &v.file.Keyframe
	return v.judge(keyframe.Chain == v.chain && bytes.Equal(keyframe.State, v.currentState()))
}

func (v *verifier) checkEnd() error {
	err := v.judge(digest.State(v.currentState()) == v.file.FinalHash)
	if err == nil {
		v.report.FinalHash = v.file.FinalHash
	}
	return err
}
