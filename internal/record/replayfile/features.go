package replayfile

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tandem/tandem"
)

// A file that needs more than inputs to be played says so before its start, in a record
// that stops a reader which does not know it.

// The features, as flags.
const (
	isVariable = 1 << iota
	hasSnapshots

	knownFeatures = isVariable | hasSnapshots
)

// maxWaitingTime closes a record of frames that come more slowly than the rate. It leaves
// room within a second for the recorder to notice that no further frame comes.
const maxWaitingTime = 500 * time.Millisecond

func (h Header) features() (flags int) {
	if h.Variable {
		flags |= isVariable
	}
	if h.Snapshots {
		flags |= hasSnapshots
	}
	return flags
}

func (r *Reader) readFeatures() error {
	flags := r.body.uvarint("list of features", math.MaxUint64)
	if flags == 0 {
		r.body.fail(errors.New("a record of features has none"))
		return r.records.corrupt(r.body.err)
	}
	if unknown := flags &^ knownFeatures; unknown != 0 {
		return fmt.Errorf("%w: it has the features %#x", ErrVersion, unknown)
	}
	r.Header.Variable, r.Header.Snapshots = flags&isVariable != 0, flags&hasSnapshots != 0
	return nil
}

// timing is the elapsed times of the frames that are not yet in a record.
type timing struct {
	on             bool
	next, previous time.Duration
	sum            time.Duration
	steps          encoder
}

// Elapsed gives the time that the next frame covers, which is otherwise 0.
func (w *Writer) Elapsed(d time.Duration) {
	switch {
	case w.stopped:
	case d < 0 || d > tandem.MaxElapsed:
		w.check(fmt.Errorf("frame %d covers %v, which is not from 0 to %v", w.at.next, d, tandem.MaxElapsed))
	case d != 0 && !w.times.on:
		w.check(fmt.Errorf("frame %d has an elapsed time, but the header has a fixed timestep", w.at.next))
	default:
		w.times.next = d
	}
}

func (t *timing) endFrame() {
	t.steps.varint(int64(t.next - t.previous))
	t.next, t.previous, t.sum = 0, t.next, t.sum+t.next
}

func (t *timing) moveTo(out *encoder) {
	out.raw(t.steps.buf)
	t.steps.reset()
	t.previous, t.sum = 0, 0
}

// times reads those of a record's frames.
func (d *decoder) times(dst []time.Duration, frames int) []time.Duration {
	var elapsed time.Duration
	for range frames {
		step := time.Duration(d.varint("elapsed time"))
		if step < -elapsed || step > tandem.MaxElapsed-elapsed {
			d.fail(fmt.Errorf("a frame's elapsed time is not from 0 to %v", tandem.MaxElapsed))
			step = 0
		}
		elapsed += step
		dst = append(dst, elapsed)
	}
	return dst
}
