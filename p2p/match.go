package p2p

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Match returns a copy of what the room agreed on. Its Seats are those of the first
// frame, so a peer that came later learns its own from its session.
func (c *Conn) Match() tandem.Match {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.round.Match(c.request.Terms).Clone()
}

// Options returns how this peer enters the Match: Role, Secret, LocalPlayers, Hosts, Relay
// and a fresh Nonce. The other fields are zero, for the game to set.
func (c *Conn) Options() tandem.Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	options := tandem.Options{Secret: bytes.Clone(c.secret), LocalPlayers: c.request.Seats, Nonce: rand.Uint64()}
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
	for _, to := range c.latest.Links {
		if c.servedBy(to.Peer, to.Role) && !to.Away {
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

// Rematch waits until every player in the room has called it or left. One that has
// lost the server is waited for, for 15 s. Then Match and
// Options describe a new match on the same links: the server has drawn a new seed,
// and seated those players in the order of their ids. Spectators and the relay call
// it too, and nobody waits for them. Call it once the last session has ended.
//
// It fails with [ErrServerLost], [ErrRoomClosed], [ErrReplaced], [net.ErrClosed] or ctx's
// error. A player that gives up still counts as ready until it closes the Conn.
func (c *Conn) Rematch(ctx context.Context) error {
	c.mu.Lock()
	after := c.round.Round
	c.mu.Unlock()
	if c.request.Role == rendezvous.Player {
		c.server.send(rendezvous.Message{Rematch: &rendezvous.Rematch{After: after}})
	}
	if err := c.awaitRound(ctx, after); err != nil {
		return fmt.Errorf("p2p: rematch: %w", err)
	}
	return nil
}

func (c *Conn) awaitRound(ctx context.Context, after int) error {
	for began := time.Now(); ; {
		c.mu.Lock()
		latest, updated := c.latest, c.updated
		c.mu.Unlock()
		if latest.Round > after {
			if err := latest.Check(c.request); err != nil {
				return err
			}
			c.mu.Lock()
			c.round = latest
			c.mu.Unlock()
			return nil
		}
		select {
		case <-updated:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-c.closing:
			return net.ErrClosed
		case <-time.After(tickInterval):
			if err := c.server.giveUpRematch(began); err != nil {
				return err
			}
		case <-c.serverLost:
			select {
			case <-c.closing:
				return net.ErrClosed
			default:
				return c.server.err
			}
		}
	}
}
