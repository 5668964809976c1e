package store

import (
	"context"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// Account is a row of accounts.
type Account struct {
	ladder.Player
	Password string // its hash, if any
	Steam    bool
	Ban      string // the reason, if any
	Created  time.Time
}

const accountColumns = "a.id, a.name, a.password, COALESCE(a.proof, '') LIKE 'steam:%', a.ban, a.created"

func (a *Account) columns() []any {
	return []any{&a.ID, &a.Name, &a.Password, &a.Steam, &a.Ban, millis{&a.Created}}
}

func (q queries) account(where string, key string) (a Account, err error) {
	err = q.row("SELECT "+accountColumns+" FROM accounts a WHERE "+where+" = $1"+q.locking, key).Scan(a.columns()...)
	return a, found(err, "player")
}

// Account returns the one with an id.
func (s *Store) Account(ctx context.Context, id string) (Account, error) {
	return s.reader(ctx).account("id", id)
}

// Named returns the account with a name.
func (s *Store) Named(ctx context.Context, name identity.Name) (Account, error) {
	return s.reader(ctx).account("name_key", name.Key)
}

func nameTaken(name identity.Name) error {
	return problem.Conflict("name-taken", "the name %q is taken, or one that differs only in case or spaces", name.Shown)
}

// Register makes an account with a name.
func (s *Store) Register(ctx context.Context, name identity.Name, password string, now time.Time) (Account, error) {
	a := Account{Player: ladder.Player{ID: identity.NewID(), Name: name.Shown}, Password: password, Created: now}
	added, err := s.exec(ctx, "INSERT INTO accounts (id, name, name_key, password, created) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
		a.ID, name.Shown, name.Key, password, now.UnixMilli())
	if err == nil && added == 0 {
		err = nameTaken(name)
	}
	return a, err
}

// Proved returns the account of a device or a Steam id, and makes it if there is none.
func (s *Store) Proved(ctx context.Context, proof string, now time.Time) (Account, error) {
	_, err := s.exec(ctx, "INSERT INTO accounts (id, proof, created) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", identity.NewID(), proof, now.UnixMilli())
	if err != nil {
		return Account{}, err
	}
	return s.reader(ctx).account("proof", proof)
}

// Name names an account that has no name, or spells its name anew.
func (s *Store) Name(ctx context.Context, id string, name identity.Name) error {
	changed, err := s.exec(ctx, "UPDATE accounts SET name = $1, name_key = $2 WHERE id = $3 AND (name_key IS NULL OR name_key = $2)", name.Shown, name.Key, id)
	if err != nil {
		if other, readErr := s.Named(ctx, name); readErr == nil && other.ID != id {
			return nameTaken(name)
		}
	} else if changed == 0 {
		return problem.Conflict("named", "the account has a name already, of which only case and spaces can change")
	}
	return err
}

// SetPassword also ends all of the account's sessions but one, if that is named.
func (s *Store) SetPassword(ctx context.Context, id, password, session string, forgetDevice bool) error {
	return s.write(ctx, func(q queries) error {
		if err := q.exec("UPDATE accounts SET password = $1, proof = CASE WHEN $2 THEN NULL ELSE proof END WHERE id = $3", password, forgetDevice, id); err != nil {
			return err
		}
		return q.exec("DELETE FROM sessions WHERE account = $1 AND id <> $2", id, session)
	})
}

// Ban takes an account off the leaderboards or, with an empty reason, puts it back. The sessions
// of a banned account stay only to tell it why, and end when the ban does.
func (s *Store) Ban(ctx context.Context, id, reason string) error {
	return s.write(ctx, func(q queries) error {
		account, err := q.account("id", id)
		if err != nil {
			return err
		}
		if account.Ban != "" && reason == "" {
			if err := q.exec("DELETE FROM sessions WHERE account = $1", id); err != nil {
				return err
			}
		}
		if err := q.exec("UPDATE accounts SET ban = $1 WHERE id = $2", reason, id); err != nil {
			return err
		}
		return q.list(id, reason == "")
	})
}

// Secret returns the one with a name, which is the fresh one only if there was none.
func (s *Store) Secret(ctx context.Context, name, fresh string) (value string, err error) {
	if _, err := s.exec(ctx, "INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING", name, fresh); err != nil {
		return "", err
	}
	err = s.reader(ctx).row("SELECT value FROM secrets WHERE name = $1", name).Scan(&value)
	return value, err
}
