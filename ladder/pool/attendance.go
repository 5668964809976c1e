package pool

import (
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
	goodbye  bool      // it said so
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
		a.lastExit, a.goodbye = now, silence == 0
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

// deserted reports whether too few are left to wait for. A ranked match also ends with its last
// player's goodbye, or one who had given up could come back and win it.
func (a *attendance) deserted(now time.Time) bool {
	if !a.roster.Ranked {
		return a.present() == 0 && now.Sub(a.lastExit) >= a.rejoin()
	}
	var teams uint64
	for seat := range tandem.Player(len(a.seats)) {
		if !a.barred(seat, now) {
			teams |= 1 << poolwire.Team(seat, a.roster.Seats, a.roster.Teams)
		}
	}
	// The ladder must see that the rest stayed on, and did not all lose the server at once.
	return teams&(teams-1) == 0 && now.Sub(a.lastExit) >= 3*time.Second || a.present() == 0 && a.goodbye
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
