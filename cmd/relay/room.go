//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

// room is this process's part in one room: its relay, or a standby.
type room struct {
	*service
	name  string // as typed, or the code that a queue gave
	alone bool   // there is no other, so lines need not name it
	// offered says that a queue gave it, so that no standby waits in it.
	offered bool
	// hasLobby stays set, since the owner by whom a lobby is known may be away.
	hasLobby bool
}

// serve returns nil when the room's players have gone, ctx ends, or the service has closed.
func (r *room) serve(ctx context.Context) error {
	config := r.join
	config.Room = r.name
	err := r.visit(ctx, config)
	for errors.Is(err, p2p.ErrReplaced) && ctx.Err() == nil {
		r.say("a standby has taken over")
		config.Existing = true
		err = r.visit(ctx, config)
	}
	return r.failure(ctx, err)
}

// failure returns the error that ended the room, unless that is its ordinary end.
func (r *room) failure(ctx context.Context, err error) error {
	stopped := ctx.Err() != nil || r.open.Err() != nil && errors.Is(err, context.Canceled)
	// A room is unknown only to one that has been in it.
	if stopped || errors.Is(err, p2p.ErrRoomClosed) || errors.Is(err, p2p.ErrUnknownRoom) {
		return nil
	}
	return err
}

// visit waits for its turn, and then relays the room's match and every rematch.
func (r *room) visit(ctx context.Context, config p2p.Config) error {
	var last p2p.Progress
	config.OnProgress = func(p p2p.Progress) {
		switch {
		case p.Stage == p2p.StageWait && !p.Standby:
			r.print(r.out, "room %q: %d players", r.name, p.Taken)
		case p.Stage == p2p.StageWait && !last.Standby:
			r.say("standing by")
		case p.Stage == p2p.StageConnect && p.Standby:
			r.say("taking over")
		}
		last = p
	}
	joining, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.open, cancel)()
	conn, err := p2p.Join(joining, config)
	if err != nil {
		return err
	}
	return r.relay(ctx, conn, last.Standby)
}

// relay serves the match that conn describes and every later one, and closes conn.
func (r *room) relay(ctx context.Context, conn *p2p.Conn, takesOver bool) error {
	defer conn.Close()
	for ; ; takesOver = false {
		r.hasLobby = r.hasLobby || slices.ContainsFunc(conn.Members(), func(m p2p.Member) bool { return m.Owner })
		if err := r.round(ctx, conn, takesOver); err != nil {
			return err
		}
	}
}

// round relays one match, and returns nil when conn describes the next.
func (r *room) round(ctx context.Context, conn *p2p.Conn, takesOver bool) error {
	m, err := r.newMatch(conn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	news := watch(ctx, conn)

	// A closed room is no reason to stop: a match outlives its signal server.
	err = m.run(ctx, func() bool { return news.is(p2p.ErrReplaced) || news.is(nil) && m.relay.Frame() == 0 })
	switch {
	case ctx.Err() == nil:
	case r.offered:
		r.say("the drain ran out of time")
	case !news.is(p2p.ErrRoomClosed):
		r.say("handing over")
		_ = conn.Close() // first, for a goodbye would keep the players from waiting for the next relay
	}
	m.close()
	// A standby may take over when the match has ended, and nobody answers it.
	unanswered := takesOver && errors.Is(err, tandem.ErrTimeout)
	if err != nil && !errors.Is(err, tandem.ErrEnded) && !unanswered && !news.is(p2p.ErrReplaced) {
		if ctx.Err() != nil || !r.hasLobby && !r.offered {
			return err
		}
		r.say("the match failed: %v", err) // its players can try again, but only with this relay
	}
	return news.await(r.open)
}

// news is what becomes of a room after its present match: nil for a rematch.
type news struct {
	err     error
	came    chan struct{}
	awaited atomic.Bool
}

// watch calls Rematch while the match still runs, since only that tells a relay that it has been
// replaced. It outlasts a loss of the server, as the players cannot do without this relay:
// until the match is over, and for about a minute more.
func watch(ctx context.Context, conn *p2p.Conn) *news {
	n := &news{came: make(chan struct{})}
	go func() {
		defer close(n.came)
		for attempts := 6; attempts > 0; { // of 10 s each
			if n.err = conn.Rematch(ctx); !errors.Is(n.err, p2p.ErrServerLost) {
				return
			}
			if n.awaited.Load() {
				attempts--
			}
		}
	}()
	return n
}

func (n *news) is(target error) bool { return closed(n.came) && errors.Is(n.err, target) }

// await returns ctx's error also if a rematch has begun.
func (n *news) await(ctx context.Context) error {
	n.awaited.Store(true)
	select {
	case <-n.came:
		return cmp.Or(n.err, ctx.Err())
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *room) say(format string, args ...any) {
	if r.alone {
		r.print(r.out, format, args...)
	} else {
		r.print(r.out, "room %q: %s", r.name, fmt.Sprintf(format, args...))
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
