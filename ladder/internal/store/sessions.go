package store

import (
	"context"
	"net/http"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	tokenLife, refreshLife = time.Hour, 30 * 24 * time.Hour
	// refreshAgain is how long a spent refresh token still works, for a client whose answer was lost.
	// After that, whoever shows it has a copy, and the session ends for both.
	refreshAgain = time.Minute
	maxSessions  = 16 // of an account; the oldest goes
)

func signedOut(why string) error {
	return problem.New(http.StatusUnauthorized, "signed-out", "%s", why)
}

// Refusal is nil unless the account is banned.
func (a Account) Refusal() error {
	if a.Ban == "" {
		return nil
	}
	return problem.New(http.StatusForbidden, "banned", "the account is banned: %s", a.Ban)
}

func newSession(a Account, now time.Time) ladder.Session {
	return ladder.Session{Player: a.Player, Token: identity.NewToken(), RefreshToken: identity.NewToken(), Expires: now.Add(tokenLife).UTC()}
}

// SignIn begins a session, unless the account is banned, or its password has changed since it was read.
func (s *Store) SignIn(ctx context.Context, a Account, now time.Time) (ladder.Session, error) {
	session, id := newSession(a, now), identity.NewID()
	return session, s.write(ctx, func(q queries) error {
		switch present, err := q.account("id", a.ID); {
		case err != nil:
			return err
		case present.Password != a.Password:
			return problem.New(http.StatusUnauthorized, "wrong-login", "the password has just been changed")
		case present.Ban != "":
			return present.Refusal()
		}
		err := q.exec("DELETE FROM sessions WHERE account = $1 AND id NOT IN (SELECT id FROM sessions WHERE account = $1 ORDER BY issued DESC LIMIT $2)", a.ID, maxSessions-1)
		if err != nil {
			return err
		}
		return q.exec("INSERT INTO sessions (id, account, token, refresh, issued) VALUES ($1, $2, $3, $4, $5)",
			id, a.ID, identity.Digest(session.Token), identity.Digest(session.RefreshToken), now.UnixMilli())
	})
}

// Bearer returns whose a token is, and its session's id.
func (s *Store) Bearer(ctx context.Context, token string, now time.Time) (a Account, session string, err error) {
	var issued time.Time
	err = s.reader(ctx).row("SELECT "+accountColumns+", s.id, s.issued FROM sessions s JOIN accounts a ON a.id = s.account WHERE s.token = $1",
		identity.Digest(token)).Scan(append(a.columns(), &session, millis{&issued})...)
	switch {
	case missing(err):
		err = signedOut("the token is not that of a player's session, or that has ended")
	case err == nil && now.Sub(issued) >= tokenLife:
		err = signedOut("the token has expired; refresh the session")
	case err == nil:
		err = a.Refusal()
	}
	return a, session, err
}

// Refresh replaces both of a session's tokens.
func (s *Store) Refresh(ctx context.Context, token string, now time.Time) (session ladder.Session, err error) {
	var refusal error
	err = s.write(ctx, func(q queries) error {
		var (
			id, account, latest string
			issued              time.Time
		)
		shown := identity.Digest(token)
		err := q.row("SELECT id, account, refresh, issued FROM sessions WHERE refresh = $1 OR earlier_refresh = $1"+q.locking, shown).Scan(&id, &account, &latest, millis{&issued})
		switch {
		case missing(err) || err == nil && now.Sub(issued) >= refreshLife:
			return signedOut("the session has expired or was ended; sign in again")
		case err != nil:
			return err
		case shown != latest && now.Sub(issued) > refreshAgain:
			refusal = signedOut("the refresh token had been used, so the session has been ended; sign in again")
			return q.exec("DELETE FROM sessions WHERE id = $1", id)
		case shown == latest: // a repeat does not prolong the time for repeats
			issued = now
		}
		q.locking = ""
		a, err := q.account("id", account)
		if err != nil {
			return err
		}
		if session = newSession(a, issued); a.Ban != "" {
			return a.Refusal()
		}
		return q.exec("UPDATE sessions SET token = $1, refresh = $2, earlier_refresh = $3, issued = $4 WHERE id = $5",
			identity.Digest(session.Token), identity.Digest(session.RefreshToken), shown, issued.UnixMilli(), id)
	})
	if err == nil {
		err = refusal
	}
	return session, err
}

// SignOut ends one of an account's sessions or, if none is named, all.
func (s *Store) SignOut(ctx context.Context, account, session string) error {
	_, err := s.exec(ctx, "DELETE FROM sessions WHERE account = $1 AND (id = $2 OR $2 = '')", account, session)
	return err
}
