package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/pairing"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// maxPass is the most tickets that one pass looks at: those that have waited longest.
const maxPass = 50_000

// Ticket is a row of tickets, with its match if it has or had one.
type Ticket struct {
	ID, Account, Mode, Reason string
	Version, Party            string
	PartySize                 int
	Waiting, Ended            bool
	Revision                  int64
	Since, Seen               time.Time
	Match                     *match.Match
}

func (q queries) ticket(where string, args ...any) (t Ticket, err error) {
	err = q.row(`SELECT t.id, t.account, t.mode, t.reason, t.version, t.party, t.party_size, t.state = 'waiting', t.state = 'ended', t.revision, t.since, t.seen, m.doc
		FROM tickets t LEFT JOIN matches m ON m.id = t.match_id WHERE `+where, args...).
		Scan(&t.ID, &t.Account, &t.Mode, &t.Reason, &t.Version, &t.Party, &t.PartySize, &t.Waiting, &t.Ended, &t.Revision, millis{&t.Since}, millis{&t.Seen}, fromJSON(&t.Match))
	return t, err
}

// Ticket returns one of an account's. Another's is not found.
func (s *Store) Ticket(ctx context.Context, account, id string) (Ticket, error) {
	t, err := s.reader(ctx).ticket("t.id = $1 AND t.account = $2", id, account)
	return t, found(err, "ticket of this player's")
}

const openTicket = "t.account = $1 AND t.state <> 'ended'"

// OpenTicket returns the account's that has not ended, or one without an ID.
func (s *Store) OpenTicket(ctx context.Context, account string) (Ticket, error) {
	t, err := s.reader(ctx).ticket(openTicket, account)
	if missing(err) {
		return Ticket{}, nil
	}
	return t, err
}

// Join queues a ticket at its player's rating, and returns the account's open one, which may be an earlier.
func (s *Store) Join(ctx context.Context, mode string, ranked bool, t pairing.Ticket) (open Ticket, err error) {
	err = s.write(ctx, func(q queries) error {
		if open, err = q.ticket(openTicket, t.Account); !missing(err) {
			return err
		}
		if err := cmp.Or(q.checkStrikes(t.Account, t.Since), q.checkParty(mode, t)); err != nil {
			return err
		}
		record, err := q.record(t.Account, mode)
		if err != nil {
			return err
		}
		if ranked {
			t.Rating = record.Points()
		}
		err = q.exec(`INSERT INTO tickets (id, account, name, mode, rating, pings, party, party_size, state, since, seen, version)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 'waiting', $9, $9, $10) ON CONFLICT DO NOTHING`,
			t.Ticket, t.Account, t.Name, mode, t.Rating, toJSON(t.Pings), t.Party, t.PartySize, t.Since.UnixMilli(), t.Version)
		if err == nil {
			open, err = q.ticket(openTicket, t.Account)
		}
		return err
	})
	return open, err
}

// checkParty refuses at once what would otherwise wait for ever. Friends of the party who
// are still in their last match do not count.
func (q queries) checkParty(mode string, t pairing.Ticket) error {
	if t.Party == "" {
		return nil
	}
	if q.locking != "" { // friends who join at once take turns
		if err := q.exec("SELECT pg_advisory_xact_lock(hashtext('party'), hashtext($1))", t.Party); err != nil {
			return err
		}
	}
	var (
		friends, size int
		theirs        string
	)
	err := q.row("SELECT mode, party_size FROM tickets WHERE party = $1 AND state <> 'ended' AND state = 'waiting'", t.Party).each(func() { friends++ }, &theirs, &size)
	switch {
	case err != nil || friends == 0:
		return err
	case theirs != mode || size != t.PartySize:
		return problem.Conflict("other-party", "the party with this code waits for the mode %q, with a size of %d", theirs, size)
	case friends >= size:
		return problem.Conflict("other-party", "the party with this code is full")
	}
	return nil
}

// Seen notes that a ticket's player is still there.
func (s *Store) Seen(ctx context.Context, id string, now time.Time) error {
	_, err := s.exec(ctx, "UPDATE tickets SET seen = $1 WHERE id = $2 AND state <> 'ended'", now.UnixMilli(), id)
	return err
}

