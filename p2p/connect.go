package p2p

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// silentPartner is how long a quick match waits for a partner that has sent no signal, or is away.
const silentPartner = 5 * time.Second

var errNoTURN = errors.New("HideAddress needs a TURN server, and the signal server names none")

// connect waits for the links that a session needs to begin: all of them to start
// a match, and any one to enter or watch it. In a lobby a player waits for those who were
// there before it, so that all who can be ready have reached each other.
func (j *joiner) connect(ctx context.Context, view *rendezvous.View) error {
	c, start, gathering := j.conn, view.Start, betweenMatches(view)
	if j.config.HideAddress {
		if len(turnURLs(c.rtc)) == 0 {
			return errNoTURN
		}
		c.rtc.ICETransportPolicy = webrtc.ICETransportPolicyRelay
	}
	if err := c.relink(view); err != nil {
		return err
	}
	if gathering && j.config.Quick == nil && j.config.Role != Playing {
		return nil
	}
	anyWillDo := !gathering && (start.Late || j.config.Role == Watching)
	if !anyWillDo && !gathering && j.config.Role == Playing {
		if j.unreachable = c.missingPeer(start); j.unreachable != tandem.NoPeer {
			return ErrPeerLeft
		}
	}
	unneeded := func(l *link) bool {
		if gathering {
			earlier := slices.ContainsFunc(start.Links, func(to rendezvous.Contact) bool { return to.Peer == l.peer })
			return !earlier || l.role == rendezvous.Spectator || j.config.Quick == nil && (!l.listed() || l.contact.Away)
		}
		latecomer := l.role == rendezvous.Player && !slices.Contains(start.Seats, l.peer)
		return !c.servedBy(l.peer, l.role) || latecomer && !anyWillDo
	}
	err := j.await(ctx, anyWillDo, func() (pending []*link, err error) {
		needed := slices.DeleteFunc(slices.Clone(c.allLinks()), unneeded)
		pending = slices.DeleteFunc(slices.Clone(needed), (*link).opened)
		switch {
		case j.config.Role == Relaying && c.deposed():
			return nil, c.server.err
		case anyWillDo && len(needed) == 0 && !c.inLobby:
			return nil, errors.New("nobody in the room can serve this peer")
		case anyWillDo && len(pending) < len(needed):
			return nil, nil
		}
		return pending, nil
	})
	if err != nil && anyWillDo { // else the queue would send it to this match again
		j.shun(j.partners...)
	}
	return err
}

// missingPeer returns one that this player cannot begin without, and that has left the room
// while this one was away from it, or NoPeer.
func (c *Conn) missingPeer(start *rendezvous.Start) tandem.PeerID {
	needed := start.Seats
	if start.Relay != nil {
		needed = []tandem.PeerID{*start.Relay}
	}
	for _, peer := range needed {
		if peer != c.local && peer != tandem.NoPeer && c.link(peer) == nil {
			return peer
		}
	}
	return tandem.NoPeer
}

// await serves the Conn until no link is pending. It fails if one is hopeless or, with anyWillDo, all are.
func (j *joiner) await(ctx context.Context, anyWillDo bool, list func() (pending []*link, err error)) error {
	for began := time.Now(); ; {
		pending, err := list()
		if len(pending) == 0 {
			return err
		}
		if ctx.Err() != nil {
			return j.gaveUp(ctx, pending[0])
		}
		failed := 0
		for _, l := range pending {
			if err := j.hopeless(l, began); err != nil {
				if failed++; !anyWillDo || failed == len(pending) {
					j.unreachable = l.peer
					return err
				}
			}
		}
		if err := j.conn.step(ctx.Done()); err != nil {
			return err
		}
	}
}

// hopeless returns why a link is not worth waiting for, or nil.
func (j *joiner) hopeless(l *link, began time.Time) error {
	since := func(t time.Time, d time.Duration) bool { return !t.IsZero() && time.Since(t) >= d }
	silent := l.contact.Away || l.newest.number == 0 && l.newest.remote == ""
	switch c := j.conn; {
	case l.failure != nil:
		return l.failure
	case since(c.serverLostAt, departureGrace):
		return c.server.err
	case since(l.unlistedSince, departureGrace):
		return ErrPeerLeft
	case j.config.Quick != nil && !l.opened() && silent && since(began, silentPartner):
		return ErrPeerLeft
	}
	return nil
}

func (j *joiner) gaveUp(ctx context.Context, l *link) error {
	j.unreachable = l.peer
	if cause := context.Cause(ctx); l.contact.Away && errors.Is(cause, tandem.ErrTimeout) {
		return fmt.Errorf("%w: %w", cause, ErrPeerLeft)
	}
	return fmt.Errorf("%w: %s", context.Cause(ctx), l.progress())
}
