//go:build !js

package play

import (
	"github.com/tandem/tandem"
)

// Late tells a [View] whose link gets stand-ins from the relay now. The zero value is ready.
type Late struct {
	counts [tandem.MaxPlayers]int64
	until  [tandem.MaxPlayers]tandem.Frame
	now    tandem.Frame
}

// Track takes the session's Stats.StandIns and Frame. A player stays late for linger frames
// after the count last grew, which should outlast the second that news of it may take.
func (l *Late) Track(standIns []int64, now, linger tandem.Frame) {
	l.now = now
	for p, count := range standIns {
		if count > l.counts[p] {
			l.until[p] = now + linger
		}
		l.counts[p] = count
	}
}

// Is reports whether p has lately had a stand-in.
func (l *Late) Is(p tandem.Player) bool { return l.now < l.until[p] }

// Count is how many p has had in all.
func (l *Late) Count(p tandem.Player) int64 { return l.counts[p] }
