//go:build !js

package p2p

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/signal"
)

// table runs real sessions on Conns, in real time, on the test's goroutine.
type table struct {
	t     *testing.T
	peers []*peer
	relay *relay.Relay
}

type peer struct {
	*session.Session
	record bytes.Buffer
	ended  bool
}

// options leaves the end of a peer to the test, however loaded the machine is.
func options(conn *Conn) tandem.Options {
	o := conn.Options()
	o.DropAfter, o.ConnectTimeout = patience, patience
	if o.Role == tandem.Watching {
		o.DropAfter = time.Second // after which it looks for another host
	}
	return o
}

func sit(t *testing.T, conns ...*Conn) *table {
	table := &table{t: t}
	for _, conn := range conns {
		table.add(conn)
	}
	return table
}

func (tb *table) add(conn *Conn) *peer {
	p, err := new(peer), error(nil)
	if conn.request.Role == rendezvous.Relay {
		tb.relay, err = relay.New(relay.Config{Match: conn.Match(), Transport: conn, Options: options(conn)})
	} else {
		p.Session, err = rollback.New(new(rig.Game), rollback.Config{
			Match: conn.Match(), Transport: conn, Options: options(conn), Input: rig.Mash, Record: &p.record,
		})
		tb.peers = append(tb.peers, p)
	}
	require.NoError(tb.t, err)
	return p
}

// kill stops a peer without a word to the others.
func (tb *table) kill(i int) { tb.peers = slices.Delete(tb.peers, i, i+1) }

// until runs every peer until each has met a condition.
func (tb *table) until(what string, met func(*peer) bool) {
	tb.t.Helper()
	ended := func(err error) bool {
		if !errors.Is(err, tandem.ErrEnded) {
			require.NoError(tb.t, err, what)
		}
		return err != nil
	}
	unmet := func(p *peer) bool { return !met(p) }
	for deadline := time.Now().Add(patience); slices.ContainsFunc(tb.peers, unmet); time.Sleep(4 * time.Millisecond) {
		require.True(tb.t, time.Now().Before(deadline), what)
		if tb.relay != nil {
			ended(tb.relay.Update(time.Now()))
		}
		for _, p := range tb.peers {
			p.ended = p.ended || ended(p.Update(time.Now()))
		}
	}
}

func (tb *table) play(frames tandem.Frame) {
	tb.t.Helper()
	goal := tb.peers[0].Frame() + frames
	tb.until("playing", func(p *peer) bool { return p.Confirmed() >= goal })
}

func (tb *table) seat(conn *Conn, want ...tandem.Player) {
	tb.t.Helper()
	joiner := tb.add(conn)
	tb.until("joining", func(*peer) bool { return len(joiner.Players()) > 0 })
	assert.Equal(tb.t, want, joiner.Players())
	tb.play(60)
}

func (tb *table) finish() {
	tb.t.Helper()
	require.NoError(tb.t, tb.peers[0].Finish())
	tb.until("finishing", func(p *peer) bool { return p.ended })
	for _, p := range tb.peers {
		assert.Equal(tb.t, tb.peers[0].Confirmed(), p.Confirmed())
		assert.Equal(tb.t, tb.peers[0].Hash(), p.Hash())
		_, err := replay.Verify(&p.record, func(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil })
		assert.NoError(tb.t, err)
	}
}

func as(role Role, room Config) Config {
	return Config{Server: room.Server, Room: room.Room, Game: room.Game, Version: room.Version, Timeout: patience, Role: role}
}

func linked(c *Conn) (peers []tandem.PeerID) {
	for _, l := range c.allLinks() {
		peers = append(peers, l.peer)
	}
	slices.Sort(peers)
	return peers
}

func TestTheCreatorComesBackByItsSecret(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config.Players = 3
	conns := joinAll(t, config, config, config)
	table := sit(t, conns...)
	table.play(20)
	table.kill(0) // the server has not noticed either
	_ = begin(t, config).fails(StageEnter, ErrRoomFull)

	config.Secret = conns[0].Options().Secret
	back := begin(t, config).succeeds()
	assert.Equal(t, conns[0].Local(), back.Local())
	assert.Equal(t, conns[0].Match(), back.Match())
	assert.ErrorContains(t, conns[0].Rematch(t.Context()), "p2p: rematch")
	table.seat(back, 0)
	table.finish()
	assert.Equal(t, []tandem.PeerID{0, 2}, linked(conns[1]))
}

