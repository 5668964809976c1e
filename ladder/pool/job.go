package pool

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/call"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// stuckAfter is when a game's loop counts as hung. Its clients have given up by then.
const stuckAfter = 10 * time.Second

// These are variables only so that tests need not take long to reach them.
var (
	arrival = poolwire.Arrival
	maxTape = call.MaxRecording
)

// job is one match that a member has been given.
type job struct {
	id         string
	membership poolwire.Membership
	roster     poolwire.Roster
	keys       []ed25519.PublicKey
	cancel     context.CancelFunc
	changed    chan<- struct{}

	mu      sync.Mutex
	ready   bool
	present []string
	pulse   time.Time // of the game's loop, while that runs
}

// show says that players may come, and who is there.
func (j *job) show(present []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.ready || !slices.Equal(present, j.present) {
		j.ready, j.present = true, slices.Clone(present)
		wait.Nudge(j.changed)
	}
}

func (j *job) beat(now time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pulse = now
}

func (j *job) rest() { j.beat(time.Time{}) }

func (j *job) status() (_ poolwire.Running, stuck bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return poolwire.Running{ID: j.id, Ready: j.ready, Present: j.present}, !j.pulse.IsZero() && time.Since(j.pulse) > stuckAfter
}

// outcome is what the ladder is told of a match. Either part may be nil.
type outcome struct {
	report    *poolwire.Report
	recording []byte
}

func failed(format string, args ...any) outcome {
	return outcome{report: &poolwire.Report{Failure: problem.Printable(fmt.Sprintf(format, args...))}}
}

// unattended names those of the roster who are not among the accounts that came.
func (j *job) unattended(came []string) outcome {
	o := failed("nobody came")
	for _, p := range j.roster.Players {
		if slices.Contains(came, p.ID) {
			o.report.Failure = "not all players came"
		} else {
			o.report.Absent = append(o.report.Absent, p.Seat)
		}
	}
	return o
}

// attendance follows who is in a match that is being played, and says when to end it.
type attendance struct {
	roster   *poolwire.Roster
	began    time.Time
	here     [tandem.MaxPlayers]bool
	gone     map[tandem.Player]poolwire.Departure
	deserted time.Time // since when too few are here
}

func newAttendance(roster *poolwire.Roster, now time.Time) *attendance {
	a := &attendance{roster: roster, began: now, gone: map[tandem.Player]poolwire.Departure{}}
	for _, p := range roster.Players {
		a.here[p.Seat] = true
	}
	return a
}

func (a *attendance) note(seat tandem.Player, here, saidGoodbye bool, now time.Time) {
	if here {
		delete(a.gone, seat)
	} else if a.here[seat] {
		a.gone[seat] = poolwire.Departure{Seat: seat, Millis: now.Sub(a.began).Milliseconds(), TimedOut: !saidGoodbye}
	}
	a.here[seat] = here
}

// due reports whether the match has reached its greatest length, or has waited long enough for an
// opponent to come back. A casual match needs none, but it needs a player.
func (a *attendance) due(now time.Time) bool {
	var teams uint64
	for seat := range tandem.Player(a.roster.Seats) {
		if a.here[seat] {
			teams |= 1 << poolwire.Team(seat, a.roster.Seats, a.roster.Teams)
		}
	}
	if several := teams&(teams-1) != 0; several || teams != 0 && !a.roster.Ranked {
		a.deserted = time.Time{}
	} else if a.deserted.IsZero() {
		a.deserted = now
	}
	return now.Sub(a.began).Milliseconds() >= a.roster.MaxLengthMillis || !a.deserted.IsZero() && now.Sub(a.deserted).Milliseconds() >= a.roster.RejoinMillis
}

func (a *attendance) report(now time.Time) *poolwire.Report {
	return &poolwire.Report{Millis: now.Sub(a.began).Milliseconds(), Left: slices.Collect(maps.Values(a.gone))}
}

// tape is a recording in memory, which fails at the size that the ladder would refuse.
type tape struct {
	data []byte
	full bool
}

func (t *tape) Write(more []byte) (int, error) {
	if t.full = t.full || len(t.data)+len(more) >= maxTape; t.full {
		return 0, fmt.Errorf("a ladder takes recordings of under %d MiB", call.MaxRecording>>20)
	}
	t.data = append(t.data, more...)
	return len(more), nil
}
