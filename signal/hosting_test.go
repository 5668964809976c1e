//go:build !js

package signal

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/testkit/bubble"
)

func request(code string) rendezvous.Join {
	return rendezvous.Join{Protocol: 1, Room: code, Seats: 1, Terms: rendezvous.Terms{Game: "g", Rate: 60, Players: 2}}
}

func quick(mode string, rating int32) rendezvous.Join {
	r := request("")
	r.Quick = &rendezvous.Quick{Mode: mode, Rating: rating}
	return r
}

func ask(t *testing.T, url string, r rendezvous.Join) visitor {
	v := visit(t, url, nil)
	require.NoError(t, v.Write(v.ctx, rendezvous.Message{Join: &r}))
	return v
}

func (v visitor) view() *rendezvous.View {
	return v.await(func(m rendezvous.Message) bool { return m.Room != nil }).Room
}

func (v visitor) started() *rendezvous.View {
	return v.await(func(m rendezvous.Message) bool { return m.Room != nil && m.Room.Start != nil }).Room
}

func (v visitor) refusal() *rendezvous.Refusal {
	return v.await(func(m rendezvous.Message) bool { return m.Refusal != nil }).Refusal
}

// refusedJoin is refusal for a join that must get no place in a room or a queue.
func (v visitor) refusedJoin(why string) *rendezvous.Refusal {
	m := v.await(func(m rendezvous.Message) bool { return m.Refusal != nil || m.Room != nil })
	require.NotNil(v.t, m.Refusal, "admitted despite: %s", why)
	return m.Refusal
}

