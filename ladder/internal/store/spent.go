package store

import (
	"context"
	"time"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	// A player who lets others down is forgiven one strike in each strikeTime, and must not have more than freeStrikes.
	strikeTime  = 2 * time.Minute
	freeStrikes = 2

	// spend moves a row's time on by $3, from $2 less that if it was void.
	spend = `INSERT INTO spent (what, until) VALUES ($1, $2) ON CONFLICT (what) DO UPDATE
		SET until = CASE WHEN spent.until + $3 > $2 THEN spent.until + $3 ELSE $2 END`
)

// Spend uses up one of a number of tries, of which one comes back after each period. If none is left it
// returns how long that lasts. All instances share the count.
func (s *Store) Spend(ctx context.Context, what string, tries int, period time.Duration, now time.Time) (time.Duration, error) {
	limit := now.Add(time.Duration(tries-1) * period)
	taken, err := s.exec(ctx, spend+" WHERE spent.until <= $4", what, now.Add(period).UnixMilli(), period.Milliseconds(), limit.UnixMilli())
	if err != nil || taken > 0 {
		return 0, err
	}
	wait, err := s.reader(ctx).overdrawn(what, limit)
	return max(wait, time.Millisecond), err
}

// overdrawn returns by how much a row's time is past a limit, if it is.
func (q queries) overdrawn(what string, limit time.Time) (time.Duration, error) {
	until := limit
	if err := q.row("SELECT until FROM spent WHERE what = $1", what).Scan(millis{&until}); err != nil && !missing(err) {
		return 0, err
	}
	return max(until.Sub(limit), 0), nil
}

// Refund gives one try back.
func (s *Store) Refund(ctx context.Context, what string, period time.Duration) error {
	_, err := s.exec(ctx, "UPDATE spent SET until = until - $1 WHERE what = $2", period.Milliseconds(), what)
	return err
}

func (q queries) strike(account string, strikes int, now time.Time) error {
	cost := time.Duration(strikes) * strikeTime
	return q.exec(spend, "strikes:"+account, now.Add(cost).UnixMilli(), cost.Milliseconds())
}

func (q queries) checkStrikes(account string, now time.Time) error {
	wait, err := q.overdrawn("strikes:"+account, now.Add(freeStrikes*strikeTime))
	if wait > 0 {
		refusal := problem.TooOften(wait-1, "this player has declined, missed or stayed away from too many matches")
		refusal.Code = "cooling-down"
		return refusal
	}
	return err
}
