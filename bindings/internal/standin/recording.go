package standin

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
)

// recording is the source that is a replay. A Playback hashes a state as soon as it has called Step,
// when this game has yet to run the frame. So one reads the inputs, and a second follows the game.
type recording struct {
	*stage
	file           *os.File
	ahead, checker *replay.Playback
	target         *inputs      // of the first one's Step, or nil
	checked        tandem.Frame // how many frames the checker has stepped
	announced      bool
	err            error
}

func openRecording(s *stage) (source, error) {
	file, err := os.Open(s.Play)
	if err != nil {
		return nil, err
	}
	r := &recording{stage: s, file: file}
	if r.ahead, err = replay.Open(file, r.start); err == nil {
		r.checker, err = replay.Open(file, r.start)
	}
	if err != nil {
		r.close()
		return nil, fmt.Errorf("%s: %w", s.Play, err)
	}
	return r, nil
}

func (r *recording) start(m tandem.Match) (tandem.Game, error) {
	if !strings.HasPrefix(m.Version, "GGPO") {
		return nil, errors.New("it is not the recording of a GGPO game")
	}
	if m.Version != r.version() || len(m.Seats) != r.Players {
		return nil, fmt.Errorf("it has %d players and is of %q, but this game has %d and is of %q", len(m.Seats), m.Version, r.Players, r.version())
	}
	return r, nil
}

func (r *recording) poll() error {
	if !r.announced {
		r.announced = true
		r.tellConnected(0)
		r.tell(Synchronized, 0)
		r.tell(Running)
	}
	return r.err
}

func (r *recording) next(into *inputs) bool {
	r.target = into
	for r.err == nil && r.ahead.Frame() <= r.frame {
		if err := r.ahead.Step(); errors.Is(err, io.EOF) {
			r.err = tandem.ErrEnded
		} else if _, diverged := errors.AsType[*replay.DivergedError](err); !diverged && err != nil { // its hashes mean nothing
			r.err = fmt.Errorf("%s: %w", r.Play, err)
		}
	}
	r.target = nil
	return r.err == nil
}

func (r *recording) check() {
	if diverged, ok := errors.AsType[*replay.DivergedError](r.checker.Step()); ok {
		r.noteDesync(diverged.Frame, "abort", "gave another state in the recording")
	}
}

func (r *recording) close() { _ = r.file.Close() }

func (r *recording) Step(t *tandem.Tick) {
	if r.target != nil {
		r.target.take(t)
	} else {
		r.checked = t.Frame + 1
	}
}

func (r *recording) AppendState(dst []byte) []byte { return append(dst, r.stateAfter(r.checked)...) }

// LoadState is given a keyframe after a divergence, which cannot help this game.
func (r *recording) LoadState([]byte) error { return nil }
