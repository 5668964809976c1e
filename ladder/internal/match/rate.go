package match

import (
	"math"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/glicko"
)

// ratingPeriod is the time away that makes a rating as much less certain as one period does in Glicko-2.
const ratingPeriod = 24 * time.Hour

// Record is a player's in one mode.
type Record struct {
	glicko.Rating
	Rated                              bool // it has had a rated match
	Matches, Wins, Draws, Losses, Left int
	Played                             time.Time
}

// Points is the rating as people see it, and as the leaderboard orders it.
func (r Record) Points() int { return int(math.Round(r.at(r.Played).Value)) }

func (r Record) at(now time.Time) glicko.Rating {
	if !r.Rated {
		return glicko.Initial
	}
	return r.Idle(now.Sub(r.Played).Seconds() / ratingPeriod.Seconds())
}

// Standing is the record as it is shown at a time.
func (r Record) Standing(mode string, rank int64, now time.Time) ladder.Standing {
	s := ladder.Standing{Mode: mode, Rank: rank, Matches: r.Matches, Wins: r.Wins, Draws: r.Draws, Losses: r.Losses, Left: r.Left, LastPlayed: r.Played.UTC()}
	if r.Rated {
		s.Rating, s.Deviation, s.Volatility = r.Points(), math.Round(100*r.at(now).Deviation)/100, math.Round(1e6*r.Volatility)/1e6
	}
	return s
}

// Rate adds a match that has just Finished to its players' records, which are given in the order of Players.
//
// The match is one rating period, in which each player meets each opposing team as one opponent. That
// is set as far from the player as the teams' means are apart, since a team wins or loses as a whole.
func (m *Match) Rate(records []Record) {
	m.Rated = m.Rules.Ranked
	members, places := make([][]glicko.Rating, m.Rules.Seats), map[int]int{}
	for i, p := range m.Players {
		team := m.team(p.Seat)
		if members[team] = append(members[team], records[i].at(m.Since)); !p.Left {
			places[team] = p.Place
		}
	}
	for i := range m.Players {
		p, r := &m.Players[i], &records[i]
		if m.Rated {
			own, ours := r.at(m.Since), glicko.Team(members[m.team(p.Seat)])
			var games []glicko.Game
			for team, ratings := range members {
				if team != m.team(p.Seat) && ratings != nil {
					theirs := glicko.Team(ratings)
					theirs.Value += own.Value - ours.Value
					place, stood := places[team]
					games = append(games, glicko.Game{Opponent: theirs, Score: p.score(place, stood)})
				}
			}
			p.Rating = r.Points()
			r.Rating, r.Rated = own.After(games), true
			p.Change = r.Points() - p.Rating
		}
		r.count(*p, m.Since)
	}
}

// score is against a team with a place, unless all of that left.
func (p Player) score(place int, stood bool) float64 {
	switch {
	case p.Left || stood && place < p.Place:
		return 0
	case stood && place == p.Place:
		return 0.5
	}
	return 1
}

func (r *Record) count(p Player, at time.Time) {
	r.Matches, r.Played = r.Matches+1, at
	switch p.Outcome {
	case ladder.Win:
		r.Wins++
	case ladder.Draw:
		r.Draws++
	case ladder.Loss:
		r.Losses++
	}
	if p.Left {
		r.Left++
	}
}
