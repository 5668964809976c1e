//go:build !js

package pool

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/p2p"
)

// RelayConfig needs only Signal.
type RelayConfig struct {
	// Signal is the address of a signal server whose token key is the ladder's public one.
	Signal string
	// Matches is how many it relays at once, up to 1,000. 0 means 1.
	Matches int
	// Drain is the longest that a drain waits for them. 0 means not at all.
	Drain time.Duration
}

// Relay forwards a ladder's matches, of any game, and uploads their recordings. The end of ctx
// begins a drain, and Relay returns nil after that or an operator's. It waits for a ladder that is not there.
func Relay(ctx context.Context, cfg Config, settings RelayConfig) error {
	m, err := newMember(cfg)
	if err = cmp.Or(err, limit.Within("number of matches", settings.Matches, 0, 1000)); err != nil {
		return err
	}
	r := &m.registration
	r.Kind, r.Address, r.Capacity = ladder.OnRelay, cmp.Or(cfg.Address, settings.Signal), settings.Matches
	if strings.TrimSpace(settings.Signal) == "" {
		return errors.New("a relay needs the address of a signal server")
	}
	m.play = func(ctx context.Context, j *job) outcome {
		conn, failure := gather(ctx, j, settings.Signal)
		if conn == nil {
			return failure
		}
		defer conn.Close()
		return forward(ctx, j, conn)
	}
	return m.serve(ctx, settings.Drain)
}

var errNoTokens = errors.New("the signal server checks no tokens, so anyone could take a seat: give it the ladder's public key as --token-key")

func accounts(members []p2p.Member) (ids []string) {
	for _, m := range members {
		if m.Role == p2p.Playing {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// gather enters the match's room, and waits until its players are there.
func gather(ctx context.Context, j *job, signal string) (*p2p.Conn, outcome) {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	ctx, cancel := context.WithTimeout(ctx, j.arrival)
	defer cancel()
	var members []p2p.Member // nil until the relay is in the room
	conn, err := p2p.Join(ctx, p2p.Config{Server: signal, Room: j.roster.Room, Role: p2p.Relaying, Token: j.roster.Token, OnProgress: func(p p2p.Progress) {
		switch own := slices.IndexFunc(p.Members, func(m p2p.Member) bool { return m.Local }); {
		case own < 0:
		case p.Members[own].ID == "":
			refuse(errNoTokens)
		default:
			members = p.Members
			j.show(accounts(members))
		}
	}})
	if gone, ok := errors.AsType[*p2p.JoinError](err); ok && errors.Is(err, p2p.ErrPeerLeft) {
		return nil, j.unattended(accounts(slices.DeleteFunc(slices.Clone(members), func(m p2p.Member) bool { return m.Peer == gone.Peer })))
	}
	switch came := accounts(members); {
	case err == nil:
		return conn, outcome{}
	case errors.Is(context.Cause(ctx), errNoTokens):
		return nil, failed("the relay's signal server is not set up for this ladder").because(errNoTokens)
	case members != nil && errors.Is(err, context.DeadlineExceeded) && len(came) < len(j.roster.Players):
		return nil, j.unattended(came)
	}
	return nil, failed("the relay could not reach its signal server, or a player").because(err)
}
