//go:build !js

package multi_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/multi"
)

func request(server http.Handler, method, origin, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, "http://game.test/", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Origin", origin)
	server.ServeHTTP(w, r)
	return w
}

// proxy is an HTTP server that replies with what it makes of a request's body.
func proxy(t *testing.T, reply func(offer string) (int, string)) site {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		offer, _ := io.ReadAll(r.Body)
		status, text := reply(string(offer))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(web.Close)
	return site{url: web.URL}
}

// anOffer is the body of a real client's request.
func anOffer(t *testing.T) string {
	offers := make(chan string, 1)
	_, err := byRTC.try(t.Context(), proxy(t, func(offer string) (int, string) {
		offers <- offer
		return http.StatusOK, "<!doctype html>"
	}), transport.ClientConfig{Key: clientKey})
	require.ErrorContains(t, err, "check the URL's path")
	return <-offers
}

func candidates(t *testing.T, server http.Handler) (addresses []string) {
	answer := request(server, http.MethodPost, "", anOffer(t)).Body.String()
	for _, match := range regexp.MustCompile(`a=candidate:(?:\S+ ){4}(\S+) (\d+)`).FindAllStringSubmatch(answer, -1) {
		addresses = append(addresses, net.JoinHostPort(match[1], match[2]))
	}
	return addresses
}

func TestTheHandlerRefusesWithACause(t *testing.T) {
	t.Parallel()
	server, _ := serve(t, "0", multi.Config{WebRTC: &multi.WebRTC{Origins: []string{" HTTPS://Play.test/ ", "*.friends.test"}}})
	offer := anOffer(t)
	for _, c := range []struct {
		method, origin, body string
		status               int
		want                 string
	}{
		{"POST", "http://game.test", offer, 200, "a=ice-lite"},
		{"POST", "https://play.test", offer, 200, "a=ice-lite"},
		{"POST", "http://my.friends.test", offer, 200, "a=ice-lite"},
		{"OPTIONS", "https://play.test", "", 200, ""},
		{"POST", "http://play.test", offer, 403, "Origins"},
		{"POST", "null", offer, 403, "Origins"},
		{"GET", "", "", 405, "POSTs"},
		{"POST", "", "", 400, "proves the key"},
		{"POST", "", offer + "a=x\r\n", 403, "key"},
		{"POST", "", strings.Repeat("0", 1<<20), 413, "at most"},
	} {
		reply := request(server, c.method, c.origin, c.body)
		assert.Equal(t, c.status, reply.Code, "%s %s", c.origin, c.want)
		assert.Contains(t, reply.Body.String(), c.want)
		assert.Equal(t, "*", reply.Header().Get("Access-Control-Allow-Origin"))
	}
	assert.Equal(t, []string{server.WebRTCAddr().String()}, candidates(t, server))
	server.Close()
	assert.Equal(t, http.StatusServiceUnavailable, request(server, "POST", "", offer).Code)
}

func TestAClientTakesOnlyTheHostsAnswerToItsOwnOffer(t *testing.T) {
	t.Parallel()
	server, _ := serveAll(t, 0)
	answer := func(offer string) string { return request(server, "POST", "", offer).Body.String() }
	other := anOffer(t)
	for name, change := range map[string]func(string) string{
		"altered":   func(offer string) string { return strings.Replace(answer(offer), "sha-256 ", "sha-256 00:", 1) },
		"another's": func(string) string { return answer(other) },
	} {
		at := proxy(t, func(offer string) (int, string) { return http.StatusOK, change(offer) })
		_, err := byRTC.try(t.Context(), at, transport.ClientConfig{Key: clientKey})
		assert.ErrorIs(t, err, transport.ErrWrongKey, name)
	}
	assert.Empty(t, server.Peers())
}

func TestAbandonedOffersLockNobodyOut(t *testing.T) {
	server, at := serveAll(t, 1)
	offer := anOffer(t)
	for range hub.MaxPending + 8 {
		require.Equal(t, http.StatusOK, request(server, "POST", "", offer).Code)
	}
	converse(t, server, byRTC.join(t, at, nil))
}

func TestAFailedDialSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	server, _ := serveAll(t, 0)
	for want, reply := range map[string]func(string) (int, string){
		`502: "no upstream"`: func(string) (int, string) { return http.StatusBadGateway, "no upstream\n" },
		"not at its WebRTC port": func(offer string) (int, string) {
			defer server.Close()
			return http.StatusOK, request(server, "POST", "", offer).Body.String()
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := byRTC.try(ctx, proxy(t, reply), transport.ClientConfig{Key: clientKey})
		cancel()
		assert.ErrorIs(t, err, tandem.ErrTimeout)
		assert.ErrorContains(t, err, want)
	}
}

func TestAServerThatListensEverywhere(t *testing.T) {
	t.Parallel()
	need.Program(t, "ip")
	netlab.Confine(t, func(t *testing.T) {
		announces := func(public string, want ...string) {
			t.Run(strings.Join(want, ","), func(t *testing.T) {
				server, at := serve(t, "0.0.0.0:7000", multi.Config{WebRTC: &multi.WebRTC{Port: 7001, PublicIP: public}})
				assert.ElementsMatch(t, want, candidates(t, server))
				converse(t, server, byTCP.join(t, site{address: "7000"}, nil))
				converse(t, server, byRTC.join(t, at, nil))
			})
		}
		announces("", "127.0.0.1:7001")
		netlab.PlugIn(t)
		announces("", "192.0.2.2:7001", "[2001:db8::2]:7001")
		announces("192.0.2.2", "192.0.2.2:7001")
		announces("2001:DB8::2", "[2001:db8::2]:7001")
	})
}
