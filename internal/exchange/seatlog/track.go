package seatlog

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

// Track is entries that travel in runs: a seat's log, or its holder's offers.
type Track struct {
	log     *inputbuf.History
	closed  bool         // the seat has no holder who may append
	end     tandem.Frame // if closed, the frame on which the holder left
	changes int
}

// History is for reading only.
func (t *Track) History() *inputbuf.History { return t.log }

// Next is the first frame that has no entry.
func (t *Track) Next() tandem.Frame { return t.log.Next() }

// Changes counts the entries so far that do not repeat the one before.
func (t *Track) Changes() int { return t.changes }

// SendableEnd is how far one run can go from first on. The absent entries after the
// holder's last need no sending. It is first if the track has forgotten that.
func (t *Track) SendableEnd(first tandem.Frame) tandem.Frame {
	switch {
	case first <= t.log.First():
		return first
	case t.closed:
		return min(first+wire.MaxRun, t.end+1)
	}
	return min(first+wire.MaxRun, t.log.Next())
}

func (t *Track) append(entry inputbuf.Entry) {
	f := t.log.Next()
	if len(entry.Extra) > 0 {
		t.closed, t.end = entry.Absent, f
	}
	if t.log.Append(entry); !t.log.Repeats(f) {
		t.changes++
	}
}
