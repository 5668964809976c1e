package play

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// CheckSize refuses a state that is too large to send.
func CheckSize(state []byte) error {
	return limit.Within("size of the state", len(state), 0, tandem.MaxState)
}

// Confirm makes the next frame final. It has run on real inputs, and over is from its
// Outcome. If the state after it was hashed, that is returned, as States gave it.
func (r *Runner) Confirm(over bool) (state []byte, hashed bool) {
	f, recorder := r.cfg.Logs.Confirmed(), r.cfg.Recorder
	if events := r.cfg.Logs.Confirm(); len(events) > 0 {
		r.emit(events)
	}
	if f < r.commandsUntil {
		r.refuseMissed(f)
	}
	hashed = digest.Checked(f, r.cfg.Header.HashEvery)
	if hashed {
		state = r.hash()
	}
	if recorder.Started() {
		r.record(f)
		if recorder.KeyframeDue() && !over {
			state = r.states.ConfirmedState()
			recorder.Keyframe(r.keyframe(state))
		}
	}
	if over && !hashed {
		state, hashed = r.hash(), true // peers compare the last frame whatever the interval
	}
	r.cfg.Chain.Mark(f + 1)
	return state, hashed
}

func (r *Runner) emit(events []tandem.Event) {
	for _, event := range events {
		r.cfg.Journal.Emit(event)
		// To a replay, waiting for a turn is a pause, and this one has not ended.
		if event.Kind == tandem.Resumed && r.Waiting() {
			r.cfg.Recorder.Event(tandem.Event{Kind: tandem.TurnBegan, Frame: event.Frame, Peer: tandem.NoPeer})
		}
	}
}

// refuseMissed tells of the commands that chose an earlier frame, and that a relay which keeps time could put only here.
func (r *Runner) refuseMissed(f tandem.Frame) {
	for p := range tandem.Player(len(r.inputs)) {
		if entry := r.cfg.Logs.Log(p).At(f); !entry.Absent {
			for _, chosen := range wire.MissedOn(wire.ReadExtra(entry.Extra).Commands, f) {
				r.cfg.Journal.Emit(tandem.Event{Kind: tandem.CommandRefused, Frame: chosen, Peer: tandem.NoPeer, Player: p, Err: tandem.ErrTooLate})
			}
		}
	}
}

func (r *Runner) hash() []byte {
	state := r.states.ConfirmedState()
	if len(state) > tandem.MaxState {
		r.cfg.Life.Fail(CheckSize(state))
	}
	r.cfg.Chain.Fold(state)
	return state
}

func (r *Runner) record(f tandem.Frame) {
	chain := r.cfg.Chain.Head()
	if r.cfg.Referee == nil { // else the inputs are still as it ruled
		if r.cfg.Logs.Repeats(f) && r.cfg.Recorder.Repeat(chain) {
			return
		}
		r.gather(f, nil, &Outcome{})
	}
	r.cfg.Recorder.Frame(r.inputs, chain)
}

// StartRecording begins with the confirmed state. If fresh, that is the one which the
// game makes from the match.
func (r *Runner) StartRecording(state []byte, fresh bool) {
	r.cfg.Recorder.Start(r.cfg.Record, r.cfg.Header, r.keyframe(state), fresh)
}

func (r *Runner) keyframe(state []byte) replayfile.Keyframe {
	logs := r.cfg.Logs
	return replayfile.Keyframe{
		Frame: logs.Confirmed(), State: state, Chain: r.cfg.Chain.Head(),
		Seats: logs.AppendPresent(r.present[:0]), Paused: logs.Paused() || r.Waiting(),
	}
}
