package server

import (
	"bytes"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/call"
)

type described struct {
	route, scheme string
	takesBody     bool
}

// routes are all in /openapi.json, so that a new one cannot escape these tests.
func (w *world) described() (all []described) {
	document := read[struct {
		Paths map[string]map[string]struct {
			Security    []map[string]any
			RequestBody any
		}
	}](w.ask("", "GET /openapi.json", nil))
	for path, methods := range document.Paths {
		for method, operation := range methods {
			d := described{route: strings.ToUpper(method) + " " + path, takesBody: operation.RequestBody != nil}
			for _, schemes := range operation.Security {
				for d.scheme = range schemes {
				}
			}
			all = append(all, d)
		}
	}
	require.Greater(w.t, len(all), 30)
	return all
}

func fill(route, value string) string {
	return strings.NewReplacer("{match}", value, "{ticket}", value, "{player}", value, "{server}", value, "{mode}", value).Replace(route)
}

func TestAClientChangesNothingThatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{RateScale: 100})
	server, ada, bo, eve := w.server(), w.player("Ada").queue("ranked"), w.player("Bo").queue("ranked"), w.player("Eve")
	seat := w.start(ada, bo)[0]
	look := func() []any {
		return []any{ada.status(), bo.status(), bo.standing(), w.ask(w.Keys().Operator, "GET /operator/servers", nil).Body.String()}
	}
	before := look()
	credentials := map[string]string{
		"session": ada.Token, "serverKey": w.Keys().Server, "serverToken": server.Token, "operatorKey": w.Keys().Operator,
		"seat": seat.Ticket, "ticket": ada.ticket, "refresh": ada.RefreshToken, "none": "", "blank": " ",
	}
	for _, d := range w.described() {
		private := strings.Contains(d.route, " /servers") || strings.Contains(d.route, " /operator")
		require.True(t, !private || d.scheme != "" && d.scheme != "session", d.route)
		for kind, token := range credentials {
			if d.scheme != "" && kind != d.scheme {
				route := strings.NewReplacer("{match}", seat.Match, "{ticket}", bo.ticket, "{player}", bo.Player.ID, "{server}", server.ID).Replace(d.route)
				assert.Equal(t, http.StatusUnauthorized, w.ask(token, route, object{"ranks": []int{0, 1}}).Code, "%s with %s", d.route, kind)
			}
		}
		if strings.Contains(d.route, "{ticket}") {
			eve.ask(fill(d.route, bo.ticket), nil).refused(404, "no such ticket")
		}
	}
	eve.ask("POST /matchmaking/queue/join", object{"mode": "ranked", "rating": 3000}).refused(422, "body.rating")
	assert.Equal(t, before, look())
}

func TestEveryRouteHasLimitsAndNamesTheCause(t *testing.T) {
	onBoth(t, "", func(t *testing.T, w *world) {
		for _, d := range w.described() {
			token := func() string {
				return map[string]string{"session": w.player("Ada").Token, "serverKey": w.Keys().Server, "serverToken": w.server().Token, "operatorKey": w.Keys().Operator}[d.scheme]
			}
			w.limits = newLimits(1)
			for _, odd := range []string{"%00", "%ff", "'%20OR%201=1--", "aaaaaaaaaaaaaaaaaaaa"} {
				if route := fill(d.route, odd); route != d.route {
					assert.Contains(t, []int{400, 404, 422}, w.ask(token(), route, nil).Code, route)
				}
			}
			route, own := fill(d.route, "x"), token()
			w.ask(own, route+"?"+strings.Repeat("x", maxTarget), nil).refused(414, "over the limit")
			size := map[string]int{"heartbeat": 1 << 20, "recording": call.MaxRecording}[route[strings.LastIndex(route, "/")+1:]]
			if d.takesBody {
				w.ask(own, route, bytes.Repeat([]byte(" "), max(size, maxBody))).refused(413, "must have under")
				assert.Contains(t, []int{400, 422}, w.ask(own, route, []byte(`{"name": `)).Code, route)
			}
			w.limits = newLimits(0.002)
			var last reply
			for range 4 {
				last = w.ask(own, route, nil)
			}
			last.refused(429, "the limit is")
			assert.NotEmpty(t, last.Header().Get("Retry-After"), route)
			w.limits = newLimits(1)
		}
		w.ask("", "GET /matchmaking/queue/join", nil).refused(405, "takes POST")
		for _, sent := range []string{`{"name": "a", "password": "hunter2", "x": 1}`, `{"password": "hunter2"`} {
			assert.NotContains(t, w.ask("", "POST /accounts/login", []byte(sent)).Body.String(), "hunter2")
		}
		w.ask("", "GET /nothing", nil).refused(404, "openapi.json")
		w.ask("", "GET /leaderboards/ranked?after=x", nil).refused(422, "earlier page")
		w.ask("", "GET /players?name=%00", nil).refused(422, "not allowed")
	})
}

func TestOnlyATrustedProxyNamesAnAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	for from, want := range map[string]string{"10.0.0.1:1": "2001:db8::/64", "192.0.2.1:1": "192.0.2.1/32"} {
		assert.Equal(t, want, w.home(&http.Request{RemoteAddr: from, Header: http.Header{"X-Forwarded-For": {"2001:db8::7"}}}))
	}
}

func TestProbesAndFigures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{})
	w.player("Ada").beats(w.player("Bo"), w.server())
	w.player("Cy").queue("casual")
	w.ask("", "GET /readyz", nil).ok()
	figures := w.ask("", "GET /metrics", nil).Body.String()
	for _, line := range []string{
		`waiting{mode="casual"} 1`, `matches_ended_total{mode="ranked",state="finished"} 1`, `free_places{kind="server",region=""} 1`,
		`requests_total{route="POST /matchmaking/queue/join",status="200"} 3`,
	} {
		assert.Contains(t, figures, metricPrefix+line)
	}
	assert.Len(t, read[ladder.Offer](w.ask("", "GET /matchmaking/modes", nil)).Modes, 2)

	require.NoError(t, w.db.Close())
	w.ask("", "GET /healthz", nil).ok()
	w.ask("", "GET /readyz", nil).refused(503, "database")
	w.ask("", "GET /leaderboards/ranked", nil).refused(503, "database")
}

func TestOneAddressCannotHoldEveryDownload(t *testing.T) {
	t.Parallel()
	downloads := newTransfers(2)
	leave, _ := downloads.enter(t.Context(), "greedy")
	_, err := downloads.enter(t.Context(), "greedy")
	require.NoError(t, err)
	_, err = downloads.enter(t.Context(), "greedy")
	assert.ErrorContains(t, err, "limit of 2 recordings")
	_, err = downloads.enter(t.Context(), "other")
	assert.NoError(t, err)
	leave()
	_, err = downloads.enter(t.Context(), "greedy")
	assert.NoError(t, err)
}
