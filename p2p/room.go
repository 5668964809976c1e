package p2p

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	// maxUnreadMessages wait for a game that does not poll. Beyond that the oldest are dropped.
	maxUnreadMessages = 256
	// maxRememberedMembers is more than a room lists at once.
	maxRememberedMembers = 1024
)

// Room returns the room's clean code, which after a quick match the server chose.
// Spectators and a restarted player join by it.
func (c *Conn) Room() string { return c.server.latest().Code }

// Members returns who was in the room in the server's latest view, in order of arrival.
func (c *Conn) Members() []Member { return c.members(c.latestView()) }

// Member returns the member with a peer id, as last seen if it has gone. A session's
// Seats lead from a seat to its peer.
func (c *Conn) Member(peer tandem.PeerID) (Member, bool) {
	c.mu.Lock()
	presence, known := c.met[peer]
	view := c.view
	c.mu.Unlock()
	if !known {
		return Member{Peer: tandem.NoPeer, Seat: -1}, false
	}
	return c.member(view, presence), true
}

// Profiles returns the profile of each seat at the Match's first frame. It is the
// same on every peer, and zero for an empty seat.
func (c *Conn) Profiles() []Profile {
	c.mu.Lock()
	defer c.mu.Unlock()
	return profiles(c.round.Roster)
}

// latestView must not be changed.
func (c *Conn) latestView() *rendezvous.View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view
}

// noteView makes a view the latest, and wakes whoever waits for one.
func (c *Conn) noteView(view *rendezvous.View) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acts.note(view, c.viewResumes)
	start := view.Start
	if len(c.met) > maxRememberedMembers {
		maps.DeleteFunc(c.met, func(_ tandem.PeerID, p rendezvous.Presence) bool { return p.Role != rendezvous.Player })
	}
	if len(c.met) > maxRememberedMembers {
		clear(c.met)
	}
	for seat, peer := range start.Seats[:min(len(start.Seats), len(start.Roster))] {
		if _, known := c.met[peer]; !known && peer != tandem.NoPeer {
			seats := len(slices.DeleteFunc(slices.Clone(start.Seats), func(other tandem.PeerID) bool { return other != peer }))
			c.met[peer] = rendezvous.Presence{Profile: start.Roster[seat], Peer: &peer, Seat: &seat, Seats: seats, Tag: start.Roster[seat].ID, You: peer == c.local}
		}
	}
	for _, p := range view.Members {
		if p.Peer != nil {
			c.met[*p.Peer] = p
		}
	}
	close(c.updated)
	c.view, c.updated = view, make(chan struct{})
}

func (c *Conn) members(view *rendezvous.View) (all []Member) {
	for _, p := range view.Members {
		if slices.Contains(roles[:], p.Role) {
			all = append(all, c.member(view, p))
		}
	}
	return all
}

// member adds what this end has measured.
func (c *Conn) member(view *rendezvous.View, p rendezvous.Presence) Member {
	m := Member{
		Profile: profile(p.Profile), Role: Role(max(slices.Index(roles[:], p.Role), 0)), Seats: p.Seats, Local: p.You,
		Peer: tandem.NoPeer, Seat: tandem.Player(*cmp.Or(p.Seat, new(-1))), Tag: p.Tag, Away: p.Away, InMatch: p.InMatch, Ready: p.Ready, Declined: p.Declined,
	}
	if p.Peer == nil || view.Start == nil {
		return m
	}
	m.Peer, m.Owner = *p.Peer, view.Lobby != nil && view.Lobby.Owner == *p.Peer
	switch relay := view.Start.Relay; {
	case m.Local:
	case c.link(m.Peer) != nil:
		m.RoundTrip, m.Relayed = c.link(m.Peer).read()
	case relay != nil:
		m.Relayed = true
		if ours, _ := c.link(*relay).read(); ours > 0 && p.RelayMillis > 0 {
			m.RoundTrip = ours + time.Duration(p.RelayMillis)*time.Millisecond
		}
	}
	return m
}

// hear keeps a message until it is read. A new connection brings the latest again.
func (c *Conn) hear(said rendezvous.Said) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if said.Number > c.lastSaid {
		m := Message{From: said.From, To: *cmp.Or(said.To, new(tandem.NoPeer)), Name: said.Name, Text: said.Text}
		c.lastSaid, c.unread = said.Number, limit.KeepLast(c.unread, m, maxUnreadMessages)
	}
}

func (c *Conn) readMessages() (unread []Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	unread, c.unread = c.unread, nil
	return unread
}

// serverErr returns why the server is lost for good, or nil.
func (c *Conn) serverErr() error {
	select {
	case <-c.serverLost:
		return c.server.err
	default:
		return nil
	}
}
