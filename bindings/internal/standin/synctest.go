package standin

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// syncTest plays alone, and every so many frames runs them again.
type syncTest struct {
	stage
	distance, checked tandem.Frame
	added             inputs
	told              bool
}

// SyncTest is ggpo_start_synctest.
func SyncTest(cfg Config, frames int) (Session, error) {
	frames = max(frames, 1)
	if err := limit.Within("number of frames", frames, 1, tandem.MaxWindow); err != nil {
		return nil, err
	}
	s, err := newStage(cfg, frames+1)
	if err != nil {
		return nil, err
	}
	return &syncTest{stage: s, distance: tandem.Frame(frames), added: s.newInputs()}, nil
}

// AddPlayer counts handles from 0, as GGPO does here and only here.
func (t *syncTest) AddPlayer(p Player) (Handle, Code) {
	if p.Number < 1 || p.Number > t.Players {
		return -1, PlayerOutOfRange
	}
	return Handle(p.Number - 1), OK
}

func (*syncTest) Disconnect(Handle) Code     { return OK }
func (*syncTest) Stats(Handle) (Stats, Code) { return Stats{}, OK }

func (t *syncTest) Idle() Code {
	if !t.told {
		t.told = true
		t.tell(Running)
		t.deliver()
	}
	return OK
}

func (t *syncTest) AddLocalInput(player Handle, input []byte) Code {
	switch {
	case t.busy: // GGPO takes it, and forgets it
		return OK
	case !t.running:
		return NotSynchronized
	case player < 0 || int(player) >= t.Players:
		return InvalidPlayerHandle
	}
	seat := t.added.data[int(player)*t.InputSize:][:t.InputSize]
	clear(seat[copy(seat, input):])
	return OK
}

func (t *syncTest) Synchronize(dst []byte) (int, Code) {
	switch {
	case t.replaying:
	case t.busy:
		return 0, InRollback
	default:
		t.begin()
		copy(t.at(t.frame).used.data, t.added.data)
	}
	return t.give(dst)
}

func (t *syncTest) Advance() Code {
	switch {
	case t.replaying:
		return t.stepAgain()
	case t.busy:
		return InRollback
	case !t.begun:
		return NotSynchronized
	}
	clear(t.added.data)
	if t.step(); t.frame == t.checked+t.distance && !t.check() {
		return GeneralFailure
	}
	return OK
}

// check runs the frames since the last check again, and reports whether each gave the same state.
func (t *syncTest) check() (same bool) {
	var first State
	same = true
	t.replay(t.checked, func(f tandem.Frame) {
		first, t.at(f+1).before = t.at(f+1).before, State{}
	}, func(f tandem.Frame) {
		second := t.at(f + 1).before
		if first.Checksum != second.Checksum || t.CompareBytes && !bytes.Equal(t.Game.Bytes(first), t.Game.Bytes(second)) {
			same = false
			t.report(f, first, second)
		}
		t.free(&first)
	})
	t.checked = t.frame
	return same
}

func (t *syncTest) report(f tandem.Frame, first, second State) {
	if t.desync >= 0 {
		return
	}
	const folder = "synclogs"
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.warnf("%v", err)
	}
	file := filepath.Join(folder, fmt.Sprintf("state-%04d-", f+1))
	t.Game.Log(file+"original.log", first)
	t.Game.Log(file+"replay.log", second)
	t.noteDesync(f, "abort", fmt.Sprintf("gave another state when it ran again (checksums %d and %d); log_game_state was asked for %s*.log", first.Checksum, second.Checksum, file))
}
