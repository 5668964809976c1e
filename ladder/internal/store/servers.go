package store

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// Server is a row of servers.
type Server struct {
	ID string
	poolwire.Registration
	Beating, Draining bool
	Seen              time.Time
	Failures          int // of matches, in a row
	Failed            time.Time
	Load              int // matches that it runs
}

const serverColumns = "s.id, s.registration, s.beating, s.draining, s.seen, s.failures, s.failed"

func (v *Server) columns() []any {
	return []any{&v.ID, fromJSON(&v.Registration), &v.Beating, &v.Draining, millis{&v.Seen}, &v.Failures, millis{&v.Failed}}
}

// Enrol adds a server to the pool.
func (s *Store) Enrol(ctx context.Context, registration poolwire.Registration, now time.Time) (poolwire.Membership, error) {
	member := poolwire.Membership{ID: identity.NewID(), Token: identity.NewToken()}
	_, err := s.exec(ctx, "INSERT INTO servers (id, token, registration, seen) VALUES ($1, $2, $3, $4)", member.ID, identity.Digest(member.Token), toJSON(registration), now.UnixMilli())
	return member, err
}

// Member returns the server that has a token.
func (s *Store) Member(ctx context.Context, token string) (v Server, err error) {
	if err = s.reader(ctx).row("SELECT "+serverColumns+" FROM servers s WHERE token = $1", identity.Digest(token)).Scan(v.columns()...); missing(err) {
		err = problem.New(http.StatusUnauthorized, "unknown-server", "the token is not a registered server's, or that was silent for %v; register again", poolwire.Silence)
	}
	return v, err
}

// Servers returns the whole pool, with each one's Load.
func (s *Store) Servers(ctx context.Context) (all []Server, err error) {
	var v Server
	err = s.reader(ctx).row("SELECT "+serverColumns+", (SELECT COUNT(*) FROM matches m WHERE m.server = s.id) FROM servers s ORDER BY s.id").
		each(func() { all = append(all, v) }, append(v.columns(), &v.Load)...)
	return all, err
}

// Beat notes that a server lives. Once it has returned with draining set, the server gets no further match.
func (s *Store) Beat(ctx context.Context, id string, draining bool, now time.Time) error {
	_, err := s.exec(ctx, "UPDATE servers SET seen = $1, beating = TRUE, draining = draining OR $2 WHERE id = $3", now.UnixMilli(), draining, id)
	return err
}

// Drain is an operator's order.
func (s *Store) Drain(ctx context.Context, id string) error {
	changed, err := s.exec(ctx, "UPDATE servers SET draining = TRUE WHERE id = $1", id)
	if err == nil && changed == 0 {
		return problem.NotFound("server")
	}
	return err
}

// Retire takes a server out of the pool. Any match that it had is then an orphan.
func (s *Store) Retire(ctx context.Context, id string) error {
	_, err := s.exec(ctx, "DELETE FROM servers WHERE id = $1", id)
	return err
}

// Place gives a match that needs one to a server, and reports whether it did. That is never a
// server that is full, draining or unfit, whatever its caller had read.
func (s *Store) Place(ctx context.Context, matchID, serverID, region string, now time.Time) (bool, error) {
	err := s.change(ctx, matchID, now, func(q queries, m *match.Match) error {
		var v Server
		if err := q.row("SELECT "+serverColumns+" FROM servers s WHERE id = $1"+q.locking, serverID).Scan(v.columns()...); err != nil {
			return err
		}
		if err := q.row("SELECT COUNT(*) FROM matches WHERE server = $1", serverID).Scan(&v.Load); err != nil {
			return err
		}
		if m.State != match.Placing || v.Draining || v.Load >= v.Capacity || !v.Suits(m.Rules) {
			return errMoved
		}
		m.Place(serverID, region, match.Venue{Address: v.Address, WebAddress: v.WebAddress, Key: v.Key, Game: v.Game, Version: v.Version}, now)
		return nil
	})
	if missing(err) || errors.Is(err, errMoved) || errors.Is(err, ErrNoMatch) {
		return false, nil
	}
	return err == nil, err
}

// Suits reports whether the server can run a mode's matches.
func (v Server) Suits(rules modes.Rules) bool {
	return v.Kind == rules.Host && (v.Game == "" || rules.Game == "" || v.Game == rules.Game && v.Version == rules.Version)
}

// Suspect reports whether the server has lately failed, and so should have a match only if no other can.
func (v Server) Suspect(now time.Time) bool { return v.Failures > 0 && now.Sub(v.Failed) < 20*v.rest() }

// Resting reports whether it has failed several times, and so should have none just now.
func (v Server) Resting(now time.Time) bool { return v.Failures > 1 && now.Sub(v.Failed) < v.rest() }

func (v Server) rest() time.Duration { return time.Second << min(v.Failures, 5) }

// appraise follows the end of a match's time on its server.
func (q queries) appraise(m *match.Match, now time.Time) error {
	switch {
	case m.ServerFailed:
		return q.exec("UPDATE servers SET failures = failures + 1, failed = $1 WHERE id = $2", now.UnixMilli(), m.Server)
	case m.State == match.Finished || m.State == match.Judging:
		return q.exec("UPDATE servers SET failures = 0 WHERE id = $1 AND failures > 0", m.Server)
	}
	return nil
}
