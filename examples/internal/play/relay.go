//go:build !js

package play

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/relay"
)

// relayInterval is the longest that an input waits in the relay.
const relayInterval = 2 * time.Millisecond

// Relay serves one match of p's room, as cmd/relay does, until its players have gone or ctx ends.
func (p Peer) Relay(ctx context.Context, deadline time.Duration) error {
	err := p.relay(ctx, deadline)
	if errors.Is(err, tandem.ErrEnded) || ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the relay: %w", err)
}

func (p Peer) relay(ctx context.Context, deadline time.Duration) error {
	conn, err := p2p.Join(ctx, p2p.Config{Server: p.Room.Server, Room: p.Room.Room, Role: p2p.Relaying})
	if err != nil {
		return err
	}
	defer conn.Close()
	r, err := relay.New(relay.Config{Match: p.match(conn), Transport: conn, Options: conn.Options(), Deadline: deadline})
	if err != nil {
		return err
	}
	defer r.Close()
	ticker := time.NewTicker(relayInterval)
	defer ticker.Stop()
	for ; err == nil && ctx.Err() == nil; <-ticker.C {
		err = r.Update(time.Now())
	}
	return err
}
