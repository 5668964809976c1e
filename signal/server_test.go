//go:build !js

package signal

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, config Config) (*Server, string) {
	s, err := New(config)
	require.NoError(t, err)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	t.Cleanup(func() { _ = s.Close() })
	return s, server.URL
}

// visitor speaks the protocol by hand.
type visitor struct {
	t   *testing.T
	ctx context.Context
	rendezvous.Socket
}

func visit(t *testing.T, url string, options *websocket.DialOptions) visitor {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, url, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return visitor{t, ctx, rendezvous.NewSocket(conn)}
}

func joinText(code string) string {
	return `{"join":{"protocol":1,"room":"` + code + `","seats":1,"terms":{"game":"g","rate":60,"players":2}}}`
}

func (v visitor) say(text string) {
	require.NoError(v.t, v.Conn.Write(v.ctx, websocket.MessageText, []byte(text)))
}

func (v visitor) join(code string) visitor {
	v.say(joinText(code))
	v.await(func(m rendezvous.Message) bool { return m.Room != nil })
	return v
}

// await fails at once on a refusal that is not wanted.
func (v visitor) await(wanted func(rendezvous.Message) bool) rendezvous.Message {
	for {
		m, err := v.Read(v.ctx)
		require.NoError(v.t, err)
		if wanted(m) {
			return m
		}
		require.Nil(v.t, m.Refusal)
	}
}

func (v visitor) signal() rendezvous.Signal {
	return *v.await(func(m rendezvous.Message) bool { return m.Signal != nil }).Signal
}

func (v visitor) awaitEnd() (err error) {
	for err == nil {
		_, err = v.Read(v.ctx)
	}
	require.NoError(v.t, v.ctx.Err(), "the server hung up")
	return err
}

func TestSignalsStayInTheirRoomAndNameTheirSender(t *testing.T) {
	_, url := start(t, Config{})
	rooms := map[string][2]visitor{}
	for _, code := range []string{"a", "b"} {
		rooms[code] = [2]visitor{visit(t, url, nil).join(code), visit(t, url, nil).join(strings.ToUpper(code))}
	}
	for code, members := range rooms {
		members[1].say(`{"unknown":{}}`)
		members[1].say(`{"signal":{"peer":0,"offer":"` + code + `"}}`)
		assert.Equal(t, rendezvous.Signal{Peer: 1, Offer: code}, members[0].signal())
	}
}

func TestBadMessagesAreRefused(t *testing.T) {
	_, url := start(t, Config{})
	for cause, messages := range map[string][]string{
		"malformed":              {"hello"},
		"must be a join":         {`{"signal":{"peer":0,"offer":"x"}}`},
		"protocol is 1, not 2":   {`{"join":{"protocol":2}}`},
		"room code is empty":     {joinText("-")},
		"join only once":         {joinText("a"), joinText("b")},
		"room has no other peer": {joinText("c"), `{"signal":{"peer":1,"offer":"x"}}`},
	} {
		v := visit(t, url, nil)
		for _, text := range messages {
			v.say(text)
		}
		assert.ErrorContains(t, v.await(func(m rendezvous.Message) bool { return m.Refusal != nil }).Refusal, cause)
		_ = v.awaitEnd()
	}
}

func TestAnOversizedMessageEndsTheConnection(t *testing.T) {
	_, url := start(t, Config{})
	v := visit(t, url, nil)
	_ = v.Conn.Write(v.ctx, websocket.MessageText, []byte(joinText("a")+strings.Repeat(" ", rendezvous.MaxMessage)))
	_, err := v.Read(v.ctx)
	assert.Error(t, err, "not welcomed")
	assert.NoError(t, v.ctx.Err())
}

func TestAFloodCutsOffOnlyItsSender(t *testing.T) {
	_, url := start(t, Config{})
	victim, flooder := visit(t, url, nil).join("a"), visit(t, url, nil).join("a")
	for range 4 * messageBurst {
		if flooder.Write(flooder.ctx, rendezvous.Message{Signal: &rendezvous.Signal{Candidate: "x"}}) != nil {
			break
		}
	}
	_ = flooder.awaitEnd()
	m := victim.await(func(m rendezvous.Message) bool { return m.Room != nil && m.Room.Taken == 1 })
	assert.Empty(t, m.Room.Start.Links)
}

func TestAFullOutboxDisconnects(t *testing.T) {
	s, _ := start(t, Config{})
	c := newClient(s, netip.IPv6Loopback())
	for range outboxMessages {
		c.post(rendezvous.Message{})
	}
	require.NoError(t, c.ctx.Err())
	c.post(rendezvous.Message{})
	assert.ErrorIs(t, context.Cause(c.ctx), errNotReading)
}

func TestKeepAlive(t *testing.T) {
	_, url := start(t, Config{KeepAlive: 500 * time.Millisecond})
	mute := visit(t, url, nil)
	pings := 0
	waiter := visit(t, url, &websocket.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
		pings++
		return pings < 3
	}}).join("a")
	_ = waiter.awaitEnd()
	assert.GreaterOrEqual(t, pings, 3, "kept for as long as it answered")
	_ = mute.awaitEnd()
}

func TestAFullOrClosedServerTurnsClientsAway(t *testing.T) {
	s, url := start(t, Config{MaxClients: 1})
	turnedAway := func(cause string) {
		response := httptest.NewRecorder()
		s.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		assert.Equal(t, http.StatusServiceUnavailable, response.Code)
		assert.Contains(t, response.Body.String(), cause)
	}
	v := visit(t, url, nil).join("a")
	turnedAway("too many clients")
	require.NoError(t, s.Close())
	_ = v.awaitEnd()
	turnedAway("closed")
}

func TestBadConfig(t *testing.T) {
	for cause, config := range map[string]Config{
		"negative":    {KeepAlive: -1},
		"at least 32": {TokenSecret: []byte("short")},
		"its secret":  {TURN: TURN{URLs: []string{"turn:example.com"}}},
		"public IP":   {TURN: TURN{Listen: ":0"}},
		"origin":      {Origins: []string{"["}},
		"no URL":      {ICEServers: []ICEServer{{}}},
		"scheme":      {ICEServers: []ICEServer{{URLs: []string{"http://example.com"}}}},
		"credential":  {ICEServers: []ICEServer{{URLs: []string{"turn:example.com"}}}},
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, cause)
	}
}
