package authority

import (
	"encoding/binary"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// Lag is how far in the past a player's view lay, in sixteenths of a frame. It
// travels in the game's own input, so the replay has it, and where nothing lags,
// as for a bot or in another mode, it is simply 0. A client can claim any Lag;
// [History] bounds what that gains.
type Lag uint16

const lagPerFrame = 16

// Append appends the lag as two bytes.
func (l Lag) Append(dst []byte) []byte { return binary.LittleEndian.AppendUint16(dst, uint16(l)) }

// ReadLag reads what Append wrote from the start of data. It is 0 if data is too short.
func ReadLag(data []byte) Lag {
	if len(data) < 2 {
		return 0
	}
	return Lag(binary.LittleEndian.Uint16(data))
}

// History remembers where things were, so that Step can judge a shot by what the
// shooter saw. It belongs in the game's state, which is what lets a replay verify,
// and package state can save it. A View should replace it by the zero History.
type History[T any] struct {
	next   tandem.Frame // after the newest recorded
	count  int32
	frames []T // by frame, modulo their number
}

// Record notes how things stand before frame f runs, so call it first in Step. It
// keeps now, which must share no memory that changes later. rewind is the most
// frames that Seen can go back.
func (h *History[T]) Record(f tandem.Frame, rewind int, now T) {
	if size := max(rewind, 0) + 1; len(h.frames) != size {
		*h = History[T]{frames: make([]T, size)}
	}
	if f != h.next {
		h.count = 0
	}
	h.next, h.count = f+1, min(h.count+1, int32(len(h.frames)))
	*h.at(f) = now
}

func (h *History[T]) at(f tandem.Frame) *T { return &h.frames[uint64(f)%uint64(len(h.frames))] }

// Seen returns what a player with this lag saw on the frame last recorded: the
// given fraction of the way between two records. A lag beyond the oldest gets the
// oldest, and an empty History gives zero values.
func (h *History[T]) Seen(lag Lag) (from, to T, fraction fixed.Num) {
	held := min(int(h.count), len(h.frames))
	if held <= 0 {
		return from, to, 0
	}
	back := min(int(lag), (held-1)*lagPerFrame)
	later, part := h.next-1-tandem.Frame(back/lagPerFrame), back%lagPerFrame
	if part == 0 {
		return *h.at(later), *h.at(later), 0
	}
	return *h.at(later - 1), *h.at(later), fixed.One / lagPerFrame * fixed.Num(lagPerFrame-part)
}
