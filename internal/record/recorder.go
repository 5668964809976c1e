// Package record writes a running match into a replay.
package record

import (
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// idleFlush is how long frames that have stopped coming may wait unwritten.
const idleFlush = 300 * time.Millisecond

// Recorder is given confirmed frames in order, each after its events. A recording
// never ends a match: after a failed write it does nothing, and the game is told
// once. The zero value records nothing, as does one that was started without a writer.
type Recorder struct {
	writer   *replayfile.Writer
	reported bool // the game has been told of the failure

	frames  tandem.Frame  // as of the last FlushIfIdle
	flushAt time.Duration // 0 if nothing waits

	sampler Sampler
}

// Start writes the header and the first keyframe to dst, unless that is nil. If
// fresh, the state is the one that the game makes from the match, and is left out.
func (r *Recorder) Start(dst io.Writer, header replayfile.Header, start replayfile.Keyframe, fresh bool) {
	if dst != nil {
		r.writer = replayfile.NewWriter(dst, header, start, fresh)
	}
}

// Started reports whether there is a recording. Frame, Repeat, KeyframeDue and
// Keyframe need one, so that a match without one need not prepare their arguments.
func (r *Recorder) Started() bool { return r.writer != nil }

// Event records an event. One that changes a seat or the pause must come just before its frame.
func (r *Recorder) Event(event tandem.Event) {
	if r.writer != nil {
		r.writer.Event(event)
	}
}

// Elapsed gives the time that the next frame covers, in a recording that is Variable.
func (r *Recorder) Elapsed(d time.Duration) {
	if r.writer != nil {
		r.writer.Elapsed(d)
	}
}

// Frame records the next frame. chain is the hash chain after it.
func (r *Recorder) Frame(inputs []tandem.Input, chain uint64) { r.writer.Frame(inputs, chain) }

// Repeat is a cheaper Frame for one with the held inputs of the one before, and no
// commands. If it reports false, Frame is needed after all.
func (r *Recorder) Repeat(chain uint64) bool { return r.writer.Repeat(chain) }

// KeyframeDue reports whether a keyframe should follow the last frame.
func (r *Recorder) KeyframeDue() bool { return r.writer.KeyframeDue() }

// Keyframe records the state before the next frame.
func (r *Recorder) Keyframe(k replayfile.Keyframe) { r.writer.Keyframe(k) }

// Load records that the state was replaced before the next frame.
func (r *Recorder) Load(state []byte) {
	if r.writer != nil {
		r.writer.Load(state)
	}
}

// State records the game's state as it is now. With Snapshots, call it right after the Frame
// whose result it is, and before any Event or Keyframe. In any recording, it may also be called
// between frames, for a state that was changed outside Step.
func (r *Recorder) State(state []byte) {
	if r.writer != nil {
		r.writer.State(state)
	}
}

// FlushIfIdle writes what is waiting once the number of frames has stood still for
// a while, so that a crash during a stall loses nothing.
func (r *Recorder) FlushIfIdle(now time.Duration, frames tandem.Frame, rate pace.Rate) {
	switch {
	case r.writer == nil:
	case frames != r.frames:
		r.frames, r.flushAt = frames, now+rate.Period()+idleFlush
	case r.flushAt != 0 && now >= r.flushAt:
		r.flushAt = 0
		r.writer.Flush()
	}
}

// RolledBack notes a rollback, for the next sample.
func (r *Recorder) RolledBack(depth int) { r.sampler.RolledBack(depth) }

// SampleDue reports whether it is time for Sample.
func (r *Recorder) SampleDue(now time.Duration) bool {
	return r.writer != nil && r.sampler.Due(now)
}

// Sample records what [Sampler.Take] gives.
func (r *Recorder) Sample(now time.Duration, f tandem.Frame, totals *tandem.Stats, worst tandem.PeerStats) {
	r.writer.Network(r.sampler.Take(now, f, totals, worst))
}

// End completes the recording. stateHash is called for the hash of the last state.
func (r *Recorder) End(stateHash func() uint64) {
	if r.writer != nil {
		r.writer.End(stateHash())
	}
}

// Err is the recording's first error.
func (r *Recorder) Err() error {
	if r.writer == nil {
		return nil
	}
	return r.writer.Err()
}

// Reported reports whether ReportFailure has told of an error.
func (r *Recorder) Reported() bool { return r.reported }

// ReportFailure appends a RecordingFailed event on frame f, if there is an error
// that it has not told of yet.
func (r *Recorder) ReportFailure(events *[]tandem.Event, f tandem.Frame) {
	if err := r.Err(); err != nil && !r.reported {
		r.reported = true
		*events = append(*events, tandem.Event{Kind: tandem.RecordingFailed, Frame: f, Peer: tandem.NoPeer, Err: err})
	}
}
