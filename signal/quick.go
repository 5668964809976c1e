//go:build !js

package signal

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

const (
	queueInterval = 250 * time.Millisecond
	// A ticket that its instance does not renew lapses, so a dead instance leaves none.
	ticketRenewal  = 2 * time.Second
	ticketLifetime = 3 * ticketRenewal
	maxTickets     = 3000 // in a queue, which must fit in one NATS message; the rest wait for a place
)

// quickMatch queues the client until it is in a room that starts.
func (c *client) quickMatch() error {
	c.startWriter()
	since := time.Now().Add(-min(time.Duration(max(c.request.Quick.Waited, 0))*time.Second, c.server.config.IdleTimeout))
	for {
		code, err := c.queue(since)
		if err != nil {
			return err
		}
		// A machine may have died with its socket open. One that is only slow has missed its partners.
		if prompt, err := c.confirm(); err != nil {
			return err
		} else if !prompt {
			continue
		}
		c.server.metrics.queueTime.Observe(time.Since(since).Seconds())
		request := c.request
		request.Room, request.Resume, request.Existing = code, false, false
		if _, err := c.enterRoom(request); !errors.Is(err, errAbandoned) {
			return err
		}
	}
}

func (c *client) queue(since time.Time) (code string, err error) {
	r := c.request
	r.Terms.StartWith = 0 // a quick match fills every seat, so 0 and Players must name the same queue
	w := &waiter{
		ticket: room.Ticket{
			ID: c.id, Owner: digest(cmp.Or(r.Profile.ID, r.Key, string(c.id))), Client: digest(cmp.Or(r.Key, string(c.id)))[:12],
			Seats: r.Seats, Rating: r.Quick.Rating, Since: since, Arrived: c.arrived,
		},
		result: make(chan room.Ticket, 1),
	}
	name := fmt.Sprintf("%#v %q", r.Terms, r.Quick.Mode)
	if r.Quick.Plays != 0 { // so that instances of the first release agree on the name for its clients
		name += fmt.Sprint(" ", r.Quick.Plays)
	}
	defer c.server.queues.add(digest(name), r.Terms.Players, w)()
	c.post(rendezvous.Message{Room: &rendezvous.View{}})
	idle := time.After(c.server.config.IdleTimeout)
	for {
		select {
		case settled := <-w.result:
			switch {
			case settled.ID == c.id:
				return settled.Room, nil
			case settled.Client == w.ticket.Client:
				return "", errSuperseded
			}
			return "", rendezvous.Refuse(rendezvous.Replaced, "the same player has entered the queue from elsewhere")
		case _, ok := <-c.inbox:
			if !ok {
				return "", c.readErr
			}
		case <-idle:
			return "", rendezvous.Refuse(rendezvous.Expired, "nobody was found in %v", c.server.config.IdleTimeout)
		}
	}
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// matchmaker keeps the store's queues in step with the clients that wait here. Any
// instance may match tickets; each collects the results for its own.
type matchmaker struct {
	server  *Server
	workers sync.WaitGroup

	mu    sync.Mutex
	local map[string]*localQueue
}

// localQueue is this instance's part of one queue.
type localQueue struct {
	name    string
	seats   int
	waiters map[room.MemberID]*waiter // under the matchmaker's lock
	changed chan struct{}
	written map[room.MemberID]*waiter // those whose tickets may be in the store
}

type waiter struct {
	ticket room.Ticket
	result chan room.Ticket // its own, with a room, or the newer one of the same owner
}

// add queues w until remove is called.
func (m *matchmaker) add(name string, seats int, w *waiter) (remove func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.local[name]
	if l == nil {
		l = &localQueue{name: name, seats: seats, waiters: map[room.MemberID]*waiter{}, changed: make(chan struct{}, 1)}
		m.local[name] = l
		m.workers.Go(func() { m.run(l) })
	}
	l.waiters[w.ticket.ID] = w
	m.server.metrics.queued.Inc()
	wait.Nudge(l.changed)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(l.waiters, w.ticket.ID)
		m.server.metrics.queued.Dec()
		wait.Nudge(l.changed)
	}
}

func (m *matchmaker) run(l *localQueue) {
	ticks := time.NewTicker(queueInterval)
	defer ticks.Stop()
	for {
		select {
		case <-l.changed:
		case <-ticks.C:
		}
		m.mu.Lock()
		waiters := maps.Clone(l.waiters)
		m.mu.Unlock()
		results := m.sync(l, waiters)

		m.mu.Lock()
		for id, settled := range results {
			if w := l.waiters[id]; w == waiters[id] {
				w.result <- settled
				delete(l.waiters, id)
			}
		}
		done := len(waiters) == 0 && len(l.waiters) == 0
		if done {
			delete(m.local, l.name)
		}
		m.mu.Unlock()
		if done {
			return
		}
	}
}

// sync writes the waiters' tickets, matches the queue, and takes out those that are settled.
func (m *matchmaker) sync(l *localQueue, waiters map[room.MemberID]*waiter) (results map[room.MemberID]room.Ticket) {
	if m.server.store.Ready() != nil {
		return nil
	}
	config := &m.server.config
	err := m.server.store.UpdateQueue(context.Background(), l.name, func(old room.Queue) (kept room.Queue) {
		now := time.Now()
		results = map[room.MemberID]room.Ticket{}
		q := l.merge(old, waiters, now, results)
		for _, t := range q.Match(l.seats, room.Window{Start: config.RatingWindow, PerSecond: config.RatingGrowth}, now, newQuickCode) {
			if t.Room != "" && waiters[t.ID] != nil {
				results[t.ID] = t
			} else {
				kept = append(kept, t)
			}
		}
		return kept
	})
	if err != nil {
		config.Logger.Warn("could not update a queue", "error", err)
		return nil
	}
	l.written = waiters
	return results
}

// merge returns the queue with this instance's tickets as they are now, and without
// lapsed ones. An owner keeps one ticket: the newest, with the wait of the oldest.
func (l *localQueue) merge(old room.Queue, waiters map[room.MemberID]*waiter, now time.Time, results map[room.MemberID]room.Ticket) (q room.Queue) {
	byOwner, listed := map[string]int{}, map[room.MemberID]bool{}
	for _, t := range old {
		ours := waiters[t.ID] != nil
		if ours && now.Sub(t.Seen) > ticketRenewal {
			t.Seen = now
		}
		liveElsewhere := l.written[t.ID] == nil && now.Sub(t.Seen) < ticketLifetime
		if ours || liveElsewhere {
			byOwner[t.Owner], listed[t.ID] = len(q), true
			q = append(q, t)
		}
	}
	for id, w := range waiters {
		t := w.ticket
		t.Seen = now
		switch i, taken := byOwner[t.Owner]; {
		case listed[id]:
		case taken && (l.written[id] == w || q[i].Arrived.After(t.Arrived)): // a newer ticket has its place
			results[id] = q[i]
		case taken:
			if waiters[q[i].ID] != nil {
				results[q[i].ID] = t
			}
			t.Since, t.Room = q[i].Since, q[i].Room
			q[i] = t
		case len(q) < maxTickets:
			byOwner[t.Owner] = len(q)
			q = append(q, t)
		}
	}
	return q
}

func newQuickCode() string { return rendezvous.QuickPrefix + strings.ToLower(rand.Text()[:16]) }
