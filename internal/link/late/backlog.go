package late

import (
	"bytes"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

// maxPressChanges is how often within MaxAge a finger can change a byte.
const maxPressChanges = 8

// backlog sheds values that wait, once skipping repeats has not been enough. It tells a stick's
// bytes from those of buttons by how often they change.
type backlog struct {
	frames   tandem.Frame // for which it has lasted
	thinning bool

	first, last tandem.Frame // of the values whose changes are counted
	changes     [tandem.MaxInput]uint16
}

// thin returns the value to play, of those from pick to newest.
func (b *backlog) thin(values *inputbuf.History, pick, newest, maxAge tandem.Frame, played []byte) tandem.Frame {
	if b.frames == 0 {
		*b = backlog{first: pick, last: pick}
	}
	b.frames++
	b.count(values, pick, newest)
	if b.frames > maxAge*3/2 {
		return newest
	}
	b.thinning = b.thinning || b.frames > maxAge || b.frames > maxAge/2 && !hasRepeat(values, pick, newest)
	for b.thinning && pick < newest && b.sameButtons(values.Data(pick), played, maxAge) {
		pick++
	}
	return pick
}

func (b *backlog) count(values *inputbuf.History, pick, newest tandem.Frame) {
	for b.last = max(b.last, pick); b.last < newest; b.last++ {
		value, next := values.Data(b.last), values.Data(b.last+1)
		for i := range min(len(value), len(next)) {
			if value[i] != next[i] {
				b.changes[i]++
			}
		}
	}
}

func (b *backlog) sameButtons(value, played []byte, maxAge tandem.Frame) bool {
	if len(value) != len(played) {
		return false
	}
	steps := b.last - b.first
	for i := range value {
		changes := tandem.Frame(b.changes[i])
		if stick := changes*maxAge > maxPressChanges*steps || 4*changes > 3*steps; !stick && value[i] != played[i] {
			return false
		}
	}
	return true
}

func hasRepeat(values *inputbuf.History, first, last tandem.Frame) bool {
	for f := first; f < last; f++ {
		if bytes.Equal(values.Data(f), values.Data(f+1)) {
			return true
		}
	}
	return false
}
