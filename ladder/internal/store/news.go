package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	channel = "tandem_ladder"
	// maxWatchers of one id leaves room for requests whose clients have vanished.
	maxWatchers = 8
	// idsPerNotice keeps within PostgreSQL's 8,000 bytes.
	idsPerNotice = 300
)

// news wakes those who wait for a row to change. It is only a hint: they read the row again.
type news struct {
	mu       sync.Mutex
	watchers map[string][]chan struct{}
}

// Watch returns a channel that is nudged when a ticket, or a server's orders, may have changed.
// Read the row after this call, so that no change falls between the two.
func (s *Store) Watch(id string) (changed <-chan struct{}, stop func(), err error) {
	n, c := &s.news, make(chan struct{}, 1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.watchers[id]) >= maxWatchers {
		return nil, nil, problem.TooOften(0, "%d requests are waiting for this news already", maxWatchers)
	}
	if n.watchers == nil {
		n.watchers = map[string][]chan struct{}{}
	}
	n.watchers[id] = append(n.watchers[id], c)
	return c, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.watchers[id] = slices.DeleteFunc(n.watchers[id], func(other chan struct{}) bool { return other == c }); len(n.watchers[id]) == 0 {
			delete(n.watchers, id)
		}
	}, nil
}

func (n *news) tell(ids []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range ids {
		for _, c := range n.watchers[id] {
			wait.Nudge(c)
		}
	}
}

func (n *news) tellAll() {
	n.mu.Lock()
	ids := slices.Collect(maps.Keys(n.watchers))
	n.mu.Unlock()
	n.tell(ids)
}

// notify has PostgreSQL tell every instance, if and when the transaction commits.
func (q queries) notify(ids []string) error {
	for some := range slices.Chunk(ids, idsPerNotice) {
		if err := q.exec("SELECT pg_notify($1, $2)", channel, strings.Join(some, " ")); err != nil {
			return err
		}
	}
	return nil
}

// listen connects again after any failure, which /readyz and the other queries report.
func (s *Store) listen(ctx context.Context) {
	for again := true; again; again = wait.Sleep(ctx, time.Second) {
		if conn, err := pgx.ConnectConfig(ctx, s.postgres); err == nil {
			s.relayNews(ctx, conn)
			_ = conn.Close(ctx)
		}
	}
}

func (s *Store) relayNews(ctx context.Context, conn *pgx.Conn) {
	_, err := conn.Exec(ctx, "LISTEN "+channel)
	for s.news.tellAll(); err == nil; { // some may have been missed
		notice, waitErr := conn.WaitForNotification(ctx)
		if err = waitErr; err == nil {
			s.news.tell(strings.Fields(notice.Payload))
		}
	}
}
