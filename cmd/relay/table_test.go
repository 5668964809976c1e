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

// table is three players and a spectator, who run on the test's goroutine and know nothing of standbys.
type table struct {
	t     *testing.T
	peers []*peer // the spectator is last
	left  []tandem.Event
}

type peer struct {
	*session.Session
	conn  *p2p.Conn
	ended bool
}

// sit spreads the peers over the servers, and starts their first match.
func sit(t *testing.T, room string, servers ...string) *table {
	tb := &table{t: t, peers: []*peer{{}, {}, {}, {}}}
	var joining sync.WaitGroup
	for i, p := range tb.peers {
		config := p2p.Config{Server: servers[i%len(servers)], Room: room, Game: "any", Rate: 60, Players: 3, Relayed: true, Timeout: patience}
		if i == config.Players {
			config.Role = p2p.Watching
		}
		joining.Go(func() {
			var err error
			p.conn, err = p2p.Join(t.Context(), config)
			assert.NoError(t, err)
		})
	}
	joining.Wait()
	require.False(t, t.Failed())
	t.Cleanup(tb.leave)
	tb.start()
	return tb
}

func (tb *table) start() {
	for _, p := range tb.peers {
		options := p.conn.Options()
		options.DropAfter, options.ConnectTimeout = patience, patience // package p2p tests the time that it takes
		var err error
		p.Session, err = rollback.New(new(rig.Game), rollback.Config{Match: p.conn.Match(), Transport: p.conn, Options: options, Input: rig.Mash})
		require.NoError(tb.t, err)
		p.ended = false
	}
}

// until runs every peer until a condition is met.
func (tb *table) until(what string, met func() bool) {
	tb.t.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(4 * time.Millisecond) {
		require.True(tb.t, time.Now().Before(deadline), what)
		for _, p := range tb.peers {
			err := p.Update(time.Now())
			if p.ended = errors.Is(err, tandem.ErrEnded); !p.ended {
				require.NoError(tb.t, err, what)
			}
			for _, event := range p.Events() {
				if event.Kind == tandem.Left {
					tb.left = append(tb.left, event)
				}
			}
		}
	}
}

func (tb *table) untilAll(what string, met func(*peer) bool) {
	tb.t.Helper()
	tb.until(what, func() bool { return !slices.ContainsFunc(tb.peers, func(p *peer) bool { return !met(p) }) })
}

func (tb *table) untilSaid(p *process, text string) {
	tb.t.Helper()
	tb.until(text, func() bool { return len(p.said(text)) > 0 })
}

// play confirms more frames than can have been on their way.
func (tb *table) play() {
	tb.t.Helper()
	goal := tb.peers[0].Frame() + 20
	tb.untilAll("playing", func(p *peer) bool { return p.Confirmed() >= goal })
}

// finish checks that all have played one match together, to its end.
func (tb *table) finish() {
	tb.t.Helper()
	require.Empty(tb.t, tb.left)
	require.NoError(tb.t, tb.peers[0].Finish())
	tb.untilAll("finishing", func(p *peer) bool { return p.ended })
	for _, p := range tb.peers {
		assert.Equal(tb.t, tb.peers[0].Confirmed(), p.Confirmed())
		assert.Equal(tb.t, tb.peers[0].Hash(), p.Hash())
	}
	tb.left = nil
}

func (tb *table) rematch() {
	tb.each(func(p *peer) { assert.NoError(tb.t, p.conn.Rematch(tb.t.Context())) })
	tb.start()
}

func (tb *table) leave() { tb.each(func(p *peer) { _ = p.conn.Close() }) }

func (tb *table) each(do func(*peer)) {
	var all sync.WaitGroup
	for _, p := range tb.peers {
		all.Go(func() { do(p) })
	}
	all.Wait()
}
