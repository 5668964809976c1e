package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// Cursor is the last line of a page. The next page is found from it at one cost, however deep it lies.
type Cursor struct {
	Number int64
	ID     string
}

// ParseCursor takes an empty text for the first page's.
func ParseCursor(text string) (Cursor, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Cursor{Number: math.MaxInt64}, nil
	}
	digits, id, _ := strings.Cut(text, ".")
	number, err := strconv.ParseInt(digits, 10, 64)
	if id = identity.CleanID(id); err != nil || id == identity.CleanID("") {
		return Cursor{}, problem.Invalid("after must be the next of an earlier page")
	}
	return Cursor{number, id}, nil
}

func (c Cursor) String() string { return fmt.Sprintf("%d.%s", c.Number, c.ID) }

// record is a row of records. Only one who has locked its account may change it.
type record struct {
	match.Record
	mode   string
	points *int64 // nil unless it is on the leaderboard
}

const recordColumns = "r.mode, r.points, r.rated, r.rating, r.deviation, r.volatility, r.matches, r.wins, r.draws, r.losses, r.leaves, r.played"

func (r *record) columns() []any {
	return []any{&r.mode, &r.points, &r.Rated, &r.Value, &r.Deviation, &r.Volatility, &r.Matches, &r.Wins, &r.Draws, &r.Losses, &r.Left, millis{&r.Played}}
}

// record returns an empty one for a player who is new to the mode.
func (q queries) record(account, mode string) (r record, err error) {
	if err = q.row("SELECT "+recordColumns+" FROM records r WHERE account = $1 AND mode = $2", account, mode).Scan(r.columns()...); missing(err) {
		return record{mode: mode}, nil
	}
	return r, err
}

func (q queries) records(account string) (all []record, err error) {
	var r record
	err = q.row("SELECT "+recordColumns+" FROM records r WHERE account = $1 ORDER BY mode", account).each(func() { all = append(all, r) }, r.columns()...)
	return all, err
}

type bucket struct {
	mode   string
	points int64
}

// keep stores a record, and notes in moves what that does to the tallies.
func (q queries) keep(account string, r record, listed bool, moves map[bucket]int) error {
	if r.points != nil {
		moves[bucket{r.mode, *r.points}]--
	}
	if r.points = nil; listed && r.Rated {
		r.points = new(int64(r.Points()))
		moves[bucket{r.mode, *r.points}]++
	}
	return q.exec(`INSERT INTO records (account, mode, points, rated, rating, deviation, volatility, matches, wins, draws, losses, leaves, played)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT (account, mode) DO UPDATE
		SET points = $3, rated = $4, rating = $5, deviation = $6, volatility = $7, matches = $8, wins = $9, draws = $10, losses = $11, leaves = $12, played = $13`,
		account, r.mode, r.points, r.Rated, r.Value, r.Deviation, r.Volatility, r.Matches, r.Wins, r.Draws, r.Losses, r.Left, r.Played.UnixMilli())
}

func (q queries) tally(moves map[bucket]int) error {
	for _, b := range slices.SortedFunc(maps.Keys(moves), func(a, b bucket) int { return cmp.Or(cmp.Compare(a.mode, b.mode), cmp.Compare(a.points, b.points)) }) {
		err := q.exec("INSERT INTO tallies (mode, points, players) VALUES ($1, $2, $3) ON CONFLICT (mode, points) DO UPDATE SET players = tallies.players + $3", b.mode, b.points, moves[b])
		if err != nil {
			return err
		}
	}
	return nil
}

// list puts an account on its leaderboards, or takes it off.
func (q queries) list(account string, listed bool) error {
	records, err := q.records(account)
	moves := map[bucket]int{}
	for i := 0; i < len(records) && err == nil; i++ {
		err = q.keep(account, records[i], listed, moves)
	}
	if err != nil {
		return err
	}
	return q.tally(moves)
}