func get(s *Server, path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.Monitor().ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func TestQuickMatchKeepsQueuesAndRatingsApart(t *testing.T) {
	_, url := start(t, Config{RatingGrowth: 1})
	otherVersion := quick("ranked", 1000)
	otherVersion.Terms.Version = "2"
	otherProtocol := quick("ranked", 1000)
	otherProtocol.Quick.Plays = 2
	for _, r := range []rendezvous.Join{quick("casual", 1000), quick("ranked", 9000), otherVersion, otherProtocol} {
		ask(t, url, r).view()
	}
	leaver := ask(t, url, quick("ranked", 1000))
	leaver.view()
	leaver.say(`{"leave":{}}`)
	_ = leaver.awaitEnd()

	a, b := ask(t, url, quick("ranked", 1000)), ask(t, url, quick(" Ranked", 1050))
	code := a.view().Code + a.view().Code // the queue, then its first room
	assert.Equal(t, code, b.started().Code, "no ticket but these two was used")
}

func TestAQueueHoldsOneTicketForEachPlayer(t *testing.T) {
	_, url := start(t, Config{})
	r := quick("", 0)
	r.Key = "the same"
	old := ask(t, url, r)
	old.view()
	renewed := ask(t, url, r)
	_ = old.awaitEnd()
	assert.Equal(t, ask(t, url, quick("", 0)).started().Code, renewed.started().Code)
}

func TestAQuickMatchClientCannotNameItsRoom(t *testing.T) {
	_, url := start(t, Config{})
	ask(t, url, request("private")).view()
	for _, code := range []string{"private", "new", rendezvous.QuickPrefix + "guess"} {
		r := quick(code, 0) // in a queue of its own
		r.Room = code
		assert.Empty(t, ask(t, url, r).view().Code, "it is queued, and not let into %q", code)
		r.Resume = true
		assert.Equal(t, rendezvous.Closed, ask(t, url, r).refusedJoin("no place to resume").Reason)
	}
}

func TestTokens(t *testing.T) {
	secret := []byte(strings.Repeat("s", minTokenSecret))
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	_, url := start(t, Config{TokenSecret: secret, TokenKey: public})
	sign := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		all := jwt.MapClaims{"sub": "u1", "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(all, changes)
		maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
		token, err := jwt.NewWithClaims(method, all).SignedString(key)
		require.NoError(t, err)
		return token
	}
	with := func(changes jwt.MapClaims) string { return sign(jwt.SigningMethodHS256, secret, changes) }
	for cause, token := range map[string]string{
		"needs a join token": "", "malformed": "a.b", "expired": with(jwt.MapClaims{"exp": 1}),
		"exp claim is required": with(jwt.MapClaims{"exp": nil}), "audience": with(jwt.MapClaims{"aud": "shop"}),
		"no subject": with(jwt.MapClaims{"sub": ""}), "another room": with(jwt.MapClaims{"room": "b"}),
		"for the game": with(jwt.MapClaims{"game": "h"}), "unprintable": with(jwt.MapClaims{"name": "\x1b"}),
		"signature is invalid": sign(jwt.SigningMethodHS256, []byte(public), nil),
		"no none token":        sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
	} {
		r := request("a")
		r.Token = token
		refusal := ask(t, url, r).refusedJoin(cause)
		assert.Equal(t, rendezvous.BadToken, refusal.Reason)
		assert.ErrorContains(t, refusal, cause)
	}

	a, b := quick("", 0), quick("", 1<<30)
	a.Key, a.Profile, a.Token = "key", rendezvous.Profile{Name: "claimed", ID: "admin"}, with(jwt.MapClaims{"name": "Ada", "rating": 1500.4})
	b.Token = sign(jwt.SigningMethodEdDSA, private, jwt.MapClaims{"sub": "u2", "rating": 1510})
	first := ask(t, url, a)
	ask(t, url, b).view()                                         // or, if it is refused, the first would wait for it
	soon, cancel := context.WithTimeout(first.ctx, 5*time.Second) // by the claimed ratings, they would never match
	defer cancel()
	first.ctx = soon
	view := first.started()
	assert.ElementsMatch(t, []rendezvous.Profile{{Name: "Ada", ID: "u1"}, {ID: "u2"}}, view.Start.Roster)

	a.Room, a.Token = view.Code, with(jwt.MapClaims{"exp": 1})
	assert.Equal(t, view.Start.You, ask(t, url, a).started().Start.You, "a member resumes after its token has expired")
}

func TestNobodyNamesItsOwnID(t *testing.T) {
	_, url := start(t, Config{})
	r := request("a")
	r.Profile.ID = "admin"
	assert.Empty(t, ask(t, url, r).view().Members[0].ID)
}

func TestLimitsOfAnAddress(t *testing.T) {
	_, url := start(t, Config{MaxClientsPerAddress: 4, MaxRoomsPerAddress: 1})
	ask(t, url, request("a")).view()
	ask(t, url, request("a")).view()
	assert.ErrorContains(t, ask(t, url, request("b")).refusal(), "limit of 1 rooms")

	l, now := addressLimiter{usage: map[netip.Prefix]*addressUsage{}}, time.Now()
	var last *addressUsage
	for i := range 128 {
		var err error
		last, err = l.open(netip.MustParseAddr(fmt.Sprintf("2001:db8::%x", i)), now)
		require.NoError(t, err)
	}
	home := netip.MustParseAddr("2001:db8::ffff")
	_, err := l.open(home, now)
	require.ErrorContains(t, err, "limit of 128 connections")
	last.close()
	_, err = l.open(home, now)
	require.ErrorContains(t, err, "too often")
	_, err = l.open(home, now.Add(time.Second))
	require.NoError(t, err)
}

func TestOnlyATrustedProxyIsBelieved(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range [][3]string{
		{"192.0.2.1:1", "192.0.2.2", "192.0.2.1"},
		{"10.0.0.1:1", "192.0.2.9, 192.0.2.2:80 , 10.0.0.2", "192.0.2.2"},
		{"[::ffff:10.0.0.1]:1", "192.0.2.9, nonsense", "10.0.0.1"},
	} {
		r := &http.Request{RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": {c[1]}}}
		assert.Equal(t, c[2], httpserve.ClientAddress(r, proxies).String())
	}
}

func TestOrigins(t *testing.T) {
	_, plain := start(t, Config{})
	_, listed := start(t, Config{Origins: []string{" https://*.Example.com/"}})
	for c, allowed := range map[[2]string]bool{
		{plain, "http://localhost:3000"}: true, {plain, "http://[::1]:3000"}: true, {plain, "http://localhost.example.com"}: false,
		{listed, "https://play.example.com"}: true, {listed, "http://play.example.com"}: false,
		{listed, "http://localhost:3000"}: false, {listed, listed}: true,
	} {
		conn, _, err := websocket.Dial(t.Context(), c[0], &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {c[1]}}})
		if assert.Equal(t, allowed, err == nil, c[1]) && allowed {
			_ = conn.CloseNow()
		}
	}
}

