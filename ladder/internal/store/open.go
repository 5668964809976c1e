// Package store keeps all of a ladder's state, in SQLite or PostgreSQL, with one set of queries.
//
// Each change is one transaction, so an instance may die at any moment. SQLite has one writer at a
// time. In PostgreSQL a transaction locks rows in this order: a match, a server, tickets, accounts, tallies.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/tandem/tandem/ladder/internal/match"
)

//go:embed migrations/*.sql
var migrations embed.FS

const maxConnections, urgentConnections = 12, 6

// Store is safe for concurrent use.
type Store struct {
	// OnEnd, if it is set before any other call, gets each match that this instance has ended.
	OnEnd func(*match.Match)

	writes, reads *sql.DB
	urgent        *sql.DB         // nil for SQLite
	postgres      *pgx.ConnConfig // nil for SQLite
	crowd         chan struct{}   // lets one writer that is not urgent at a time wait for SQLite
	lock          *flock.Flock    // on SQLite's file
	news          news

	stop      context.CancelFunc
	listening sync.WaitGroup
}

// notAFile is a URL, SQLite's name for memory, or PostgreSQL's keywords, any of which may hold a password.
var notAFile = regexp.MustCompile(`://|^\s*(:|\w+\s*=)`)

// isPostgres tells a URL from the name of an SQLite file.
func isPostgres(database string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(database)), "://")
	return scheme == "postgres" || scheme == "postgresql"
}

// Open is for an instance. It makes the database's tables, or brings them up to date. Only one
// may serve an SQLite file, since it would not hear of another's changes. No error repeats a password.
func Open(ctx context.Context, database string) (*Store, error) {
	return connect(database, func(s *Store) error {
		if s.postgres == nil {
			if locked, err := s.lock.TryLock(); !locked {
				return cmp.Or(err, fmt.Errorf("another ladder is serving %s; instances share only PostgreSQL", database))
			}
		}
		if err := s.migrate(ctx); err != nil || s.postgres == nil {
			return err
		}
		ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
		s.listening.Go(func() { s.listen(ctx) })
		return nil
	})
}

// Visit is for a chore, which must not change the tables under an instance of another release.
func Visit(ctx context.Context, database string) (*Store, error) {
	if !notAFile.MatchString(database) {
		if _, err := os.Stat(database); err != nil {
			return nil, fmt.Errorf("there is no database %s: start the ladder once, or name it with --database", database)
		}
	}
	return connect(database, func(s *Store) error {
		if err := s.Ping(ctx); err != nil {
			return fmt.Errorf("it does not answer, or no ladder has been started on it: %w", err)
		}
		return nil
	})
}

func connect(database string, prepare func(*Store) error) (_ *Store, err error) {
	s := &Store{stop: func() {}}
	switch scheme, rest, isURL := strings.Cut(strings.TrimSpace(database), "://"); {
	case isURL && isPostgres(database):
		err = s.openPostgres(strings.ToLower(scheme) + "://" + rest)
	case notAFile.MatchString(database):
		err = errors.New("it is neither a postgres:// URL nor a file's name")
	default:
		err = s.openSQLite(scheme)
	}
	if err == nil {
		err = prepare(s)
	}
	if err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("the database: %w", err)
	}
	return s, nil
}

func (s *Store) openPostgres(address string) (err error) {
	if s.postgres, err = pgx.ParseConfig(address); err != nil {
		return err
	}
	if s.postgres.ConnectTimeout == 0 {
		s.postgres.ConnectTimeout = 5 * time.Second
	}
	// An instance that freezes, or whose machine vanishes, must not keep its locks.
	prepare := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET idle_in_transaction_session_timeout = '5s'; SET default_transaction_isolation = 'read committed'")
		return err
	})
	s.writes, s.urgent = bounded(stdlib.OpenDB(*s.postgres, prepare), maxConnections), bounded(stdlib.OpenDB(*s.postgres, prepare), urgentConnections)
	s.reads = s.writes
	return nil
}

func bounded(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func (s *Store) openSQLite(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// It holds keys, and SQLite gives its other files the same mode.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	s.lock, s.crowd = flock.New(path+".lock"), make(chan struct{}, 1)
	name := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String() + "?_pragma=busy_timeout(10000)"
	if s.writes, err = sql.Open("sqlite", name+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)&_pragma=cache_size(-32000)&_txlock=immediate"); err != nil {
		return err
	}
	bounded(s.writes, 1)
	if s.reads, err = sql.Open("sqlite", name); err != nil {
		return err
	}
	bounded(s.reads, maxConnections/2)
	return nil
}

func (s *Store) migrate(ctx context.Context) error {
	dialect := goose.DialectSQLite3
	if s.postgres != nil {
		// Instances that start together take turns. Closing the connection frees the lock.
		conn, err := pgx.ConnectConfig(ctx, s.postgres)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtext('tandem ladder migrations'))"); err != nil {
			return err
		}
		dialect = goose.DialectPostgres
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writes, files, goose.WithTableName("ladder_schema"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	have, known, err := provider.GetVersions(ctx)
	if err == nil && have > known {
		return fmt.Errorf("its schema is of version %d, from a later release, and this one knows %d", have, known)
	}
	return err
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.reader(ctx).row("SELECT renewed FROM duty").Scan(new(int64))
}

// Backup copies an SQLite database to a new file, as it is at one moment.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.postgres != nil {
		return errors.New("this copies only SQLite; for PostgreSQL use pg_dump")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = s.reads.ExecContext(ctx, "VACUUM INTO $1", path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return file.Sync()
}

// Close waits for the queries that are running.
func (s *Store) Close() (err error) {
	s.stop()
	s.listening.Wait()
	for _, db := range []*sql.DB{s.reads, s.urgent, s.writes} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}
