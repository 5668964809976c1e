package replay

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay/internal/resim"
)

// Report says how far [Verify] came, with or without an error.
type Report struct {
	// Start is the recording's first frame: 0, unless its recorder joined late or
	// resumed a saved match.
	Start tandem.Frame
	// StoredStart means that a state was taken from the file, on trust, and not made by the
	// game: the starting one, or one that replaced the game's between two frames, as when an
	// offline session loads one or an admin changes a server's settings.
	StoredStart bool
	// Loads counts the latter.
	Loads int
	// OnTrust means that nothing was re-simulated: the recording is of a game that is not
	// deterministic, and has the server's states in place of hashes. Verify then shows only that
	// the file is sound and that the game loads them, and not that the inputs lead to them.
	// StoredStart is set too, and Frames are those up to the last state that was loaded.
	OnTrust bool
	// Snapshots counts those states, beside the start and the keyframes. None counts among Loads.
	Snapshots int
	// Frames is how many frames from Start were re-simulated and matched. Where
	// not every frame is hashed, those after the last matching hash do not count.
	Frames tandem.Frame
	// Variable means that each frame has its own [tandem.Tick.Elapsed]. Elapsed is then their sum over Frames.
	Variable bool
	Elapsed  time.Duration
	// FinalHash is the hash of the last state. It is set only without an error.
	FinalHash uint64
	// Relay is nil unless a relay made the recording. Frames and FinalHash are then as
	// of the last frame that a player's report bears out.
	Relay *RelayReport
}

// Verify re-simulates a recording in a game that newGame makes, and compares
// every hash and keyframe. Its memory does not grow with the recording's length.
//
// The error is nil; [ErrIncomplete], [ErrCorrupt] or [ErrVersion]; a
// [*DivergedError]; or a wrapped error of r or newGame. A game that panics or
// refuses a stored state has diverged, and the error also says why.
// [RelayReport] has the rules for a relay's recording.
func Verify(r io.Reader, newGame func(tandem.Match) (tandem.Game, error)) (Report, error) {
	file, err := replayfile.NewReader(r)
	if err != nil {
		return Report{}, err
	}
	report := Report{Start: file.Position(), StoredStart: !file.Fresh, OnTrust: file.Header.Snapshots, Variable: file.Header.Variable}
	if file.Header.Relayed {
		report.Relay = &RelayReport{Partial: file.Header.Partial}
	}
	game, err := makeGame(newGame, file.Header.Match)
	if err != nil {
		return report, fmt.Errorf("making the game: %w", err)
	}
	v := verifier{file: file, runner: resim.New(game, file), report: report}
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

// verifier stops at the first difference, and counts the frames that matched.
type verifier struct {
	file    *replayfile.Reader
	runner  resim.Runner
	reading bool // a panic now is the source's, not the game's
	report  Report
}

// run checks the whole file. The game's inputs may be anything, so its panic is a
// divergence; the source's is the caller's own. One guard covers the whole loop,
// since a guard for each frame would slow a small game's verification.
func (v *verifier) run() (err error) {
	panicked := gamecall.Catch(func() { err = v.checkAll() })
	switch {
	case panicked == nil:
		return err
	case v.reading:
		panic(panicked.Cause)
	}
	return fmt.Errorf("%w: it panicked: %v", v.diverged(), panicked.Cause)
}

func (v *verifier) checkAll() error {
	if !v.file.Fresh {
		if err := v.runner.Load(v.file.Keyframe.State); err != nil {
			return fmt.Errorf("%w: it refuses the stored one: %w", v.diverged(), err)
		}
	}
	if v.runner.CheckStart(v.runner.State()) == resim.Different {
		return v.diverged()
	}
	if v.file.Header.Relayed {
		return v.checkRelayed()
	}
	for elapsed := time.Duration(0); ; {
		item, err := v.next()
		if err != nil {
			return err
		}
		if item == replayfile.FrameItem {
			elapsed += v.file.Frame.Elapsed
		}
		switch v.runner.Apply(item) {
		case resim.Different:
			if refusal := v.runner.Refusal(); refusal != nil {
				return fmt.Errorf("%w: it refuses a stored state: %w", v.diverged(), refusal)
			}
			return v.diverged()
		case resim.Same:
			v.report.Frames, v.report.Elapsed = v.runner.Frame()-v.report.Start, elapsed
		case resim.Trusted:
			v.report.Frames, v.report.Elapsed = v.runner.Frame()-v.report.Start, elapsed
			if item != replayfile.KeyframeItem {
				v.report.Snapshots++
			}
			continue
		}
		switch item {
		case replayfile.LoadItem:
			v.report.StoredStart, v.report.Loads = true, v.report.Loads+1
		case replayfile.EndItem:
			v.report.FinalHash = v.file.FinalHash
			return nil
		}
	}
}

func (v *verifier) next() (replayfile.Item, error) {
	v.reading = true
	item, err := v.file.Next()
	v.reading = false
	return item, err
}

// diverged blames the last frame that was read, which then does not count as
// matched, or else the starting state.
func (v *verifier) diverged() error {
	last := v.file.Position() - 1
	if last < v.report.Start {
		return &DivergedError{Frame: -1}
	}
	if v.report.Frames > last-v.report.Start {
		v.report.Frames, v.report.Elapsed = last-v.report.Start, v.report.Elapsed-v.file.Frame.Elapsed
	}
	return &DivergedError{Frame: last}
}