func TestAnIdleWaitExpires(t *testing.T) {
	s, url := start(t, Config{IdleTimeout: 50 * time.Millisecond})
	assert.Equal(t, rendezvous.Expired, ask(t, url, request("a")).refusal().Reason)
	assert.Equal(t, rendezvous.Expired, ask(t, url, quick("", 0)).refusal().Reason)
	gone := request("a")
	gone.Existing = true
	assert.Equal(t, rendezvous.Unknown, ask(t, url, gone).refusal().Reason)
	assert.Contains(t, get(s, "/metrics").Body.String(), `tandem_signal_refusals_total{reason="expired"} 2`)
}

func TestARunningRoomOutlastsTheIdleTimeout(t *testing.T) {
	for _, c := range []struct {
		name  string
		seats int // of two
		want  time.Duration
	}{
		{"waiting", 1, 30 * time.Minute},
		{"running", 2, 12 * time.Hour},
	} {
		bubble.Test(t, func(t *testing.T) {
			s, err := New(Config{})
			require.NoError(t, err)
			defer s.Close()
			member := withoutSocket(t, s, request("a"))
			member.request.Seats = c.seats

			began := time.Now()
			_, err = member.enterRoom(member.request)
			var refusal *rendezvous.Refusal
			require.ErrorAs(t, err, &refusal, c.name)
			assert.Equal(t, rendezvous.Expired, refusal.Reason, c.name)
			assert.Equal(t, c.want, time.Since(began), c.name)
		})
	}
}

func TestTURNLoginsWorkAndHoldADrain(t *testing.T) {
	t.Parallel()
	s, url := start(t, Config{TURN: TURN{Listen: "127.0.0.1:0", Lifetime: time.Hour}})
	servers := ask(t, url, request("a")).await(func(m rendezvous.Message) bool { return m.Welcome != nil }).Welcome.ICEServers
	require.Len(t, servers, 2)
	expiry, err := strconv.ParseInt(strings.Split(servers[1].Username, ":")[0], 10, 64)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(time.Hour), time.Unix(expiry, 0), time.Minute)

	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer socket.Close()
	client, err := turn.NewClient(&turn.ClientConfig{
		TURNServerAddr: strings.TrimPrefix(servers[0].URLs[0], "stun:"), Conn: socket,
		Username: servers[1].Username, Password: servers[1].Credential,
	})
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.Listen())
	allocation, err := client.Allocate()
	require.NoError(t, err)
	defer allocation.Close()

	assert.Equal(t, http.StatusOK, get(s, "/readyz").Code)
	ctx, cancel := context.WithTimeout(t.Context(), drainQuiet*3/2)
	defer cancel()
	assert.ErrorIs(t, s.Drain(ctx), context.DeadlineExceeded)
	assert.Equal(t, http.StatusServiceUnavailable, get(s, "/readyz").Code)
	assert.Equal(t, http.StatusOK, get(s, "/healthz").Code)
}

func TestAPingIsAnswered(t *testing.T) {
	_, url := start(t, Config{})
	v := ask(t, url, request("a"))
	assert.True(t, v.await(func(m rendezvous.Message) bool { return m.Welcome != nil }).Welcome.Pongs)
	v.say(`{"ping":{}}`)
	v.await(func(m rendezvous.Message) bool { return m.Pong != nil })
}

