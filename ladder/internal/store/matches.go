package store

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// proposalsAtOnce share a transaction, and so one wait for the disk.
const proposalsAtOnce = 50

// ErrNoMatch is also the error for one that was dropped before it began.
var ErrNoMatch error = problem.NotFound("match")

func (q queries) match(id string) (m *match.Match, err error) {
	if err = q.row("SELECT doc FROM matches WHERE id = $1"+q.locking, id).Scan(fromJSON(&m)); missing(err) {
		err = ErrNoMatch
	}
	return m, err
}

// Match returns the one with an id.
func (s *Store) Match(ctx context.Context, id string) (*match.Match, error) {
	return s.reader(ctx).match(id)
}

func (q queries) matches(query string, args ...any) (all []*match.Match, err error) {
	var m *match.Match
	err = q.row(query, args...).each(func() { all = append(all, m) }, fromJSON(&m))
	return all, err
}

// Placing returns up to so many of a mode's matches that need a server, the oldest first.
func (s *Store) Placing(ctx context.Context, mode string, limit int) ([]*match.Match, error) {
	return s.reader(ctx).matches("SELECT doc FROM matches WHERE state = 'placing' AND mode = $1 AND due IS NOT NULL ORDER BY due LIMIT $2", mode, limit)
}

// Vacant returns some of a mode's matches that have seats for latecomers, the fullest first.
func (s *Store) Vacant(ctx context.Context, mode string) ([]*match.Match, error) {
	return s.reader(ctx).matches("SELECT doc FROM matches WHERE state = 'playing' AND mode = $1 AND due IS NOT NULL AND vacant > 0 ORDER BY vacant, due LIMIT 256", mode)
}

// Hosted returns the matches that a server is to run.
func (s *Store) Hosted(ctx context.Context, server string) ([]*match.Match, error) {
	return s.reader(ctx).matches("SELECT doc FROM matches WHERE server = $1", server)
}

// Unjudged returns some matches that a judge may take.
func (s *Store) Unjudged(ctx context.Context, now time.Time) ([]*match.Match, error) {
	return s.reader(ctx).matches("SELECT doc FROM matches WHERE state = 'judging' AND due <= $1 ORDER BY due LIMIT 64", now.UnixMilli())
}

// Propose stores each new match whose tickets all still wait.
func (s *Store) Propose(ctx context.Context, matches []*match.Match, now func() time.Time) error {
	for some := range slices.Chunk(matches, proposalsAtOnce) {
		err := s.write(ctx, func(q queries) error {
			for _, m := range some {
				m.Propose(now())
				claimed, err := q.claim(m.ID, m.Players)
				if claimed {
					err = q.exec("INSERT INTO matches (id, mode, state, due, vacant, doc) VALUES ($1, $2, $3, $4, 0, $5)", m.ID, m.Mode, string(m.State), m.Due().UnixMilli(), toJSON(m))
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Invite proposes a running match to latecomers, if it has their seats and they all still wait.
func (s *Store) Invite(ctx context.Context, id string, latecomers []match.Player, now time.Time) error {
	err := s.change(ctx, id, now, func(q queries, m *match.Match) error {
		if !m.Invite(latecomers, now) {
			return errMoved
		}
		claimed, err := q.claim(id, latecomers)
		if err == nil && !claimed {
			return errMoved
		}
		return err
	})
	if errors.Is(err, errMoved) {
		return nil
	}
	return err
}

// Change calls a function on a match that nobody else can change meanwhile, and stores all that follows
// from it or, after an error, nothing. Since the change that ends a match also rates it, and no
// function ends one that is over, each match counts exactly once.
func (s *Store) Change(ctx context.Context, id string, now time.Time, change func(*match.Match) error) error {
	return s.change(ctx, id, now, func(_ queries, m *match.Match) error { return change(m) })
}

func (s *Store) change(ctx context.Context, id string, now time.Time, change func(queries, *match.Match) error) error {
	var before, m *match.Match
	err := s.write(ctx, func(q queries) (err error) {
		if m, err = q.match(id); err != nil {
			return err
		}
		before = m.Clone()
		if err := change(q, m); err != nil || reflect.DeepEqual(m, before) {
			return err
		}
		return q.save(before, m, now)
	})
	if err == nil && m.Over() && !before.Over() && s.OnEnd != nil {
		s.OnEnd(m)
	}
	return err
}

func (q queries) save(before, m *match.Match, now time.Time) error {
	if m.Hosted() != before.Hosted() {
		q.tell(m.Server)
	}
	if before.Hosted() && !m.Hosted() {
		if err := q.appraise(m, now); err != nil {
			return err
		}
	}
	if err := q.release(m, now); err != nil {
		return err
	}
	if m.State == match.Dropped {
		return q.exec("DELETE FROM matches WHERE id = $1", m.ID)
	}
	if m.Recording != nil {
		if err := q.exec("INSERT INTO recordings (match_id, stored, data) VALUES ($1, $2, $3)", m.ID, now.UnixMilli(), m.Recording); err != nil {
			return err
		}
	}
	if m.Over() && !before.Over() {
		if err := q.settle(m); err != nil {
			return err
		}
	}
	var (
		server *string
		due    *int64
	)
	if m.Hosted() {
		server = &m.Server
	}
	if !m.Over() {
		due = new(m.Due().UnixMilli())
	}
	return q.exec("UPDATE matches SET state = $1, server = $2, due = $3, vacant = $4, doc = $5 WHERE id = $6", string(m.State), server, due, len(m.Vacant()), toJSON(m), m.ID)
}

// Recording returns a match's.
func (s *Store) Recording(ctx context.Context, id string) (data []byte, err error) {
	err = s.reader(ctx).row("SELECT data FROM recordings WHERE match_id = $1", id).Scan(&data)
	return data, found(err, "recording")
}

// History returns a player's matches that ended before a given one, the latest first.
func (s *Store) History(ctx context.Context, account string, before Cursor, limit int) ([]*match.Match, error) {
	return s.reader(ctx).matches(`SELECT m.doc FROM history h JOIN matches m ON m.id = h.match_id
		WHERE h.account = $1 AND (h.ended, h.match_id) < ($2, $3) ORDER BY h.ended DESC, h.match_id DESC LIMIT $4`, account, before.Number, before.ID, limit)
}
