//go:build !js

package signal

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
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
	// maxQueueBytes lets a queue fit in one NATS message. Further tickets wait for a place.
	maxQueueBytes = 1<<20 - 1<<10
)

// queueKind is all that makes one queue differ from another.
type queueKind struct {
	name  string
	rules room.Rules // zero for a queue of relays, which the others draw from
	// Where its relays wait, and the digest of the game that they must serve.
	relays, game string
}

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
	queueKind
	waiters map[room.MemberID]*waiter // under the matchmaker's lock
	changed chan struct{}
	written map[room.MemberID]*waiter // those whose tickets may be in the store
}

type waiter struct {
	ticket room.Ticket
	result chan room.Ticket // its own, with a room, or the newer one of the same owner
	// crowd holds the latest count of those who wait, if that has yet to be read.
	crowd chan crowd
}

// crowd is the seats of all who wait in a queue, and of those in one party.
type crowd struct{ all, party int }

func newWaiter(ticket room.Ticket) *waiter {
	return &waiter{ticket: ticket, result: make(chan room.Ticket, 1), crowd: make(chan crowd, 1)}
}

// add queues w until remove is called.
func (m *matchmaker) add(kind queueKind, w *waiter) (remove func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.local[kind.name]
	if l == nil {
		l = &localQueue{queueKind: kind, waiters: map[room.MemberID]*waiter{}, changed: make(chan struct{}, 1)}
		m.local[kind.name] = l
		m.workers.Go(func() { m.run(l) })
	}
	l.waiters[w.ticket.ID] = w
	wait.Nudge(l.changed)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if l.waiters[w.ticket.ID] == w {
			delete(l.waiters, w.ticket.ID)
		}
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
	relays := m.freeRelays(l.queueKind)
	var kept, taken room.Queue
	ok := m.update(l.name, func(old room.Queue) room.Queue {
		now := time.Now()
		results, kept = map[room.MemberID]room.Ticket{}, nil
		q := l.merge(old, waiters, now, results)
		if l.rules.Seats > 0 {
			q, taken = q.Match(l.rules, relays, now, newQuickCode)
		}
		for _, t := range q {
			if t.Room != "" && waiters[t.ID] != nil {
				results[t.ID] = t
			} else {
				kept = append(kept, t)
			}
		}
		return kept
	})
	if !ok {
		return nil
	}
	l.written = waiters
	m.sendRelays(l.relays, taken)
	all, parties := kept.Waiting()
	for _, w := range waiters {
		select {
		case <-w.crowd:
		default:
		}
		w.crowd <- crowd{all, parties[w.ticket.Party]}
	}
	return results
}

func (m *matchmaker) update(name string, change func(room.Queue) room.Queue) (ok bool) {
	err := m.server.store.UpdateQueue(context.Background(), name, change)
	if err != nil {
		m.server.config.Logger.Warn("could not update a queue", "error", err)
	}
	return err == nil
}

func (m *matchmaker) freeRelays(kind queueKind) (free room.Queue) {
	if kind.rules.Relayed {
		m.update(kind.relays, func(q room.Queue) room.Queue {
			free = slices.DeleteFunc(slices.Clone(q), func(t room.Ticket) bool {
				return t.Room != "" || t.Game != "" && t.Game != kind.game || time.Since(t.Seen) >= ticketLifetime
			})
			return q
		})
	}
	return free
}

// sendRelays gives relays their rooms. If another queue has taken one meanwhile, the room's
// players wait in vain, and then queue again.
func (m *matchmaker) sendRelays(name string, taken room.Queue) {
	if len(taken) == 0 {
		return
	}
	m.update(name, func(q room.Queue) room.Queue {
		q = slices.Clone(q)
		for _, relay := range taken {
			if i := slices.IndexFunc(q, func(t room.Ticket) bool { return t.ID == relay.ID && t.Room == "" }); i >= 0 {
				q[i].Place = relay.Place
			}
		}
		return q
	})
}

// merge returns the queue with this instance's tickets as they are now, and without
// lapsed ones. An owner keeps one ticket: the newest, with the wait of the oldest.
func (l *localQueue) merge(old room.Queue, waiters map[room.MemberID]*waiter, now time.Time, results map[room.MemberID]room.Ticket) (q room.Queue) {
	byOwner, listed, size := map[string]int{}, map[room.MemberID]bool{}, 0
	for _, t := range old {
		ours := waiters[t.ID] != nil
		if ours && now.Sub(t.Seen) > ticketRenewal {
			t.Seen = now
		}
		liveElsewhere := l.written[t.ID] == nil && now.Sub(t.Seen) < ticketLifetime
		if ours || liveElsewhere {
			byOwner[t.Owner], listed[t.ID] = len(q), true
			q, size = append(q, t), size+t.Size()
		}
	}
	for id, w := range waiters {
		t := w.ticket
		t.Seen = now
		switch i, taken := byOwner[t.Owner]; {
		case listed[id]:
		case taken && (l.written[id] == w || q[i].Arrived.After(t.Arrived)): // a newer ticket has its place
			results[id] = q[i]
		case taken && size+t.Size()-q[i].Size() <= maxQueueBytes:
			if waiters[q[i].ID] != nil {
				results[q[i].ID] = t
			}
			t.Since, t.Place = q[i].Since, q[i].Place
			q[i], size = t, size+t.Size()-q[i].Size()
		case !taken && size+t.Size() <= maxQueueBytes:
			byOwner[t.Owner] = len(q)
			q, size = append(q, t), size+t.Size()
		}
	}
	return q
}

func newQuickCode() string { return rendezvous.QuickPrefix + strings.ToLower(rand.Text()[:16]) }
