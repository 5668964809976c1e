// Package late has the rule for held input that arrives after its frame has run.
package late

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/pace"
)

// MaxAge is how old a held value may be when it is played, and how long the last is
// repeated when no more come.
const MaxAge = 500 * time.Millisecond

// Queue plays one player's held values in order, none before its own frame. Each distinct
// one under MaxAge old gets at least a frame, and repeats are skipped to catch up. Where
// that is not enough, as beside a moving stick, a value soon counts as a repeat if its buttons are.
type Queue struct {
	maxAge  tandem.Frame
	hold    tandem.Frame // for how long the last value is repeated
	next    tandem.Frame // the first value that is neither played nor skipped
	silent  tandem.Frame // frames in a row without a new value
	backAt  tandem.Frame // the last that ended a long silence
	backlog backlog
}

// New returns a queue whose first value is for frame first.
func New(rate pace.Rate, first tandem.Frame) Queue {
	return Queue{maxAge: rate.Frames(MaxAge), hold: rate.Frames(MaxAge), next: first, backAt: first}
}

// SetLimits says how many frames MaxAge is, and for how many the last value is repeated.
func (q *Queue) SetLimits(maxAge, hold tandem.Frame) { q.maxAge, q.hold = maxAge, hold }

// Next is the first value that is neither played nor skipped.
func (q *Queue) Next() tandem.Frame { return q.next }

// Pick returns the held input for frame f, given that last was played on the frame before.
// The values before frame arrived are there, from Next on. Call it once for each frame.
func (q *Queue) Pick(values *inputbuf.History, arrived, f tandem.Frame, last []byte) []byte {
	newest := min(arrived-1, f)
	if q.next > newest {
		if q.silent++; q.silent > q.hold {
			return nil
		}
		return last
	}
	if q.silent > q.hold {
		q.backAt = f
	}
	pick := q.choose(values, newest, f, last)
	q.next, q.silent = pick+1, 0
	// What ends an outage is stale. But on a link that is always this slow, nothing newer will come.
	if f-pick >= q.maxAge && f-q.backAt < 2*q.maxAge {
		return nil
	}
	return values.Data(pick)
}

func (q *Queue) choose(values *inputbuf.History, newest, f tandem.Frame, last []byte) tandem.Frame {
	pick := max(q.next, min(max(f-q.maxAge+1, values.First()), newest))
	for pick < newest && bytes.Equal(values.Data(pick), last) {
		pick++
	}
	if pick < newest {
		pick = q.backlog.thin(values, pick, newest, q.maxAge, last)
	}
	if pick == newest {
		q.backlog.frames = 0
	}
	return pick
}
