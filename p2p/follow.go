package p2p

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// maxLinks is more than a room lists. Links to peers that have left the server stay
// for as long as they work, so they need a bound of their own.
const maxLinks = 256

// follow serves the room for as long as the server is there. Open links do not depend on it.
func (c *Conn) follow() {
	defer close(c.serverLost)
	for {
		select {
		case m, ok := <-c.server.messages:
			if !ok {
				return
			}
			_ = c.handle(m) // the peer whose link could not be made is the one to report it
			if m.Room != nil {
				c.prune()
			}
		case <-c.closing:
			return
		}
	}
}

func (c *Conn) handle(m rendezvous.Message) error {
	if s := m.Signal; s != nil {
		if l := c.link(s.Peer); l != nil && l.visit == s.Visit {
			l.fail(l.negotiate(*s))
		}
	} else if m.Room != nil && m.Room.Start != nil {
		return c.relink(m.Room.Start)
	}
	return nil
}

// relink starts the links that the room lists and this Conn lacks. It is safe beside Send and Recv.
func (c *Conn) relink(start *rendezvous.Start) (err error) {
	for _, to := range start.Links {
		if old := c.link(to.Peer); to.Peer != c.local && (old == nil || old.visit != to.Visit) {
			c.retire(old)
			err = errors.Join(err, c.addLink(to))
		} else if old != nil && !old.opened.Load() && c.reconnected(start, to) {
			c.server.repeat(to.Peer)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.updated)
	c.latest, c.updated = start, make(chan struct{})
	return err
}

// reconnected reports whether either end of a link has been away from the server since the last view.
func (c *Conn) reconnected(start *rendezvous.Start, to rendezvous.Contact) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest != nil && (c.latest.Resumes != start.Resumes || !slices.Contains(c.latest.Links, to))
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
		l.fail(l.offer())
	}
	return nil
}

// prune drops the spent links of peers that have left the room. Near the limit it
// drops the newest working ones too, to keep a place for a player that comes back.
func (c *Conn) prune() {
	for _, l := range slices.Backward(c.allLinks()) {
		closed := l.opened.Load() && !l.isOpen()
		spent := l.failure.Load() != nil || closed && c.received.waiting(l) == 0
		if !c.listed(l) && (spent || len(c.allLinks()) > maxLinks*3/4) {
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
	c.server.forget(l.peer)
	c.retiring.Go(l.close)
}

// listed reports whether l's peer is still connected to the server.
func (c *Conn) listed(l *link) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.latest.Links, func(to rendezvous.Contact) bool { return to.Peer == l.peer })
}
