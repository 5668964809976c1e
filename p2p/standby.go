package p2p

import (
	"errors"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// reportRelay tells the server when a player stops hearing its relay, and when it hears it
// again. On the word of enough players a standby takes over, which to this Conn is the
// relay's next visit.
func (c *Conn) reportRelay() {
	if c.request.Role != rendezvous.Player || c.view == nil || c.view.Start.Relay == nil {
		return
	}
	l := c.link(*c.view.Start.Relay)
	if l != nil && l.visit != c.reported.Visit {
		c.reported = rendezvous.Report{Visit: l.visit}
	}
	if silent := l == nil || l.silent(); silent != c.reported.Silent && c.server.hasRoom() {
		c.reported.Silent = silent
		c.server.send(rendezvous.Message{Report: new(c.reported)})
	}
}

// silent reports whether the peer seems to be dead. Less is enough if the server misses it too.
func (l *link) silent() bool {
	missed := l.contact.Away || !l.listed()
	active := l.active.Load()
	if active == nil {
		return missed // a link may be slow to open from sheer load, which a takeover would add to
	}
	return !active.works() || missed && active.faltering()
}

// deposed reports whether this is a relay whose place a standby has taken.
func (c *Conn) deposed() bool {
	return c.request.Role == rendezvous.Relay && errors.Is(c.serverErr(), ErrReplaced)
}

// standDown ends a deposed relay's links, so that it does not go on with a player who has
// yet to hear of the takeover.
func (c *Conn) standDown() {
	if c.deposed() {
		for _, l := range c.allLinks() {
			c.retire(l)
		}
	}
}
