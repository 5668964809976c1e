// Package resim runs a recording through a game, and compares the two.
package resim

import (
	"bytes"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Result is how the game's state compares with the recorded one.
type Result uint8

const (
	Unchecked Result = iota // nothing was compared
	Same
	Different
	Trusted // the game has loaded a state of a file with snapshots
)

// Runner keeps a game in step with a reader. The caller reads, hands it every item,
// and decides what a difference or a panic of the game means.
//
// Its invariant: the game's state is the one before Frame, and until a result is
// Different the running hash covers every checked frame so far, as the recorder's
// did. From then on frames run unchecked. After a panic or a failed Load, nothing
// holds until the next Load.
//
// A relay's file has nothing to compare, but for a [Jury], and may have frames after
// the match's end, which the caller must not apply. In a file with snapshots, the game
// loads each state in place of being compared with it.
type Runner struct {
	game tandem.Game
	file *replayfile.Reader

	frame    tandem.Frame
	chain    uint64
	diverged bool
	tick     tandem.Tick
	state    []byte // scratch
	refusal  error
	loadedAt tandem.Frame // where the game last had a state from the file

	// For a relay's file only.
	finisher  tandem.Finisher
	over      bool
	stateHash uint64 // of the latest state in the running hash
}

// New returns a Runner at the start of file.
func New(game tandem.Game, file *replayfile.Reader) Runner {
	r := Runner{game: game, file: file}
	if file.Header.Relayed {
		r.finisher, _ = tandem.As[tandem.Finisher](game)
	}
	r.Reset()
	r.ClearTick()
	return r
}

// Reset takes the game, as it is, to be at the reader's start or latest keyframe.
func (r *Runner) Reset() {
	r.frame, r.chain, r.diverged, r.over = r.file.Keyframe.Frame, r.file.Keyframe.Chain, false, false
	r.refusal, r.loadedAt = nil, r.frame
}

// Load is Reset for a game that first needs the state of that point. The error is
// the game's.
func (r *Runner) Load(state []byte) error {
	r.Reset()
	return r.game.LoadState(state)
}

// Refusal returns the game's error, if it has refused a state since the last Reset.
func (r *Runner) Refusal() error { return r.refusal }

// Frame returns the next frame to run.
func (r *Runner) Frame() tandem.Frame { return r.frame }

// Over reports whether the match in a relay's file has ended.
func (r *Runner) Over() bool { return r.over }

// Tick returns the last frame's inputs and effects. It is valid until the reader or
// the Runner moves on.
func (r *Runner) Tick() tandem.Tick { return r.tick }

// ClearTick leaves Tick with only the next frame's number.
func (r *Runner) ClearTick() { r.tick = gamecall.Tick(r.frame, nil, r.tick.Emitted) }

// State returns the game's state, which is valid until the next call of any method.
func (r *Runner) State() []byte {
	r.state = r.game.AppendState(r.state[:0])
	return r.state
}

// CheckStart compares state with the one that the recording starts from.
func (r *Runner) CheckStart(state []byte) Result {
	return r.result(digest.State(state) == r.file.StartHash)
}

// Apply takes the item that the reader has just read. It runs a frame, unless that
// is paused, and compares any hash or state that the item holds.
func (r *Runner) Apply(item replayfile.Item) Result {
	switch item {
	case replayfile.FrameItem:
		frame := &r.file.Frame
		r.tick.Frame, r.tick.Inputs, r.tick.Emitted = frame.Number, frame.Inputs, r.tick.Emitted[:0]
		r.tick.Elapsed = frame.Elapsed
		if frame.Stepped {
			r.game.Step(&r.tick)
		}
		r.frame++
		if r.file.Header.Relayed {
			r.hashAsPlayer(frame)
		}
		if frame.Stored {
			return r.take(frame.State)
		}
		if frame.HashMask == 0 || r.diverged {
			return Unchecked
		}
		r.chain = digest.Chain(r.chain, digest.State(r.State()))
		return r.result(r.chain&frame.HashMask == frame.Hash)
	case replayfile.KeyframeItem:
		keyframe := &r.file.Keyframe
		if r.file.Header.Snapshots {
			return r.take(keyframe.State)
		}
		return r.result(keyframe.Chain == r.chain && bytes.Equal(keyframe.State, r.State()))
	case replayfile.LoadItem:
		return r.take(r.file.Loaded)
	case replayfile.EndItem:
		if h := &r.file.Header; !h.Relayed && (!h.Snapshots || r.loadedAt == r.frame) {
			return r.result(digest.State(r.State()) == r.file.FinalHash)
		}
	}
	return Unchecked
}

// take has the game load a state, and leaves the running hash alone.
func (r *Runner) take(state []byte) Result {
	if err := r.game.LoadState(state); err != nil {
		r.refusal = err
		return r.result(false)
	}
	if r.loadedAt = r.frame; r.file.Header.Snapshots {
		return Trusted
	}
	return Unchecked
}

// hashAsPlayer keeps the running hash as a session does, which hashes the last frame
// whatever the interval. The state comes first, as a wasm game sends it with the step.
func (r *Runner) hashAsPlayer(frame *replayfile.Frame) {
	checked := digest.Checked(frame.Number, r.file.Header.HashEvery)
	if checked {
		r.fold()
	}
	r.over = frame.Finishes || frame.Stepped && r.finisher != nil && r.finisher.Over()
	if r.over && !checked {
		r.fold()
	}
}

func (r *Runner) fold() {
	r.stateHash = digest.State(r.State())
	r.chain = digest.Chain(r.chain, r.stateHash)
}

func (r *Runner) result(same bool) Result {
	if same {
		return Same
	}
	r.diverged = true
	return Different
}