// Waiting returns a mode's queue.
func (s *Store) Waiting(ctx context.Context, mode string) (all []pairing.Ticket, err error) {
	var t pairing.Ticket
	err = s.reader(ctx).row("SELECT id, account, name, rating, pings, party, party_size, version, since FROM tickets WHERE state = 'waiting' AND mode = $1 ORDER BY since LIMIT $2", mode, maxPass).
		each(func() { all = append(all, t) }, &t.Ticket, &t.Account, &t.Name, &t.Rating, fromJSON(&t.Pings), &t.Party, &t.PartySize, &t.Version, millis{&t.Since})
	return all, err
}

var errMoved = errors.New("the ticket has moved on")

// Withdraw ends a ticket that waits. If it is in a match, it has inMatch change that.
func (s *Store) Withdraw(ctx context.Context, id, reason string, now time.Time, inMatch func(*match.Match, *match.Player) error) error {
	for {
		t, err := s.reader(ctx).ticket("t.id = $1", id)
		switch {
		case err != nil || t.Ended:
			return err
		case t.Waiting:
			err = s.write(ctx, func(q queries) error {
				ended, err := q.count("UPDATE tickets SET state = 'ended', reason = $1, revision = revision + 1, seen = $2 WHERE id = $3 AND state = 'waiting'", reason, now.UnixMilli(), id)
				if err == nil && ended == 0 {
					return errMoved
				}
				q.tell(id)
				return err
			})
		case t.Match == nil || t.Match.Holder(id) == nil:
			return errors.New("the database has a ticket that its match does not know")
		default:
			err = s.Change(ctx, t.Match.ID, now, func(m *match.Match) error {
				if p := m.Holder(id); p != nil {
					return inMatch(m, p)
				}
				return errMoved
			})
		}
		if !errors.Is(err, errMoved) && !errors.Is(err, ErrNoMatch) {
			return err
		}
	}
}

// claim takes tickets out of the queue for a match: all of them, or none. The empty text keeps
// a planner from going through the whole queue by its index, in place of these few ids.
func (q queries) claim(matchID string, players []match.Player) (bool, error) {
	var ids []string
	for _, p := range players {
		ids = append(ids, p.Ticket)
	}
	args := []any{matchID}
	list := in(&args, ids)
	claimed, err := q.count("UPDATE tickets SET state = 'matched', match_id = $1, revision = revision + 1 WHERE id IN "+list+" AND state || '' = 'waiting'", args...)
	if err != nil || int(claimed) == len(ids) {
		q.tell(ids...)
		return err == nil, err
	}
	return false, q.exec("UPDATE tickets SET state = 'waiting', match_id = NULL, revision = revision - 1 WHERE id IN "+list+" AND match_id = $1 AND state || '' = 'matched'", args...)
}

// release does what a change of a match asks for its tickets.
func (q queries) release(m *match.Match, now time.Time) error {
	for _, r := range m.Releases {
		if err := q.releaseOne(r, now); err != nil {
			return err
		}
	}
	var ids []string
	for _, p := range m.Players {
		if p.Ticket != "" && m.News {
			ids = append(ids, p.Ticket)
		}
	}
	if ids == nil {
		return nil
	}
	q.tell(ids...)
	var args []any
	list := in(&args, ids)
	return q.exec("UPDATE tickets SET revision = revision + 1 WHERE id IN "+list, args...)
}

// releaseOne counts the player as seen, since it may have played for an hour without asking for news.
func (q queries) releaseOne(r match.Release, now time.Time) (err error) {
	q.tell(r.Ticket)
	var requeued int64
	if r.Requeue {
		requeued, err = q.count(`UPDATE tickets SET state = 'waiting', match_id = NULL, reason = $1, revision = revision + 1, seen = $2
			WHERE id = $3 AND EXISTS (SELECT 1 FROM accounts a WHERE a.id = tickets.account AND a.ban = '')`, r.Reason, now.UnixMilli(), r.Ticket)
	}
	if err == nil && requeued == 0 {
		err = q.exec("UPDATE tickets SET state = 'ended', reason = $1, revision = revision + 1, seen = $2 WHERE id = $3", r.Reason, now.UnixMilli(), r.Ticket)
	}
	if err == nil && r.Strikes > 0 {
		err = q.strike(r.Account, r.Strikes, now)
	}
	return err
}
