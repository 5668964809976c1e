package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const stayed = math.MaxInt64

// Evidence is what a server reported, or a re-simulation showed.
type Evidence struct {
	poolwire.Report
	// Desynced are those whose hashes were false. That changes no result, which the inputs decide.
	Desynced []tandem.Player
	// Source is how a result is known, in words. Forfeit, if set, is why some count as having left.
	Source, Forfeit string
}

// Check refuses a report that does not fit the match.
func (m *Match) Check(report poolwire.Report) error {
	seats := slices.Clone(report.Absent)
	for _, d := range report.Left {
		seats = append(seats, d.Seat)
	}
	switch n := m.Rules.Seats; {
	case len(report.Ranks) > 0 && (len(report.Ranks) != n || slices.Min(report.Ranks) < 0):
		return problem.Invalid("the ranks must give each of the %d seats a place from 0 up", n)
	case len(seats) > 0 && (slices.Min(seats) < 0 || int(slices.Max(seats)) >= n):
		return problem.Invalid("the match's seats are 0 to %d", n-1)
	}
	return nil
}

// Upload takes a recording. That of a relay is its report, and for a ranked match needs a judge.
func (m *Match) Upload(recording []byte, fault Fault, now time.Time) {
	m.Recording, m.Recorded, m.Fault = recording, true, fault
	switch {
	case m.Rules.Host != ladder.OnRelay || m.State != Playing:
	case m.Rules.Ranked:
		m.enter(Judging, now)
		m.NextAttempt = now
	default:
		m.close(Finished, "a casual match through a relay is recorded, and not judged", now)
	}
}

// Decide ends the match on evidence that has passed Check. The store then has Rate do the rest.
func (m *Match) Decide(e Evidence, now time.Time) {
	for i := range m.Players {
		m.Players[i].Desynced = slices.Contains(e.Desynced, m.Players[i].Seat)
	}
	if e.Failure != "" {
		m.fail(e.Report, now)
		return
	}
	if !m.Rules.Ranked {
		m.decideCasual(e, now)
		return
	}
	gone := slices.Repeat([]int64{stayed}, m.Rules.Seats)
	for _, d := range e.Left {
		gone[d.Seat] = d.Millis
	}
	switch survivors := m.survivors(gone, e.Report); {
	case survivors != nil:
		m.award(make([]int, m.Rules.Seats), func(p Player) bool { return !slices.Contains(survivors, p.Seat) })
		m.close(Finished, cmp.Or(e.Forfeit, "the match was forfeited: one side outlasted the others"), now)
	case e.Ranks != nil && slices.Contains(gone, stayed):
		m.award(e.Ranks, func(p Player) bool { return gone[p.Seat] != stayed })
		m.close(Finished, cmp.Or(e.Forfeit, e.Source), now)
	default:
		m.Abort("the match ended early, and no side outlasted the others", now)
	}
}

// fail ends the tickets of those who let others wait. If nobody came, the fault may be the server's.
func (m *Match) fail(report poolwire.Report, now time.Time) {
	absent := func(p Player) bool { return slices.Contains(report.Absent, p.Seat) }
	if slices.ContainsFunc(m.Players, func(p Player) bool { return !absent(p) }) {
		for i, p := range m.Players {
			if absent(p) {
				m.dismiss(&m.Players[i], absenceStrikes, "the player did not come to the match")
			}
		}
	}
	m.ServerFailed = m.Releases == nil && !report.Blameless
	m.Abort(problem.Printable(report.Failure), now)
}

func (m *Match) decideCasual(e Evidence, now time.Time) {
	if e.Ranks == nil {
		m.close(Finished, "the match ended without a result", now)
		return
	}
	m.award(e.Ranks, func(p Player) bool {
		return p.Replaced || p.Late && !p.Came || slices.ContainsFunc(e.Left, func(d poolwire.Departure) bool { return d.Seat == p.Seat })
	})
	m.close(Finished, e.Source, now)
}

// survivors returns the seats of the one team that was still there when all others had gone, if any.
// Only a goodbye shows that the server could still hear it. Without one it must have stayed clearly longer.
func (m *Match) survivors(gone []int64, report poolwire.Report) (seats []tandem.Player) {
	last := tandem.Player(slices.Index(gone, slices.Max(gone)))
	lastOpponent := int64(math.MinInt64)
	for seat := range tandem.Player(len(gone)) {
		if m.team(seat) != m.team(last) {
			lastOpponent = max(lastOpponent, gone[seat])
		}
	}
	saidGoodbye := func(seat tandem.Player) bool {
		return slices.ContainsFunc(report.Left, func(d poolwire.Departure) bool { return d.Seat == seat && !d.TimedOut })
	}
	if lastOpponent == stayed || !saidGoodbye(last) && min(gone[last], report.Millis)-lastOpponent <= poolwire.OutageMillis {
		return nil
	}
	for seat := range tandem.Player(len(gone)) {
		if gone[seat] > lastOpponent {
			seats = append(seats, seat)
		}
	}
	return seats
}

// award gives each team the best rank of those who stayed in it. Whoever left comes last.
func (m *Match) award(ranks []int, left func(Player) bool) {
	const lowest = math.MaxInt
	best := slices.Repeat([]int{lowest}, cmp.Or(m.Rules.Teams, m.Rules.Seats))
	for seat := range tandem.Player(m.Rules.Seats) {
		holder := slices.IndexFunc(m.Players, func(p Player) bool { return p.Seat == seat && p.accepted() && !p.Replaced })
		if holder < 0 && m.Rules.Bots() || holder >= 0 && !left(m.Players[holder]) {
			best[m.team(seat)] = min(best[m.team(seat)], ranks[seat], lowest-1)
		}
	}
	for i := range m.Players {
		p := &m.Players[i]
		own, equals := best[m.team(p.Seat)], 0
		if p.Left = left(*p); p.Left {
			own = lowest
		}
		for team, rank := range best {
			if team != m.team(p.Seat) && (rank < own || p.Left) {
				p.Place++
			} else if rank == own {
				equals++
			}
		}
		switch {
		case p.Left || p.Place > 0:
			p.Outcome = ladder.Loss
		case equals > 1:
			p.Outcome = ladder.Draw
		default:
			p.Outcome = ladder.Win
		}
	}
}
