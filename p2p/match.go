package p2p

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Match returns a copy of what the room agreed on. Its Seats are those of the first
// frame, so a peer that came later learns its own from its session.
func (c *Conn) Match() tandem.Match {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.round.Match(c.termsOf(c.round)).Clone()
}

// Options returns how this peer enters the Match: Role, Secret, LocalPlayers, Hosts, Relay,
// Venue and a fresh Nonce. The other fields are zero, for the game to set.
func (c *Conn) Options() tandem.Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	options := tandem.Options{Secret: bytes.Clone(c.secret), LocalPlayers: c.request.Seats, Nonce: rand.Uint64()}
	options.Venue = &venue{conn: c, round: c.round.Round}
	if c.round.Relay != nil {
		options.Relay = new(*c.round.Relay)
	}
	switch {
	case c.request.Role == rendezvous.Spectator:
		options.Role = tandem.Watching
	case c.round.Late && c.request.Role == rendezvous.Player:
		options.Role = tandem.Joining
	default:
		return options
	}
	// Without Hosts a session asks the relay or the Match's players, and follows later changes
	// by itself. So Hosts is set only if one of them is neither.
	allInMatch := true
	for _, to := range c.view.Start.Links {
		if c.servedBy(to.Peer, to.Role) && !to.Away && !to.Idle {
			options.Hosts = append(options.Hosts, to.Peer)
			allInMatch = allInMatch && (to.Role == rendezvous.Relay || slices.Contains(c.round.Seats, to.Peer))
		}
	}
	if allInMatch {
		options.Hosts = nil
	}
	return options
}

// servedBy reports whether this peer gets inputs over its link to another.
func (c *Conn) servedBy(peer tandem.PeerID, role rendezvous.Role) bool {
	return role != rendezvous.Spectator || c.request.Host != nil && *c.request.Host == peer
}
