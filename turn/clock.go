package turn

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tandem/tandem"
)

// Frames stand still while a peer is silent, but a turn's time must not. So each peer
// also times the turn by its own clock, and puts what the frames missed into its seats'
// logs, behind any orders that it was given meanwhile. The referee counts the least that
// those who are still to move report. Nobody can thus shorten another's turn, and orders that were
// given in time are in time, however late they arrive.

// claimsPerSecond bounds the reports: less than this share of a second is not worth one.
const claimsPerSecond = 4

func (pl *planner) keepTime(elapsed time.Duration, owed int64, paused bool) {
	r := pl.referee
	if pl.turn != r.Began {
		pl.turn, pl.spent, pl.claimed, pl.cameLate = r.Began, 0, 0, len(pl.queue.Seats()) == 0
	} else if !paused {
		pl.spent += elapsed
	}
	if r.Stage != planning {
		return
	}
	if pl.cameLate { // so its own clock has missed some of the turn
		others := func(p tandem.Player, _ *seat) bool { return !slices.Contains(pl.queue.Seats(), p) }
		pl.spent = max(pl.spent, r.duration(r.Waited+r.leastLost(others)))
	}
	pl.spent = pl.used()
	lost := min(int64(pl.spent/time.Millisecond)*r.rate/1000-r.Waited-owed, r.limit)
	if lost-pl.claimed <= r.rate/claimsPerSecond && (lost < r.limit || pl.claimed == lost) {
		return
	}
	for _, p := range pl.queue.Seats() {
		if waiting, _ := pl.queue.WaitingOf(p); waiting > 0 {
			return // so that reports do not pile up while the match stands still
		}
	}
	pl.claimed = lost
	for _, p := range pl.queue.Seats() {
		// Only the session's end refuses it.
		_ = pl.queue.Enqueue(p, binary.LittleEndian.AppendUint32(note(lostTime, r.Began), uint32(lost)))
	}
}

// used is the time that the turn's planning has taken, by whichever clock says more.
func (pl *planner) used() time.Duration {
	r := pl.referee
	agreed := r.duration(r.Waited + r.Lost)
	if pl.turn != r.Began {
		return agreed
	}
	return max(pl.spent, agreed)
}

func (pl *planner) timeLeft() (left time.Duration, limited bool) {
	r := pl.referee
	if r.Stage != planning || r.limit == 0 {
		return 0, false
	}
	return max(r.duration(r.limit)-pl.used(), 0), true
}

// Overtime implements the engine's Planner.
func (pl *planner) Overtime() time.Duration {
	if r := pl.referee; r.Waiting() && pl.turn == r.Began {
		return max(pl.spent-r.duration(r.limit), 0)
	}
	return 0
}