// settle enters a match that has just ended into its players' histories and, if it finished, their records.
func (q queries) settle(m *match.Match) error {
	slices.SortFunc(m.Players, func(a, b match.Player) int { return cmp.Compare(a.Account, b.Account) })
	var (
		stored  []record
		records []match.Record
		listed  []bool
	)
	for i, p := range m.Players {
		account, err := q.account("id", p.Account)
		if err != nil {
			return err
		}
		r, err := q.record(p.Account, m.Mode)
		if err != nil {
			return err
		}
		m.Players[i].Name = account.Name
		stored, records, listed = append(stored, r), append(records, r.Record), append(listed, account.Ban == "")
		if err := q.exec("INSERT INTO history (account, ended, match_id) VALUES ($1, $2, $3)", p.Account, m.Since.UnixMilli(), m.ID); err != nil {
			return err
		}
	}
	if m.State != match.Finished {
		return nil
	}
	m.Rate(records)
	moves := map[bucket]int{}
	for i, p := range m.Players {
		stored[i].Record = records[i]
		if err := q.keep(p.Account, stored[i], listed[i], moves); err != nil {
			return err
		}
	}
	return q.tally(moves)
}

// Standings returns a player's, by mode.
func (s *Store) Standings(ctx context.Context, account string, now time.Time) ([]ladder.Standing, error) {
	q, standings := s.reader(ctx), []ladder.Standing{}
	records, err := q.records(account)
	for i := 0; i < len(records) && err == nil; i++ {
		var rank int64
		if r := records[i]; r.points != nil {
			err = q.row("SELECT CAST(1 + COALESCE(SUM(players), 0) AS BIGINT) FROM tallies WHERE mode = $1 AND points > $2", r.mode, *r.points).Scan(&rank)
		}
		standings = append(standings, records[i].Standing(records[i].mode, rank, now))
	}
	return standings, err
}

// Leaderboard returns a page of one.
func (s *Store) Leaderboard(ctx context.Context, mode string, after Cursor, limit int, now time.Time) (ladder.Leaderboard, error) {
	q, page := s.reader(ctx), ladder.Leaderboard{Mode: mode, Entries: []ladder.Entry{}}
	var (
		player ladder.Player
		r      record
	)
	err := q.row("SELECT a.id, a.name, "+recordColumns+` FROM (SELECT * FROM records WHERE mode = $1 AND points IS NOT NULL AND (points, account) < ($2, $3)
		ORDER BY points DESC, account DESC LIMIT $4) r JOIN accounts a ON a.id = r.account ORDER BY r.points DESC, r.account DESC`, mode, after.Number, after.ID, limit+1).
		each(func() {
			page.Entries = append(page.Entries, ladder.Entry{Player: player, Standing: r.Standing(mode, 0, now)})
		}, append([]any{&player.ID, &player.Name}, r.columns()...)...)
	if err != nil {
		return page, err
	}
	if len(page.Entries) > limit {
		page.Entries = page.Entries[:limit]
		last := page.Entries[limit-1]
		page.Next = Cursor{int64(last.Rating), last.ID}.String()
	}
	return page, q.rank(&page)
}

// rank reads the tallies between the page's ends, and only sums those beyond them.
func (q queries) rank(page *ladder.Leaderboard) error {
	var high, low int
	if n := len(page.Entries); n > 0 {
		high, low = page.Entries[0].Rating, page.Entries[n-1].Rating
	}
	var points, players int64
	return q.row(`SELECT points, players FROM tallies WHERE mode = $1 AND points BETWEEN $2 AND $3
		UNION ALL SELECT $3 + 1, CAST(COALESCE(SUM(players), 0) AS BIGINT) FROM tallies WHERE mode = $1 AND points > $3
		UNION ALL SELECT $2 - 1, CAST(COALESCE(SUM(players), 0) AS BIGINT) FROM tallies WHERE mode = $1 AND points < $2`, page.Mode, low, high).
		each(func() {
			page.Players += players
			for i := range page.Entries {
				e := &page.Entries[i]
				if e.Rank = max(e.Rank, 1); points > int64(e.Rating) {
					e.Rank += players
				}
			}
		}, &points, &players)
}
