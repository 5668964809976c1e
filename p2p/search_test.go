//go:build !js

package p2p

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/signal"
)

func searching(t *testing.T, players int, test func(*internet)) {
	simulate(t, 1, func(n *internet) {
		n.config.Room, n.config.Quick, n.config.Players = "", &Quick{}, players
		test(n)
	})
}

func requireOneMatch(t *testing.T, searches ...*attempt) {
	t.Helper()
	var conns []*Conn
	for _, search := range searches {
		conns = append(conns, search.succeeds())
		require.Equal(t, conns[0].Room(), search.conn.Room())
	}
	requireMesh(t, conns)
}

func TestAGhostInTheQueueStopsNobody(t *testing.T) {
	// The server takes one that has only just come on trust, and then the client must get over it.
	for _, age := range []time.Duration{0, 2 * time.Second} {
		searching(t, 2, func(n *internet) {
			ghost := n.host(nil)
			begin(n.T, ghost.config).reach(StageWait)
			ghost.die()
			time.Sleep(age)
			began, first := time.Now(), begin(n.T, n.host(cone).config)
			time.Sleep(time.Second)
			requireOneMatch(n.T, first, begin(n.T, n.host(cone).config))
			assert.Less(n, time.Since(began), 7*time.Second)
		})
	}
}

func TestNobodyStartsAMatchThatAPartnerCannotConnect(t *testing.T) {
	searching(t, 3, func(n *internet) {
		n.serveSignal(nil)
		n.config.Room, n.config.Quick, n.config.Players = "", &Quick{}, 3
		a, b, c := n.host(nil), n.host(nil), n.host(nil)
		n.block(func(from *host, to string) bool { return from == b && strings.HasPrefix(to, "1.0.3.") })
		searches := []*attempt{begin(n.T, a.config), begin(n.T, b.config), begin(n.T, c.config)}
		time.Sleep(20 * time.Second)
		n.block(nil)
		requireOneMatch(n.T, searches...)
	})
}

func TestASearchOutlastsTheServerAndKeepsItsWait(t *testing.T) {
	searching(t, 2, func(n *internet) {
		hosts := []*host{n.host(nil), n.host(nil)}
		hosts[1].config.Quick = &Quick{Rating: 700} // which takes 24 s of waiting
		var searches []*attempt
		for _, h := range hosts {
			searches = append(searches, begin(n.T, h.config).reach(StageWait))
			h.cut(30 * time.Second)
		}
		began := time.Now()
		requireOneMatch(n.T, searches...)
		assert.Less(n, time.Since(began), 35*time.Second)
	})
}

func TestASearchEndsByItsPlayersWish(t *testing.T) {
	searching(t, 2, func(n *internet) {
		limited, cancelled := n.host(nil), n.host(nil)
		limited.config.Reconnect = 5 * time.Second
		search := begin(n.T, limited.config).reach(StageWait)
		limited.cut(time.Minute)
		_ = search.fails(StageWait, ErrServerLost)

		search = begin(n.T, cancelled.config).reach(StageWait)
		cancelled.cut(time.Minute)
		search.reach(StageDial).cancel()
		_ = search.fails(StageDial, context.Canceled)
	})
}

func TestAMatchThatThePartnerHasLeftIsNoMatch(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config = rewrite(t, config, func(m rendezvous.Message) []rendezvous.Message {
		if m.Room != nil && m.Room.Start != nil { // as one sees it who was away at the start
			m.Room.Start.Links = nil
		}
		return []rendezvous.Message{m}
	})
	first := begin(t, config).reach(StageWait)
	begin(t, config)
	assert.Equal(t, tandem.PeerID(1), first.fails(StageConnect, ErrPeerLeft).Peer)
}