func TestAReturnDoesNotWaitForADeadMember(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Players = 3
	var dead atomic.Bool
	conns := joinAll(t, meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
		if dead.Load() {
			return nil
		}
		return []rendezvous.Signal{s}
	}), config, config)
	dead.Store(true)
	require.NoError(t, conns[2].Close())
	config.Secret = conns[2].Options().Secret
	back := begin(t, config).succeeds()
	assert.False(t, back.link(0).opened())
	assert.True(t, back.link(1).opened())
}

func TestNewcomersTakeEmptyAndFreedSeatsAndStayForARematch(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config.Players, config.StartWith = 2, 1
	founder := begin(t, config).succeeds()
	assert.Equal(t, []tandem.PeerID{0, tandem.NoPeer}, founder.Match().Seats)
	table := sit(t, founder)
	table.play(10)
	second := begin(t, config).succeeds()
	table.seat(second, 1)

	leaver := table.peers[0]
	leaver.Leave()
	table.until("leaving", func(*peer) bool { return leaver.ended })
	table.kill(0)
	require.NoError(t, founder.Close())
	third, spectator := begin(t, config).succeeds(), begin(t, as(Watching, config)).succeeds()
	table.add(spectator)
	table.seat(third, 0) // nobody from the first frame is left to serve it
	table.finish()

	conns := []*Conn{second, third, spectator}
	var rematch sync.WaitGroup
	for _, conn := range conns {
		rematch.Go(func() { assert.NoError(t, conn.Rematch(t.Context())) })
	}
	rematch.Wait()
	assert.Equal(t, []tandem.PeerID{1, 2}, third.Match().Seats)
	assert.NotEqual(t, founder.Match().Seed, third.Match().Seed)
	table = sit(t, conns...)
	table.play(20)

	table.kill(1)
	config.Secret = third.Options().Secret
	table.seat(begin(t, config).succeeds(), 1)
	table.finish()
}

func TestSpectatorsEarlyLateAndChained(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config.Setup = []byte("a map that spectators need not know")
	watch, other := as(Watching, config), as(Watching, config)
	other.Game = "chess"
	lost := begin(t, other).reach(StageWait)
	conns := joinAll(t, watch, config, config)
	_ = lost.fails(StageWait, ErrWrongGame)
	_ = begin(t, other).fails(StageEnter, ErrWrongGame)
	table := sit(t, conns[1], conns[2], conns[0])
	table.play(20)

	table.add(begin(t, watch).succeeds())
	watch.Host = new(conns[1].Local())
	assert.ErrorContains(t, begin(t, watch).fails(StageEnter, tandem.ErrRefused), "no spectator")
	watch.Host = new(conns[0].Local())
	chained := begin(t, watch).succeeds()
	assert.Equal(t, []tandem.PeerID{conns[0].Local()}, linked(chained))
	table.add(chained)
	table.play(20)
	table.finish()
	assert.NotContains(t, linked(conns[1]), chained.Local())
}

func TestARelayServesPlayersReturnsAndSpectators(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config.Relayed = true
	conns := joinAll(t, config, config, as(Relaying, config))
	begin(t, as(Relaying, config)).reach(StageWait) // a standby, which changes nothing
	table := sit(t, conns...)
	table.play(20)
	table.kill(1)
	config.Secret = conns[1].Options().Secret
	back, spectator := begin(t, config).succeeds(), begin(t, as(Watching, config)).succeeds()
	table.add(spectator)
	table.seat(back, 1)
	table.finish()
	for _, conn := range []*Conn{conns[0], back, spectator} {
		assert.Equal(t, []tandem.PeerID{2}, linked(conn))
	}
}

func TestSixtyFourPlayersThroughARelay(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Players, config.Relayed, config.Rate = tandem.MaxPlayers, true, 20
	hub := as(Relaying, config)
	config = meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
		assert.Equal(t, tandem.PeerID(tandem.MaxPlayers), s.Peer, "players hear only of the relay")
		return []rendezvous.Signal{s}
	})
	table := sit(t, joinAll(t, append(slices.Repeat([]Config{config}, config.Players), hub)...)...)
	table.play(10)
	table.finish()
}