// A client of the first release cannot queue again, so the server must not start it with a ghost.
func TestAGhostIsNotLetIntoAQuickMatch(t *testing.T) {
	t.Parallel()
	_, url := start(t, Config{RatingGrowth: 100})
	ghost := quick("", 200) // a second passes before it is near enough
	ghost.Profile.Name = "ghost"
	ask(t, url, ghost).view() // and never reads again, so it answers no ping
	first := ask(t, url, quick("", 0))
	first.await(func(m rendezvous.Message) bool { return m.Room != nil && m.Room.Code != "" })
	second, started := ask(t, url, quick("", 0)), make(chan *rendezvous.View)
	go func() {
		defer close(started)
		for m, err := second.Read(second.ctx); err == nil; m, err = second.Read(second.ctx) {
			if m.Room != nil && m.Room.Start != nil {
				started <- m.Room
				return
			}
		}
	}()
	assert.Equal(t, []rendezvous.Profile{{}, {}}, first.started().Start.Roster)
	assert.NotNil(t, <-started)
}

func TestARelaysTokenBindsItsRoomToAGame(t *testing.T) {
	secret := []byte(strings.Repeat("s", minTokenSecret))
	_, url := start(t, Config{TokenSecret: secret})
	enter := func(code string, role rendezvous.Role, game string) visitor {
		r := request(code)
		r.Role, r.Terms.Relayed, r.Terms.Game = role, true, game
		if role == rendezvous.Relay {
			r.Terms = rendezvous.Terms{}
		}
		var err error
		all := jwt.MapClaims{"sub": "u", "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix(), "game": game}
		r.Token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, all).SignedString(secret)
		require.NoError(t, err)
		return ask(t, url, r)
	}
	enter("a", rendezvous.Relay, "g").view()
	assert.Equal(t, rendezvous.WrongGame, enter("a", rendezvous.Player, "h").refusedJoin("the relay's game").Reason)
	enter("a", rendezvous.Player, "g").view()
	enter("b", rendezvous.Player, "h").view()
	assert.Equal(t, rendezvous.BadToken, enter("b", rendezvous.Relay, "g").refusedJoin("the room's game").Reason)
}

func TestATokenCanFixASeatAndTheTerms(t *testing.T) {
	secret := []byte(strings.Repeat("s", minTokenSecret))
	_, url := start(t, Config{TokenSecret: secret})
	enter := func(subject string, seat int, change func(*rendezvous.Join)) visitor {
		r := request("a")
		all := jwt.MapClaims{"sub": subject, "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix(), "tandem_seat": seat, "tandem_terms": r.Terms}
		var err error
		r.Token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, all).SignedString(secret)
		require.NoError(t, err)
		change(&r)
		return ask(t, url, r)
	}
	for cause, change := range map[string]func(*rendezvous.Join){
		"only for a player": func(r *rendezvous.Join) { r.Role = rendezvous.Relay },
		"is only for a":     func(r *rendezvous.Join) { r.Role = rendezvous.Spectator },
		"without a lobby":   func(r *rendezvous.Join) { r.Lobby, r.Knows = true, 1 },
		"other settings":    func(r *rendezvous.Join) { r.Terms.StartWith = 1 },
		"for other":         func(r *rendezvous.Join) { r.Terms.Setup = []byte("mine") },
		"for one player":    func(r *rendezvous.Join) { r.Seats = 2 },
	} {
		assert.ErrorContains(t, enter("u", 0, change).refusedJoin(cause), cause)
	}
	assert.ErrorContains(t, enter("u", 2, func(*rendezvous.Join) {}).refusedJoin("no such seat"), "on seat 2")

	first := enter("first", 1, func(r *rendezvous.Join) { r.Terms.StartWith = r.Terms.Players })
	first.view()
	enter("second", 0, func(*rendezvous.Join) {})
	assert.Equal(t, []rendezvous.Profile{{ID: "second"}, {ID: "first"}}, first.started().Start.Roster)
}
