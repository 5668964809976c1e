package p2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// withdrawTimeout is how long a player that gives up waits for the server's word on whether it was in time.
const withdrawTimeout = 2 * time.Second

// Rematch waits until every player in the room has called it or left. One that has
// lost the server is waited for, for 15 s. Then Match and
// Options describe a new match on the same links: the server has drawn a new seed,
// and seated those players in the order of their ids. Spectators and the relay call
// it too, and nobody waits for them. Call it once the last session has ended.
// A [Lobby] does the same without blocking.
//
// It fails with [ErrNoOpponent], [ErrServerLost], [ErrRoomClosed], [ErrReplaced], [net.ErrClosed]
// or ctx's error, and this player then no longer counts as ready. Withdrawing takes a round trip
// to the server; if the match has started by then, Rematch succeeds.
func (c *Conn) Rematch(ctx context.Context) error {
	c.mu.Lock()
	after := c.round.Round
	c.mu.Unlock()
	player := c.request.Role == rendezvous.Player
	ready := func(ready bool) { c.amend(after, func(s *rendezvous.Stance) { s.Ready = ready }) }
	if player && ctx.Err() == nil {
		ready(true)
	}
	began := time.Now()
	err := c.awaitRound(ctx, after, func(latest *rendezvous.Start) error {
		if player && latest.Alone {
			return ErrNoOpponent
		}
		return c.server.lostFor(began)
	})
	if err != nil && player {
		ready(false)
		if c.serverKnows.Load() > 0 && !errors.Is(err, ErrServerLost) && c.withdrewTooLate(after) {
			return nil
		}
	}
	if err != nil {
		return fmt.Errorf("p2p: rematch: %w", err)
	}
	return nil
}

func (c *Conn) withdrewTooLate(after int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), withdrawTimeout)
	defer cancel()
	return c.awaitRound(ctx, after, func(latest *rendezvous.Start) error {
		if c.acts.settled() && c.latestView().Start == latest || c.server.inOutage() {
			return context.Canceled
		}
		return nil
	}) == nil
}

// awaitRound enters the first round after one, unless giveUp returns an error before.
func (c *Conn) awaitRound(ctx context.Context, after int, giveUp func(latest *rendezvous.Start) error) error {
	for {
		c.mu.Lock()
		latest, updated := c.view.Start, c.updated
		c.mu.Unlock()
		if latest.Round > after {
			return c.enterRound(latest)
		}
		select {
		case <-c.closing:
			return net.ErrClosed
		default:
		}
		if err := cmp.Or(c.serverErr(), giveUp(latest)); err != nil {
			return err
		}
		select {
		case <-updated:
		case <-c.closing:
		case <-c.serverLost:
		case <-time.After(tickInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// enterRound makes Match and Options describe a round.
func (c *Conn) enterRound(start *rendezvous.Start) error {
	request := c.request
	request.Terms = c.termsOf(start)
	if err := start.Check(request); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.round = start
	return nil
}

// termsOf returns a round's terms. Only a lobby's setup ever changes.
func (c *Conn) termsOf(start *rendezvous.Start) rendezvous.Terms {
	terms := c.request.Terms
	if c.inLobby && start.Terms != nil {
		terms.Setup = start.Terms.Setup
	}
	return terms
}
