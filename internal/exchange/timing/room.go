package timing

import (
	"time"

	"github.com/tandem/tandem"
)

const (
	// roomLasts is how long the least room counts, at least.
	roomLasts = time.Second
	// After a stall there is taken to be no room, for a while that grows with its length.
	warinessPerFrame = 2 * time.Second
	longestWariness  = 15 * time.Second
	// settling is the start of a match, whose stalls say nothing of its links.
	settling = 2 * time.Second
)

// room is the least number of frames that could run whenever new entries had come.
type room struct {
	least, before int // in the present span of roomLasts, and in the last
	spanEnd       time.Duration
	waryUntil     time.Duration
	complete      tandem.Frame
	stalls        int64
	firstAt       time.Duration
}

// NoteRoom takes how many frames have run, and how many are complete, before more run.
func (k *Keeper) NoteRoom(frames, complete tandem.Frame) {
	if r := &k.room; complete != r.complete {
		r.complete, r.least = complete, min(r.least, int(complete-frames)+k.cfg.Window)
	}
}

// Room is for how many frames this peer can go on without a packet, once it has had one. It is
// 0 unless its mode guesses that inputs repeat, and has been running well.
func (k *Keeper) Room(now time.Duration) int {
	r := &k.room
	if r.spanEnd == 0 {
		r.firstAt = now
	}
	if stalls := k.Stalls(); stalls > r.stalls {
		if now > r.firstAt+settling {
			r.waryUntil = min(max(r.waryUntil, now)+time.Duration(stalls-r.stalls)*warinessPerFrame, now+longestWariness)
		}
		r.stalls = stalls
	}
	if now >= r.spanEnd {
		r.least, r.before, r.spanEnd = 2*tandem.MaxWindow, r.least, now+roomLasts
	}
	if !k.cfg.Repeats || now < r.waryUntil {
		return 0
	}
	return min(r.least, r.before)
}
