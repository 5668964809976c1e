package store

import (
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

const (
	// DutyLease is how long the queue goes untended when its instance dies.
	DutyLease = 2 * time.Second
	// outage is the break in duty after which every timeout starts again.
	outage = 5 * time.Second
	// TicketSilence ends a ticket whose player has stopped asking for news.
	TicketSilence = time.Minute
	ticketsKept   = 24 * time.Hour
	sweepLimit    = 500 // rows of each kind in one sweep
)

// Duty takes or keeps the turn to tend the queue, and returns since when some instance has done
// that without a break. It only saves work: two that tend at once do no harm.
func (s *Store) Duty(ctx context.Context, instance string, now time.Time) (awake time.Time, mine bool, err error) {
	var (
		holder  string
		renewed time.Time
	)
	err = s.reader(ctx).row("SELECT instance, renewed, awake FROM duty").Scan(&holder, millis{&renewed}, millis{&awake})
	age := now.Sub(renewed).Abs() // a clock may have been set back
	if mine = holder == instance; err != nil || mine && age < DutyLease/4 || !mine && age < DutyLease {
		return awake, mine, err
	}
	if age > outage {
		awake = now
	}
	taken, err := s.exec(ctx, "UPDATE duty SET instance = $1, renewed = $2, awake = $3 WHERE instance = $4 AND renewed = $5",
		instance, now.UnixMilli(), awake.UnixMilli(), holder, renewed.UnixMilli())
	return awake, taken > 0, err
}

// Sweep ends what has timed out: servers, matches and tickets. One that fails keeps no other waiting.
func (s *Store) Sweep(ctx context.Context, now, awake time.Time) (err error) {
	q := s.reader(ctx)
	forEach := func(ids selection, do func(id string) error) {
		all, readErr := ids.texts()
		err = errors.Join(err, readErr)
		for _, id := range all {
			if doErr := do(id); !errors.Is(doErr, ErrNoMatch) {
				err = errors.Join(err, doErr)
			}
		}
	}
	if before := now.Add(-poolwire.Silence); before.After(awake) {
		_, err = s.exec(ctx, "DELETE FROM servers WHERE seen < $1", before.UnixMilli())
	}
	forEach(q.row("SELECT id FROM matches m WHERE server IS NOT NULL AND NOT EXISTS (SELECT 1 FROM servers s WHERE s.id = m.server) LIMIT $1", sweepLimit), func(id string) error {
		return s.Change(ctx, id, now, func(m *match.Match) error {
			if m.Hosted() {
				m.Abort("the server was lost", now)
			}
			return nil
		})
	})
	forEach(q.row("SELECT id FROM matches WHERE due <= $1 AND state <> 'judging' ORDER BY due LIMIT $2", now.UnixMilli(), sweepLimit), func(id string) error {
		return s.Change(ctx, id, now, func(m *match.Match) error { m.Expire(now, awake); return nil })
	})
	if before := now.Add(-TicketSilence); before.After(awake) {
		forEach(q.row("SELECT id FROM tickets WHERE state IN ('waiting', 'matched') AND seen < $1 LIMIT $2", before.UnixMilli(), sweepLimit), func(id string) error {
			err := s.Withdraw(ctx, id, "the player was not heard from", now, func(m *match.Match, p *match.Player) error { m.Silent(p, now); return nil })
			return errors.Join(err, s.Seen(ctx, id, now))
		})
	}
	return err
}

// Forget deletes, a little at a time, what nobody needs any more, and some recordings older than keep, unless that is 0.
func (s *Store) Forget(ctx context.Context, now time.Time, keep time.Duration) (err error) {
	for query, before := range map[string]time.Time{
		"DELETE FROM tickets WHERE id IN (SELECT id FROM tickets WHERE state = 'ended' AND seen < $1 LIMIT 1000)": now.Add(-ticketsKept),
		"DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE issued < $1 LIMIT 1000)":                 now.Add(-refreshLife),
		"DELETE FROM spent WHERE until < $1 AND what IN (SELECT what FROM spent WHERE until < $1 LIMIT 1000)":     now,
	} {
		for deleted := int64(1); deleted > 0 && err == nil && ctx.Err() == nil; {
			deleted, err = s.exec(ctx, query, before.UnixMilli())
		}
	}
	if keep == 0 || err != nil {
		return err
	}
	old, err := s.reader(ctx).row("SELECT match_id FROM recordings WHERE stored < $1 ORDER BY stored LIMIT $2", now.Add(-keep).UnixMilli(), sweepLimit).texts()
	for i := 0; i < len(old) && err == nil; i++ {
		err = s.change(ctx, old[i], now, func(q queries, m *match.Match) error {
			if !m.Over() {
				return nil
			}
			m.Recorded = false
			return q.exec("DELETE FROM recordings WHERE match_id = $1", m.ID)
		})
	}
	return err
}

// Count is how many of one mode's tickets wait, or its matches are in one state.
type Count struct {
	Mode, State string
	N           int64
}

// Counts are for the metrics.
func (s *Store) Counts(ctx context.Context) (all []Count, err error) {
	var c Count
	err = s.reader(ctx).row(`SELECT mode, state, COUNT(*) FROM tickets WHERE state = 'waiting' GROUP BY mode, state
		UNION ALL SELECT mode, state, COUNT(*) FROM matches WHERE due IS NOT NULL GROUP BY mode, state`).each(func() { all = append(all, c) }, &c.Mode, &c.State, &c.N)
	return all, err
}
