package p2p

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	// maxLinks is more than a room lists. Links to peers that have left the server stay
	// for as long as they work, so they need a bound of their own.
	maxLinks = 256
	// departureGrace is how long a link may still take to open once its peer has left the
	// server, or the server has gone: the two ends may already have all the signals they need.
	departureGrace = 2 * time.Second

	tickInterval = 250 * time.Millisecond
)

// follow tends the links until Close. Open ones do not depend on the server.
func (c *Conn) follow() {
	for {
		select {
		case <-c.closing:
			return
		default:
			_ = c.step(c.closing) // the peer whose link could not be made is the one to report it
			c.prune()
		}
	}
}

// step waits for the next thing to happen, or for stop, and serves it. Only one goroutine
// calls it: Join's, and then follow's.
func (c *Conn) step(stop <-chan struct{}) (err error) {
	messages := c.server.messages
	if !c.serverLostAt.IsZero() {
		messages = nil
	}
	select {
	case m, ok := <-messages:
		if ok {
			err = c.handle(m)
		} else {
			c.serverLostAt = time.Now()
			close(c.serverLost)
			c.standDown()
		}
	case <-c.ticks.C:
		for _, l := range c.allLinks() {
			l.tidy()
		}
	case <-c.changed:
	case <-stop:
		return nil
	}
	if c.serverLostAt.IsZero() {
		for _, l := range c.allLinks() {
			l.heal()
		}
		c.reportRelay()
		c.sendActs(false)
	}
	if c.inLobby && c.request.Role != rendezvous.Relay && (c.acts.idle() || c.view.Start.Over) {
		for _, l := range c.allLinks() {
			l.measure()
		}
	}
	return err
}

func (c *Conn) handle(m news) error {
	switch s := m.Signal; {
	case s != nil:
		if l := c.link(s.Peer); l != nil && l.visit == s.Visit {
			l.take(*s)
		}
	case m.Welcome != nil: // each instance has its own TURN server, and each start its own secret
		c.rtc.ICEServers = usableICEServers(m.Welcome.ICEServers, c.loopback)
		c.serverKnows.Store(int64(m.Welcome.Knows))
	case m.Said != nil:
		c.hear(*m.Said)
	case m.Room != nil && m.Room.Start != nil:
		c.viewResumes = m.resumes
		return c.relink(m.Room)
	}
	return nil
}

// relink starts the links that the room lists and this Conn lacks. It is safe beside Send and Recv.
func (c *Conn) relink(view *rendezvous.View) (err error) {
	start := view.Start
	for _, l := range c.allLinks() {
		if l.role == rendezvous.Spectator && view.Lobby != nil && slices.Contains(view.Lobby.Removed, l.peer) {
			c.retire(l)
		}
		if !slices.ContainsFunc(start.Links, func(to rendezvous.Contact) bool { return to.Peer == l.peer }) {
			l.unlistedSince = cmp.Or(l.unlistedSince, time.Now())
		}
	}
	resumed := c.view != nil && c.view.Start.Resumes != start.Resumes
	if resumed {
		c.reported.Silent = false
	}
	for _, to := range start.Links {
		if old := c.link(to.Peer); old != nil && old.visit == to.Visit {
			old.resumed = old.resumed || resumed || old.contact.Resumes != to.Resumes
			old.contact, old.unlistedSince = to, time.Time{}
		} else if to.Peer != c.local {
			c.retire(old)
			err = errors.Join(err, c.addLink(to))
		}
	}
	c.noteView(view)
	return err
}

func (c *Conn) addLink(to rendezvous.Contact) error {
	if len(c.allLinks()) >= maxLinks {
		return fmt.Errorf("peer %d: over the limit of %d links", to.Peer, maxLinks)
	}
	l, err := newLink(c, to)
	if err != nil {
		return fmt.Errorf("peer %d: %w", to.Peer, err)
	}
	c.received.add(l)
	c.mu.Lock()
	c.links = append(slices.Clip(c.links), l)
	c.mu.Unlock()
	if to.Call {
		l.fail(l.newest.offer())
	}
	return nil
}

// prune drops the spent links of peers that have left the room. Near the limit it
// drops the newest working ones too, to keep a place for a player that comes back.
func (c *Conn) prune() {
	for _, l := range slices.Backward(c.allLinks()) {
		if l.listed() {
			continue
		}
		neverOpened := !l.opened() && time.Since(l.unlistedSince) >= departureGrace
		if neverOpened || len(l.paths) == 0 && c.received.waiting(l) == 0 || len(c.allLinks()) > maxLinks*3/4 {
			c.retire(l)
		}
	}
}

// retire takes l, if any, out of use at once, and closes it in the background.
func (c *Conn) retire(l *link) {
	if l == nil {
		return
	}
	c.mu.Lock()
	c.links = slices.DeleteFunc(slices.Clone(c.links), func(other *link) bool { return other == l })
	c.mu.Unlock()
	c.received.remove(l)
	c.retiring.Go(l.close)
}
