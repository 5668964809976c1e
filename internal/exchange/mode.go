package exchange

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/play"
)

// Mode runs the game, with the methods in this file. It learns from Horizon how far
// it may, calls Sample before and Step for each frame, and Confirm for each that is final.
type Mode interface {
	// Advance takes in new inputs, runs up to due new frames, and returns how many.
	Advance(due int) int
	// Frame is the number of frames run.
	Frame() tandem.Frame
	play.States
}

// Sample reads the local inputs that must be known before frame f runs. Calling
// it again for the same frame does nothing.
func (e *Engine) Sample(f tandem.Frame) {
	if !e.sampler.Writing() {
		return
	}
	if last := e.keeper.LastInputFor(f); last >= e.sampler.Written() {
		if !e.sampler.Sample(last) {
			return
		}
		e.cadence.Hurry()
	}
	if e.logs.Complete() <= f {
		e.extendLogs()
	}
}

// Horizon is how many frames may have run, when up to window of them are guessed.
// Only a player guesses.
func (e *Engine) Horizon(window int) tandem.Frame {
	if e.life.Err() != nil {
		return 0
	}
	if e.life.Role() != lifecycle.Player {
		window = 0
	}
	horizon := e.logs.Complete() + tandem.Frame(window)
	if e.offering && e.sampler.Left() { // the relay may give us more frames, but we cannot guess those
		horizon = min(horizon, max(e.logs.Complete(), e.sampler.Written()-1))
	}
	return min(horizon, e.life.Limit())
}

// TakeOverruled returns the first frame that may have run on an input of our own which the relay
// has since replaced. If there is none, it is one that no match reaches.
func (e *Engine) TakeOverruled() tandem.Frame { return max(e.logs.TakeOverruled(), e.logs.Confirmed()) }

// Step runs frame f on the game as it stands. guesser may be nil if f is complete.
func (e *Engine) Step(f tandem.Frame, paused bool, guesser play.Guesser) play.Outcome {
	return e.runner.Step(f, paused, guesser)
}

// Confirm makes the next frame final. It has run on real inputs, and over is from
// its Outcome. The engine may ask the mode for the state after it.
func (e *Engine) Confirm(over bool) {
	state, hashed := e.runner.Confirm(over)
	if hashed && e.life.Role() == lifecycle.Player && len(e.members.All()) > 1 {
		e.detector.Keep(state)
	}
	if over {
		e.life.Finish(e.endpoint.Now(), e.logs.Confirmed())
		if e.sampler.Close() {
			e.cadence.Hurry()
		}
		e.judge.LastFrame()
	}
}

// Complete is the number of frames for which every input is held.
func (e *Engine) Complete() tandem.Frame { return e.logs.Complete() }

// Limit is the number of frames after which this session stops. It can fall below
// the number that have run, when a Finish is confirmed.
func (e *Engine) Limit() tandem.Frame { return e.life.Limit() }

// Log returns a seat's entries, and whether its holder has left. It is valid until
// the mode's next Restart.
func (e *Engine) Log(p tandem.Player) (log *inputbuf.History, closed bool) {
	return e.logs.Log(p), e.logs.Closed(p)
}

// ReportEffect passes news of an effect on to the front end.
func (e *Engine) ReportEffect(effect tandem.Effect, f tandem.Frame, status tandem.EffectStatus) {
	e.journal.Effect(tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
}

// RolledBack counts a rollback of so many frames.
func (e *Engine) RolledBack(depth int) {
	s := &e.stats
	s.Rollbacks, s.RolledBackFrames = s.Rollbacks+1, s.RolledBackFrames+int64(depth)
	s.RollbackDepth, s.MaxRollbackDepth = depth, max(s.MaxRollbackDepth, depth)
	e.recorder.RolledBack(depth)
}

// Fail ends the session when this Update is done. The first cause wins.
func (e *Engine) Fail(err error) { e.life.Fail(err) }
