package store

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/internal/testkit/stopwatch"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
)

// populate gives a third of the players the rating that a first win does, and spreads the rest over 2,000 points.
func populate(b *testing.B, database string, players int) *Store {
	s := open(b, database)
	numbers := fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", players)
	run(b, s, numbers+"INSERT INTO accounts (id, name, created) SELECT 'id' || (10000000 + i), 'player ' || i, 0 FROM n")
	run(b, s, numbers+`INSERT INTO records SELECT id, 'mode', TRUE, points, 80, 0.06, points, 9, 4, 1, 4, 0, 0
		FROM (SELECT 'id' || (10000000 + i) AS id, CASE WHEN i % 3 = 0 THEN 1662 ELSE 500 + i * 7919 % 1009 + i * 104729 % 997 END AS points FROM n) AS players`)
	run(b, s, "INSERT INTO tallies SELECT mode, points, COUNT(*) FROM records GROUP BY mode, points")
	run(b, s, "ANALYZE")
	return s
}

// BenchmarkLeaderboard times 100,000 accounts against 1,000,000, for players and pages all over the board.
func BenchmarkLeaderboard(b *testing.B) {
	onEach(b, func(b *testing.B, database func() string) {
		small, large := populate(b, database(), 100_000), populate(b, database(), 1_000_000)
		const spread = 20
		race := func(name string, query func(s *Store, players, i int)) {
			b.Run(name, func(b *testing.B) {
				each := func(s *Store, players int) func() {
					return func() {
						for i := range spread {
							query(s, players, i)
						}
					}
				}
				first, second := stopwatch.Race(b, each(small, 100_000), each(large, 1_000_000))
				b.ReportMetric(float64(first.Microseconds())/spread, "µs/100k")
				b.ReportMetric(float64(second.Microseconds())/spread, "µs/1M")
				b.ReportMetric(float64(second)/float64(first), "ratio")
			})
		}
		race("page", func(s *Store, players, i int) {
			after := Cursor{int64(662 + 100*i), fmt.Sprint("id", 10_000_000+players/2)}
			page, err := s.Leaderboard(b.Context(), "mode", after, 50, noon)
			require.NoError(b, err)
			require.True(b, len(page.Entries) == 50 && page.Players == int64(players))
		})
		race("rank", func(s *Store, players, i int) {
			standings, err := s.Standings(b.Context(), fmt.Sprint("id", 10_000_001+i*(players/spread)), noon)
			require.NoError(b, err)
			require.Positive(b, standings[0].Rank)
		})
	})
}

// BenchmarkWholePass reads a queue, groups it, and stores a proposal for every two tickets.
func BenchmarkWholePass(b *testing.B) {
	mode := &modes.Mode{Rules: modes.Rules{Seats: 2}, RatingWindow: new(100), RatingGrowth: new(25)}
	onEach(b, func(b *testing.B, database func() string) {
		sizes, spent := [2]int{1000, 10_000}, [2]time.Duration{}
		stores := [2]*Store{populate(b, database(), sizes[0]), populate(b, database(), sizes[1])}
		for b.Loop() {
			for i, s := range stores {
				run(b, s, "DELETE FROM tickets")
				run(b, s, "DELETE FROM matches")
				run(b, s, `INSERT INTO tickets (id, account, name, mode, rating, pings, party, party_size, state, since, seen, version)
					SELECT account, account, '', mode, points, '{"eu":30,"us":110}', '', 0, 'waiting', 0, 0, '' FROM records`)
				spent[i] += stopwatch.Time(func() {
					waiting, err := s.Waiting(b.Context(), "mode")
					require.NoError(b, err)
					var matches []*match.Match
					for _, group := range pairing.Pass(mode, waiting, nil, nil, noon) {
						matches = append(matches, &match.Match{ID: identity.NewID(), Rules: mode.Rules, Players: group.Players})
					}
					require.Len(b, matches, sizes[i]/2)
					require.NoError(b, s.Propose(b.Context(), matches, time.Now))
				})
			}
		}
		b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/1k")
		b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms/10k")
		b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
	})
}

func onEach(b *testing.B, benchmark func(b *testing.B, database func() string)) {
	b.Run("SQLite", func(b *testing.B) { benchmark(b, func() string { return filepath.Join(b.TempDir(), "bench.db") }) })
	b.Run("PostgreSQL", func(b *testing.B) { benchmark(b, func() string { return pgtest.Database(b) }) })
}
