package match

import (
	"slices"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// Due is when Expire next has something to do, or when a judge may next take the match.
func (m *Match) Due() time.Time {
	if m.State == Judging {
		return m.NextAttempt
	}
	due := m.stateEnds()
	for _, p := range m.Players {
		if !p.accepted() && m.answerBy(p).Before(due) {
			due = m.answerBy(p)
		}
	}
	return due
}

// deadline blames nobody for a time in which no instance listened.
func (m *Match) deadline(since time.Time, patience time.Duration) time.Time {
	if m.Awake.After(since) {
		since = m.Awake
	}
	return since.Add(patience)
}

func (m *Match) answerBy(p Player) time.Time { return m.deadline(p.Asked, m.Rules.Accept.Duration) }

func (m *Match) stateEnds() time.Time {
	switch {
	case m.State == Proposed:
		return m.deadline(m.Since, m.Rules.Accept.Duration)
	case m.State == Placing:
		return m.deadline(m.Since, poolwire.PlacingTime)
	case m.State == Starting:
		return m.deadline(m.Since, StartingTime)
	case m.unattended():
		return m.deadline(m.Since, unattended)
	}
	return m.deadline(m.Since.Add(m.Rules.MaxLength.Duration), Overtime)
}

func (m *Match) unattended() bool {
	return m.Server != "" && !slices.ContainsFunc(m.Players, func(p Player) bool { return p.Came })
}

// Expire ends what has waited too long. Some instance has been listening since awake.
func (m *Match) Expire(now, awake time.Time) {
	if m.Over() || m.State == Judging {
		return
	}
	m.Awake = awake
	for i := range m.Players {
		const missed = "the proposal was not accepted in time"
		switch p := &m.Players[i]; {
		case p.accepted() || now.Before(m.answerBy(*p)):
		case p.Late:
			m.release(p, false, missed)
		default:
			m.dismiss(p, declineStrikes, missed)
		}
	}
	switch due := !now.Before(m.stateEnds()); {
	case !due && m.State == Playing:
		m.tidy(now)
	case !due:
	case m.State == Proposed:
		m.Abort("another player did not accept in time", now)
	case m.State == Placing:
		m.Abort("no server was free", now)
	case m.State == Starting:
		m.blameServer("the server did not start the match", now)
	case m.unattended():
		m.blameServer("nobody came", now)
	case m.Rules.Host == ladder.InMesh:
		m.close(Finished, "the match reached its greatest length", now)
	default:
		m.Abort("the match outlasted its greatest length, and had no result", now)
	}
}
