//go:build !js

package signal

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

const (
	// crowdInterval is the least time between two counts of a queue to one client.
	crowdInterval = 500 * time.Millisecond
	// maxPassed bounds the running rooms that have turned a client away, and that it is not sent to again.
	maxPassed = 16
)

// quickMatch queues the client until it is in a room that starts.
func (c *client) quickMatch() error {
	if c.request.Role == rendezvous.Relay && !c.request.Trusted {
		return rendezvous.Refuse(rendezvous.BadToken, "%s", c.server.config.whoMayOffer())
	}
	c.startWriter()
	since := time.Now().Add(-min(time.Duration(max(c.request.Quick.Waited, 0))*time.Second, c.server.config.IdleTimeout))
	var passed []room.Mark
	for {
		ticket := c.ticket(since)
		ticket.Blocked = append(ticket.Blocked, passed...)
		settled, err := c.queue(ticket)
		if err != nil {
			return err
		}
		// A machine may have died with its socket open. One that is only slow has missed its partners.
		if prompt, err := c.confirm(); err != nil {
			return err
		} else if !prompt {
			continue
		}
		request, running := c.request, settled.Gather == 0 && c.request.Role == rendezvous.Player && c.request.Knows > 0
		request.Room, request.Resume, request.Existing, request.Place = settled.Room, false, running, &settled.Place
		if request.Role == rendezvous.Player {
			c.server.metrics.queueTime.Observe(time.Since(since).Seconds())
			c.regions = settled.Regions
		}
		switch entered, err := c.enterRoom(request); {
		case running && !entered && isRefusal(err):
			passed = limit.KeepLast(passed, room.MarkOf(settled.Room), maxPassed)
		case !errors.Is(err, errAbandoned):
			return err
		}
	}
}

func (c *client) ticket(since time.Time) room.Ticket {
	r, q := c.request, c.request.Quick
	client := digest(cmp.Or(r.Key, string(c.id)))
	t := room.Ticket{ID: c.id, Owner: client, Client: client[:12], Since: since, Arrived: c.arrived, Regions: q.Regions}
	if r.Role == rendezvous.Relay {
		if r.OnlyGame != "" {
			t.Game = digest(r.OnlyGame)
		}
		return t
	}
	if r.Profile.ID != "" {
		t.Owner = digest(r.Profile.ID)
	}
	t.Seats, t.Rating = r.Seats, q.Rating
	t.Mark, t.Blocked, t.Declined = room.MarkOf(room.Tag(r)), room.Marks(q.Blocked), room.Marks(q.Declined)
	if q.Party != "" {
		t.Party, t.PartySeats = digest(fmt.Sprint(q.PartySeats, " ", q.Party)), q.PartySeats
	}
	return t
}

func (c *client) queueKind() queueKind {
	r, q, terms, config := c.request, c.request.Quick, c.request.Terms, &c.server.config
	relays := digest(fmt.Sprint("relays ", q.Plays))
	if r.Role == rendezvous.Relay {
		return queueKind{name: relays}
	}
	if terms.StartWith == terms.Players { // the same as 0
		terms.StartWith = 0
	}
	// Instances of the first release must agree on the name for its clients.
	name := fmt.Sprintf("%#v %q", terms, q.Mode)
	if q.Plays != 0 {
		name += fmt.Sprint(" ", q.Plays)
	}
	if r.Knows != 0 {
		name += fmt.Sprint(" ", q.Teams, r.Lobby)
	}
	window := room.Window{Start: config.RatingWindow, PerSecond: config.RatingGrowth}
	rules := room.Rules{Seats: terms.Players, StartWith: terms.StartWith, Teams: q.Teams, Relayed: terms.Relayed, Window: window}
	return queueKind{name: digest(name), rules: rules, relays: relays, game: digest(terms.Game)}
}

// queue returns the ticket once it has a place.
func (c *client) queue(ticket room.Ticket) (room.Ticket, error) {
	w := newWaiter(ticket)
	defer c.server.queues.add(c.queueKind(), w)()
	waiting, idle := c.server.metrics.queued, time.After(c.server.config.IdleTimeout)
	if c.request.Role == rendezvous.Relay {
		waiting, idle = c.server.metrics.relays, nil
	}
	waiting.Inc()
	defer waiting.Dec()
	told, toldAt := crowd{}, time.Time{}
	c.post(rendezvous.Message{Room: &rendezvous.View{}})
	for {
		select {
		case settled := <-w.result:
			switch {
			case settled.ID == c.id:
				return settled, nil
			case settled.Client == ticket.Client:
				return settled, errSuperseded
			}
			return settled, rendezvous.Refuse(rendezvous.Replaced, "the same player has entered the queue from elsewhere")
		case now := <-w.crowd:
			if now != told && time.Since(toldAt) >= crowdInterval && c.request.Knows > 0 {
				told, toldAt = now, time.Now()
				c.post(rendezvous.Message{Room: &rendezvous.View{Waiting: now.all, Party: now.party}})
			}
		case _, ok := <-c.inbox:
			if !ok {
				return ticket, c.readErr
			}
		case <-idle:
			return ticket, rendezvous.Refuse(rendezvous.Expired, "nobody was found in %v", c.server.config.IdleTimeout)
		}
	}
}

// vacancy is a running room's ticket in the queue that made it.
type vacancy struct {
	waiter *waiter
	remove func()
}

// offerSeats keeps the queue told of the room's vacant seats, if this member speaks for it.
func (m *membership) offerSeats() {
	seats := m.latest().Vacancy(m.id)
	if m.request.Quick == nil || m.vacancy.waiter != nil && m.vacancy.waiter.ticket.Seats == seats {
		return
	}
	if m.withdrawSeats(); seats > 0 {
		now := time.Now()
		w := newWaiter(room.Ticket{
			ID: m.server.store.NewID(), Owner: digest("room " + m.code), Running: m.code, Seats: seats,
			Rating: m.request.Quick.Rating, Regions: slices.Clone(m.regions), Since: now, Arrived: now,
		})
		m.vacancy = vacancy{w, m.server.queues.add(m.queueKind(), w)}
	}
}

func (m *membership) withdrawSeats() {
	if m.vacancy.waiter != nil {
		m.vacancy.remove()
		m.vacancy = vacancy{}
	}
}

// spent is ready once the queue has sent someone for the seats.
func (v vacancy) spent() <-chan room.Ticket {
	if v.waiter == nil {
		return nil
	}
	return v.waiter.result
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
