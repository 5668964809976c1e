//go:build !js

package signal

import (
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

var tokenSecret = []byte(strings.Repeat("s", minTokenSecret))

func signed(t *testing.T, more jwt.MapClaims) string {
	all := jwt.MapClaims{"sub": "u", "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, more)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, all).SignedString(tokenSecret)
	require.NoError(t, err)
	return token
}

func offer(token string) rendezvous.Join {
	return rendezvous.Join{Protocol: 1, Knows: rendezvous.Revision, Role: rendezvous.Relay, Quick: &rendezvous.Quick{}, Token: token}
}

func TestWhoMayOfferARelay(t *testing.T) {
	proxies, ours := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	_, direct := start(t, Config{})
	_, proxied := start(t, Config{TrustedProxies: proxies, RelayNetworks: ours})
	_, guarded := start(t, Config{TrustedProxies: proxies, RelayNetworks: ours, TokenSecret: tokenSecret})
	for name, c := range map[string]struct{ url, forwardedFor, token, refusal string }{
		"loopback":                       {direct, "", "", ""},
		"a named network":                {proxied, "192.0.2.1", "", ""},
		"another network":                {proxied, "198.51.100.1", "", "--relay-from"},
		"a claim that nobody checks":     {proxied, "198.51.100.1", signed(t, jwt.MapClaims{"relay": true}), "--relay-from"},
		"an unknown proxy on loopback":   {direct, "198.51.100.1", "", "--relay-from"},
		"the claim, from anywhere":       {guarded, "198.51.100.1", signed(t, jwt.MapClaims{"relay": true}), ""},
		"a player's token, on loopback":  {guarded, "", signed(t, nil), `the claim "relay"`},
		"a player's token, on a network": {guarded, "192.0.2.1", signed(t, jwt.MapClaims{"relay": false}), `the claim "relay"`},
		"a token for one room":           {guarded, "", signed(t, jwt.MapClaims{"relay": true, "room": "a"}), "another room"},
		"no token":                       {guarded, "", "", "needs a join token"},
	} {
		t.Run(name, func(t *testing.T) {
			header := http.Header{}
			if c.forwardedFor != "" {
				header.Set("X-Forwarded-For", c.forwardedFor)
			}
			relay := visit(t, c.url, &websocket.DialOptions{HTTPHeader: header})
			require.NoError(t, relay.Write(relay.ctx, rendezvous.Message{Join: new(offer(c.token))}))
			if c.refusal == "" {
				assert.Zero(t, *relay.view(), "it waits")
				return
			}
			refusal := relay.refusedJoin(name)
			assert.Equal(t, rendezvous.BadToken, refusal.Reason)
			assert.ErrorContains(t, refusal, c.refusal)
		})
	}
}

func TestAnOfferedRelayGetsOnlyRoomsOfItsTokensGame(t *testing.T) {
	t.Parallel()
	s, url := start(t, Config{TokenSecret: tokenSecret})
	search := func(game string) visitor {
		r := quick("", 0)
		r.Knows, r.Token, r.Terms = rendezvous.Revision, signed(t, nil), rendezvous.Terms{Game: game, Rate: 60, Players: 1, Relayed: true}
		return ask(t, url, r)
	}
	relay := ask(t, url, offer(signed(t, jwt.MapClaims{"relay": true, "game": "g"})))
	ours := queueKind{relays: digest("relays 0"), game: digest("g")}
	ours.rules.Relayed = true
	require.Eventually(t, func() bool { return len(s.queues.freeRelays(ours)) == 1 }, time.Minute, time.Millisecond)

	passedOver := search("h").await(func(m rendezvous.Message) bool { return m.Room != nil && (m.Room.Waiting > 0 || m.Room.Code != "") })
	require.Empty(t, passedOver.Room.Code)
	search("g").await(func(m rendezvous.Message) bool { return m.Room != nil && m.Room.Code != "" })
	assert.Equal(t, "g", relay.started().Start.Terms.Game)
}

func TestAnOfferedRelayIsInMoreRoomsThanAnAddressMayBe(t *testing.T) {
	t.Parallel()
	_, url := start(t, Config{MaxRoomsPerAddress: 1, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	for _, home := range []string{"192.0.2.1", "192.0.2.2"} {
		relay, player := ask(t, url, offer("")), visit(t, url, &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {home}}})
		r := quick("", 0)
		r.Knows, r.Terms = rendezvous.Revision, rendezvous.Terms{Game: "g", Rate: 60, Players: 1, Relayed: true}
		require.NoError(t, player.Write(player.ctx, rendezvous.Message{Join: &r}))
		assert.NotNil(t, relay.started().Start.Relay)
	}
}
