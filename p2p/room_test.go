//go:build !js

package p2p

import (
	"context"
	"flag"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/signal"
)

var lobbyWait = flag.Duration("lobby-wait", 9*time.Second, "how long TestALongWait waits behind its proxy; its other times scale with it")

func TestProfilesReachTheLobbyAndTheSetup(t *testing.T) {
	ada, _ := serve(t, signal.Config{})
	ada.Room, ada.Roster, ada.Setup = NewCode(), true, []byte("dojo")
	bo := ada
	ada.Name, ada.Payload = " Ada\r\n", []byte{1}
	bo.Name, bo.Payload, bo.Existing, bo.Room = "<b>Bo", []byte{2}, true, strings.ToLower(ada.Room)
	_ = begin(t, bo).fails(StageEnter, ErrUnknownRoom)

	joining := Begin(t.Context(), ada)
	defer joining.Cancel()
	eventually(t, func() bool { return joining.Progress().Stage == StageWait })
	want := []Profile{{Name: "Ada", Payload: []byte{1}}, {Name: "<b>Bo", Payload: []byte{2}}}
	waiting := joining.Progress().Members
	assert.Equal(t, []Member{{Profile: want[0], Seats: 1, Local: true, Peer: tandem.NoPeer, Seat: -1, Tag: waiting[0].Tag}}, waiting)
	conn, err := joining.Poll()
	require.True(t, conn == nil && err == nil)

	second := begin(t, bo).succeeds()
	eventually(t, func() bool { conn, _ = joining.Poll(); return conn != nil })
	defer conn.Close()
	joining.Cancel() // too late to matter
	requireMesh(t, []*Conn{conn, second})
	assert.Equal(t, conn.Match(), second.Match())
	assert.Equal(t, want, conn.Profiles())
	assert.Len(t, conn.Members(), 2)
	assert.NotEqual(t, conn.Options().Nonce, conn.Options().Nonce)
	own, players, err := ParseSetup(conn.Match().Setup)
	require.NoError(t, err)
	assert.Equal(t, "dojo", string(own))
	assert.Equal(t, want, players)
}

func FuzzParseSetup(f *testing.F) {
	f.Add([]byte(`{"setup":"AQ==","players":[{"name":"a\u001b","payload":"AQ=="}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, players, _ := ParseSetup(data)
		for _, p := range players {
			assert.NotContains(t, p.Name, "\x1b")
		}
	})
}

func TestAQuickMatchAndAReturnToIt(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Room, config.Quick = "", &Quick{Mode: "ranked"}
	leaver := Begin(t.Context(), config)
	eventually(t, func() bool { return leaver.Progress().Stage == StageWait })
	leaver.Cancel()
	_, err := leaver.Poll()
	require.ErrorIs(t, err, context.Canceled)

	config.Quick = &Quick{Mode: "casual"}
	conns := joinAll(t, config, config)
	requireMesh(t, conns)
	config.Room, config.Quick, config.Secret = conns[0].Room(), nil, conns[0].Options().Secret
	assert.Equal(t, conns[0].Local(), begin(t, config).succeeds().Local())
}

func TestAServerThatWantsATokenSaysSo(t *testing.T) {
	config, _ := serve(t, signal.Config{TokenSecret: make([]byte, 32)})
	assert.ErrorIs(t, begin(t, config).fails(StageEnter, ErrBadToken), tandem.ErrRefused)
}

// idleReader fails once nothing has arrived for its limit.
type idleReader struct {
	net.Conn
	limit time.Duration
}

func (r idleReader) Read(p []byte) (int, error) {
	_ = r.SetReadDeadline(time.Now().Add(r.limit))
	return r.Conn.Read(p)
}

// behindIdleProxy returns the address of a proxy that closes sockets which are idle for limit.
func behindIdleProxy(t *testing.T, upstream string, limit time.Duration) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pump := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(to, struct{ io.Reader }{idleReader{from, limit}})
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", upstream); assert.NoError(t, err) {
				go pump(client, server)
				go pump(server, client)
			}
		}
	}()
	return listener.Addr().String()
}

func TestALongWaitBehindAProxyAndAServerThatStopsMidMatch(t *testing.T) {
	t.Parallel()
	config, rooms := serve(t, signal.Config{KeepAlive: *lobbyWait / 3})
	config.Server, config.Rate = behindIdleProxy(t, config.Server, *lobbyWait*2/3), tandem.MaxRate
	config.Reconnect = -1 // so only the server's pings can keep the wait alive
	waiting := Begin(t.Context(), config)
	defer waiting.Cancel()
	time.Sleep(*lobbyWait)
	second := begin(t, config).succeeds()
	var first *Conn
	eventually(t, func() bool { first, _ = waiting.Poll(); return first != nil })
	defer first.Close()

	table := sit(t, first, second)
	table.play(300)
	require.NoError(t, rooms.Close())
	table.play(60)
	table.finish()
}

func TestALostSocketCostsNoLink(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	conns := joinAll(t, config, config, as(Watching, config))
	for _, conn := range conns {
		before := conn.allLinks()
		conn.server.mu.Lock()
		socket := conn.server.socket
		conn.server.mu.Unlock()
		_ = socket.Close()
		eventually(t, func() bool { return conn.server.latest().Start.Resumes > 0 })
		assert.Same(t, before[0], conn.link(before[0].peer))
	}
	var rematch sync.WaitGroup
	for _, conn := range conns {
		rematch.Go(func() { assert.NoError(t, conn.Rematch(t.Context())) })
	}
	rematch.Wait()
	requireMesh(t, conns)
}
