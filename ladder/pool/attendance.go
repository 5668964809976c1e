package pool

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// attendance follows who is in a match that is being played, and says when to end it. In a ranked match
// all of a player's absences share one allowance, or a loser could keep leaving and coming back.
type attendance struct {
	roster   *poolwire.Roster
	began    time.Time
	seats    []presence
	lastExit time.Time // when a player last went
}

type presence struct {
	here, played bool
	departure    poolwire.Departure // the latest
	since        time.Time          // when that was noticed
	away         time.Duration      // in earlier absences
}

func newAttendance(roster *poolwire.Roster, now time.Time) *attendance {
	a := &attendance{roster: roster, began: now, seats: make([]presence, roster.Seats)}
	for _, p := range roster.Players {
		a.seats[p.Seat] = presence{here: true, played: true}
	}
	return a
}

func (a *attendance) rejoin() time.Duration {
	return time.Duration(a.roster.RejoinMillis) * time.Millisecond
}

// barred reports whether a seat's player has been away for too long to come back.
func (a *attendance) barred(seat tandem.Player, now time.Time) bool {
	p := &a.seats[seat]
	return a.roster.Ranked && !p.here && p.away+now.Sub(p.since) >= a.rejoin()
}

func (a *attendance) enter(seat tandem.Player, now time.Time) {
	if p := &a.seats[seat]; !p.here {
		p.here, p.played, p.away = true, true, p.away+now.Sub(p.since)
	}
}

// exit takes the silence that came before, which is 0 after a goodbye.
func (a *attendance) exit(seat tandem.Player, silence time.Duration, now time.Time) {
	if p := &a.seats[seat]; p.here {
		p.here, p.since = false, now
		p.departure = poolwire.Departure{Seat: seat, Millis: max(now.Sub(a.began)-silence, 0).Milliseconds(), TimedOut: silence > 0}
		a.lastExit = now
	}
}

func (a *attendance) present() (players int) {
	for _, p := range a.seats {
		if p.here {
			players++
		}
	}
	return players
}

func (a *attendance) tooLong(now time.Time) bool {
	return now.Sub(a.began).Milliseconds() >= a.roster.MaxLengthMillis
}

// deserted reports whether too few are left to wait for. A ranked match also ends when its last
// player goes, or one who had given up could come back and win it; unless all may have lost the server.
func (a *attendance) deserted(now time.Time) bool {
	if !a.roster.Ranked {
		return a.present() == 0 && now.Sub(a.lastExit) >= a.rejoin()
	}
	decided := !a.contested(func(seat tandem.Player) bool { return !a.barred(seat, now) })
	// The ladder must see that the rest stayed on, and did not all lose the server at once.
	return decided && now.Sub(a.lastExit) >= 3*time.Second || a.present() == 0 && !a.allTimedOutAtOnce()
}

func (a *attendance) allTimedOutAtOnce() bool {
	last := slices.MaxFunc(a.seats, func(p, q presence) int { return cmp.Compare(p.departure.Millis, q.departure.Millis) }).departure
	return last.TimedOut && slices.ContainsFunc(a.seats, func(p presence) bool {
		return a.team(p.departure.Seat) != a.team(last.Seat) && last.Millis-p.departure.Millis <= poolwire.OutageMillis
	})
}

func (a *attendance) team(seat tandem.Player) int {
	return poolwire.Team(seat, a.roster.Seats, a.roster.Teams)
}

// contested reports whether the seats that pass a test are of more than one team.
func (a *attendance) contested(counts func(tandem.Player) bool) bool {
	var teams uint64
	for seat := range tandem.Player(len(a.seats)) {
		if counts(seat) {
			teams |= 1 << a.team(seat)
		}
	}
	return teams&(teams-1) != 0
}

func (a *attendance) report(now time.Time) *poolwire.Report {
	report := &poolwire.Report{Millis: now.Sub(a.began).Milliseconds()}
	for _, p := range a.seats {
		if p.played && !p.here {
			report.Left = append(report.Left, p.departure)
		}
	}
	return report
}
