package store

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// The ways of signing in.
const ByPassword, ByDevice, BySteam = "password", "device", "steam"

const (
	tokenLife, refreshLife = time.Hour, 30 * 24 * time.Hour
	// steamLife ends a session however it is refreshed, so that Valve is asked again about bans.
	steamLife = 7 * 24 * time.Hour
	// refreshAgain is for a client that has lost an answer, and sends no nonce. Whoever else shows a
	// spent refresh token has a copy, and the session ends for both.
	refreshAgain = time.Minute
	maxSessions  = 16 // of an account; the oldest goes
)

// Session is a row of sessions.
type Session struct {
	ID, Way       string
	Began, issued time.Time
	refresh, salt string
}

const sessionColumns = "s.id, s.way, s.began, s.issued, s.refresh, s.salt"

func (s *Session) columns() []any {
	return []any{&s.ID, &s.Way, millis{&s.Began}, millis{&s.issued}, &s.refresh, &s.salt}
}

// after returns the tokens that follow a secret.
func (s *Session) after(secret string, a Account) ladder.Session {
	return ladder.Session{
		Player: a.Player, Expires: s.issued.Add(tokenLife).UTC(),
		Token: identity.Derive(s.salt, "token "+secret), RefreshToken: s.ID + "." + identity.Derive(s.salt, "refresh "+secret),
	}
}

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

// SignIn begins a session, unless the account is banned, or its password has changed since it was read.
func (s *Store) SignIn(ctx context.Context, a Account, way string, now time.Time) (ladder.Session, error) {
	session := Session{ID: identity.NewID(), issued: now, salt: identity.NewToken()}
	tokens := session.after(identity.NewToken(), a)
	return tokens, s.write(ctx, func(q queries) error {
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
		return q.exec("INSERT INTO sessions (id, account, way, token, refresh, salt, began, issued) VALUES ($1, $2, $3, $4, $5, $6, $7, $7)",
			session.ID, a.ID, way, identity.Digest(tokens.Token), identity.Digest(tokens.RefreshToken), session.salt, now.UnixMilli())
	})
}

// Bearer returns whose a token is, and its session.
func (s *Store) Bearer(ctx context.Context, token string, now time.Time) (a Account, session Session, err error) {
	err = s.reader(ctx).row("SELECT "+accountColumns+", "+sessionColumns+" FROM sessions s JOIN accounts a ON a.id = s.account WHERE s.token = $1",
		identity.Digest(token)).Scan(append(a.columns(), session.columns()...)...)
	switch {
	case missing(err):
		err = signedOut("the token is not that of a player's session, or that has ended")
	case err == nil && now.Sub(session.issued) >= tokenLife:
		err = signedOut("the token has expired; refresh the session")
	case err == nil:
		err = a.Refusal()
	}
	return a, session, err
}

// Refresh replaces both of a session's tokens. A repeat gets the same ones: at any time if it has
// the same nonce, which a thief of the token lacks, and for a little while if neither had one.
func (s *Store) Refresh(ctx context.Context, token, nonce string, now time.Time) (next ladder.Session, err error) {
	token = strings.TrimSpace(token)
	id, _, _ := strings.Cut(token, ".")
	copied := false
	err = s.write(ctx, func(q queries) error {
		var (
			a       Account
			session Session
		)
		err := q.row("SELECT s.account, "+sessionColumns+" FROM sessions s WHERE id = $1"+q.locking, identity.CleanID(id)).Scan(append([]any{&a.ID}, session.columns()...)...)
		if missing(err) || err == nil && (now.Sub(session.issued) >= refreshLife || session.Way == BySteam && now.Sub(session.Began) >= steamLife) {
			return signedOut("the session has expired or was ended; sign in again")
		}
		if err == nil {
			a, err = q.unlocked().account("id", a.ID)
		}
		if err = cmp.Or(err, a.Refusal()); err != nil {
			return err
		}
		next = session.after(token+" "+nonce, a)
		switch repeated := identity.Digest(next.RefreshToken) == session.refresh; {
		case identity.Digest(token) == session.refresh, repeated && nonce != "":
		case repeated && now.Sub(session.issued) <= refreshAgain:
			return nil
		default:
			copied = true
			return q.exec("DELETE FROM sessions WHERE id = $1", session.ID)
		}
		next.Expires = now.Add(tokenLife).UTC()
		return q.exec("UPDATE sessions SET token = $1, refresh = $2, issued = $3 WHERE id = $4",
			identity.Digest(next.Token), identity.Digest(next.RefreshToken), now.UnixMilli(), session.ID)
	})
	if err == nil && copied {
		err = signedOut("the refresh token had been used, so the session has been ended; sign in again")
	}
	return next, err
}

// SignOut ends one of an account's sessions or, if none is named, all.
func (s *Store) SignOut(ctx context.Context, account, session string) error {
	_, err := s.exec(ctx, "DELETE FROM sessions WHERE account = $1 AND (id = $2 OR $2 = '')", account, session)
	return err
}
