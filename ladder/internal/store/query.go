package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tandem/tandem/ladder/internal/problem"
)

// patience bounds one query or transaction. A caller that gives up does not end it, as that would cost a connection.
const patience = 20 * time.Second

// queries are made in a transaction, or each by itself.
type queries struct {
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	// locking ends a SELECT whose rows nobody else may change before the transaction ends.
	locking string
	news    *[]string
}

type urgency struct{}

// Urgent marks work that has connections of its own. A crowd of players must not delay a
// heartbeat until its server is taken for dead, nor the tending that they all wait for.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgency{}, true) }

func (s *Store) lane(ctx context.Context, usual *sql.DB) *sql.DB {
	if s.urgent != nil && ctx.Value(urgency{}) != nil {
		return s.urgent
	}
	return usual
}

// yield has a write wait behind urgent ones, where they share a connection.
func (s *Store) yield(ctx context.Context) (done func(), err error) {
	if s.crowd == nil || ctx.Value(urgency{}) != nil {
		return func() {}, nil
	}
	select {
	case s.crowd <- struct{}{}:
		return func() { <-s.crowd }, nil
	case <-time.After(patience):
		return nil, problem.Busy("other requests")
	}
}

func (q queries) unlocked() queries {
	q.locking = ""
	return q
}

func (s *Store) reader(ctx context.Context) queries {
	return queries{ctx: context.WithoutCancel(ctx), on: s.lane(ctx, s.reads)}
}

// write runs a transaction, and then tells its news. The function may be run again.
func (s *Store) write(ctx context.Context, change func(queries) error) (err error) {
	const deadlock, attempts = "40P01", 3
	for range attempts {
		err = s.attempt(ctx, change)
		if cause, ok := errors.AsType[*pgconn.PgError](err); !ok || cause.Code != deadlock {
			break
		}
	}
	return err
}

func (s *Store) attempt(ctx context.Context, change func(queries) error) error {
	done, err := s.yield(ctx)
	if err != nil {
		return err
	}
	defer done()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	tx, err := s.lane(ctx, s.writes).BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which fails after a commit
	var news []string
	q := queries{ctx: ctx, on: tx, news: &news}
	if s.postgres != nil {
		q.locking = " FOR NO KEY UPDATE"
	}
	if err = change(q); err == nil && s.postgres != nil {
		err = q.notify(news)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err == nil && s.postgres == nil {
		s.news.tell(news)
	}
	return err
}

// exec is a transaction of one statement, without news. It returns the rows that it changed.
func (s *Store) exec(ctx context.Context, query string, args ...any) (int64, error) {
	done, err := s.yield(ctx)
	if err != nil {
		return 0, err
	}
	defer done()
	return queries{ctx: context.WithoutCancel(ctx), on: s.lane(ctx, s.writes)}.count(query, args...)
}

func (q queries) count(query string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(q.ctx, patience)
	defer cancel()
	result, err := q.on.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (q queries) exec(query string, args ...any) error {
	_, err := q.count(query, args...)
	return err
}

// tell wakes those who wait on the ids of tickets or servers, once the transaction has committed.
func (q queries) tell(ids ...string) { *q.news = append(*q.news, ids...) }

// selection is a query that has not run yet.
type selection struct {
	queries
	text string
	args []any
}

func (q queries) row(query string, args ...any) selection { return selection{q, query, args} }

// each calls visit after scanning each row into the same places.
func (s selection) each(visit func(), into ...any) error {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	rows, err := s.on.QueryContext(ctx, s.text, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// Scan is for a query with at most one row. With none it returns sql.ErrNoRows.
func (s selection) Scan(into ...any) error {
	found := sql.ErrNoRows
	if err := s.each(func() { found = nil }, into...); err != nil {
		return err
	}
	return found
}

func (s selection) texts() (all []string, err error) {
	var one string
	err = s.each(func() { all = append(all, one) }, &one)
	return all, err
}

func missing(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// found turns a missing row into a refusal.
func found(err error, what string) error {
	if missing(err) {
		return problem.NotFound(what)
	}
	return err
}

// in appends ids to a query's arguments, and returns their list for the query.
func in(args *[]any, ids []string) string {
	marks := make([]string, len(ids))
	for i, id := range ids {
		*args = append(*args, id)
		marks[i] = "$" + strconv.Itoa(len(*args))
	}
	return "(" + strings.Join(marks, ", ") + ")"
}

// millis scans a time.
type millis struct{ *time.Time }

func (m millis) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	*m.Time = time.UnixMilli(n).UTC()
	return nil
}

// document scans JSON into a new value, and NULL into the zero one.
type document[T any] struct{ into *T }

func fromJSON[T any](into *T) document[T] { return document[T]{into} }

func (d document[T]) Scan(value any) error {
	var text sql.NullString
	*d.into = *new(T)
	if err := text.Scan(value); err != nil || !text.Valid || text.String == "null" {
		return err
	}
	return json.Unmarshal([]byte(text.String), d.into)
}

func toJSON[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the store's types are plain data
	}
	return string(text)
}
