//go:build !js

package main

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

// club polls the lobbies of some players on the test's goroutine.
type club struct {
	t      *testing.T
	server string
	guests []*guest
}

type guest struct {
	*p2p.Lobby
	phase   p2p.Phase
	match   tandem.Match
	session *session.Session // the latest
	broken  bool             // it starts no session
}

// couple is the two players of one room.
type couple []*guest

func newClub(t *testing.T, server string) *club {
	c := &club{t: t, server: server}
	t.Cleanup(func() { couple(c.guests).leave() })
	return c
}

// search queues a couple in a mode of its own.
func (c *club) search(mode string, regions ...string) couple {
	return c.open(p2p.Config{Quick: &p2p.Quick{Mode: mode}, Regions: regions})
}

func (c *club) open(config p2p.Config) couple {
	config.Server, config.Game, config.Rate, config.Players, config.Relayed, config.Timeout = c.server, "any", 60, 2, true, patience
	both := couple{{}, {}}
	for _, g := range both {
		g.Lobby = p2p.OpenLobby(config, g.start)
	}
	c.guests = append(c.guests, both...)
	return both
}

func (g *guest) start(conn *p2p.Conn) (_ p2p.Session, err error) {
	if g.broken {
		return nil, errors.New("the stage does not load")
	}
	g.match = conn.Match()
	options := conn.Options()
	options.DropAfter, options.ConnectTimeout = patience, patience
	g.session, err = rollback.New(new(rig.Game), rollback.Config{Match: g.match, Transport: conn, Options: options, Input: rig.Mash})
	return g.session, err
}

func (c *club) until(what string, met func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(4 * time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), what)
		for _, g := range c.guests {
			g.phase = g.Update(time.Now())
		}
	}
}

func (c *club) untilSaid(p *process, text string) {
	c.t.Helper()
	c.until(text, func() bool { return len(p.said(text)) > 0 })
}

func (c *club) reach(phase p2p.Phase, both couple) {
	c.t.Helper()
	c.until(phase.String(), func() bool { return both.all(func(g *guest) bool { return g.phase == phase }) })
}

// begin starts a couple's next match, once it has a room.
func (c *club) begin(both couple) {
	c.t.Helper()
	c.until("a room", func() bool { return both.all(func(g *guest) bool { return g.Room() != "" }) })
	both.getReady()
	c.reach(p2p.PhasePlay, both)
	c.play(both)
}

// play confirms more frames than can have been on their way.
func (c *club) play(both couple) {
	c.t.Helper()
	goal := both[0].session.Frame() + 10
	c.until("playing", func() bool {
		require.NoError(c.t, errors.Join(both[0].Err(), both[1].Err()))
		return both.all(func(g *guest) bool { return g.session.Confirmed() >= goal })
	})
}

// finish checks that the two have played one match together, to its end.
func (c *club) finish(both couple) {
	c.t.Helper()
	require.NoError(c.t, both[0].session.Finish())
	c.reach(p2p.PhaseResults, both)
	assert.Equal(c.t, both[0].session.Hash(), both[1].session.Hash())
}

func (both couple) all(met func(*guest) bool) bool {
	return !slices.ContainsFunc(both, func(g *guest) bool { return !met(g) })
}

func (both couple) getReady() {
	for _, g := range both {
		g.SetReady(true)
	}
}

func (both couple) leave() {
	var closing sync.WaitGroup
	for _, g := range both {
		closing.Go(func() { _ = g.Close() })
	}
	closing.Wait()
}
