package server

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
	"github.com/tandem/tandem/ladder/internal/throttle"
)

// access is who may call a route, and which limit they spend.
type access struct{ name, scheme, credential string }

var (
	anyone    = access{name: "anyone"}
	newcomer  = access{name: "newcomer"}
	download  = access{name: "download"}
	probe     = access{name: "probe"}
	player    = access{"player", "session", "a player's session token"}
	serverKey = access{"server key", "serverKey", "the ladder's server key"}
	member    = access{"member", "serverToken", "the token that a server got when it registered"}
	operator  = access{"operator", "operatorKey", "the ladder's operator key"}
)

// limits are counted by each instance for itself.
type limits struct {
	address   *throttle.Limit // on all requests, and so on what a bad token can cost
	strangers *throttle.Limit // on wrong tokens that may take the connections of servers
	by        map[access]*throttle.Limit
}

func newLimits(scale float64) limits {
	limit := func(what string, burst, perSecond float64) *throttle.Limit {
		return throttle.New(what, scale*burst, scale*perSecond)
	}
	return limits{limit("requests from this address", 5000, 1000), limit("", 20, 2), map[access]*throttle.Limit{
		anyone:    limit("requests without a session from this address", 200, 20),
		newcomer:  limit("sign-ins from this address", 300, 2),
		download:  limit("replays and reports for this address", 30, 1),
		probe:     limit("probes from this address", 200, 50),
		player:    limit("requests of this player", 60, 10),
		serverKey: limit("registrations from this address", 200, 20),
		member:    limit("requests of this server", 1000, 200),
		operator:  limit("requests of an operator at this address", 200, 20),
	}}
}

// caller is who has made a request, as far as its route asks.
type caller struct {
	home    string
	account store.Account
	session store.Session
	server  store.Server
}

func (s *Server) home(r *http.Request) string {
	return httpserve.Home(httpserve.ClientAddress(r, s.cfg.TrustedProxies)).String()
}

// admit counts a request with a wrong credential as one with none.
func (s *Server) admit(r *http.Request, a access) (who caller, err error) {
	who, err = s.identify(r, a)
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return who, cmp.Or(s.limits.by[anyone].Take(who.home, s.now()), error(refusal))
	} else if err != nil {
		return who, err
	}
	return who, s.limits.by[a].Take(cmp.Or(who.account.ID, who.server.ID, who.home), s.now())
}

func (s *Server) identify(r *http.Request, a access) (who caller, err error) {
	who.home = s.home(r)
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	is := func(key string) bool {
		return subtle.ConstantTimeCompare([]byte(identity.Digest(token)), []byte(identity.Digest(key))) == 1
	}
	code := "wrong-key"
	if a == player {
		code = "signed-out"
	}
	switch {
	case a.scheme == "":
	case !strings.EqualFold(scheme, "Bearer"):
		err = problem.New(http.StatusUnauthorized, code, "this route needs %s, as Authorization: Bearer", a.credential)
	case a == player:
		who.account, who.session, err = s.db.Bearer(r.Context(), token, s.now())
	case a == member:
		who.server, err = s.findMember(r.Context(), who.home, token)
	case a == serverKey && is(s.cfg.Keys.Server), a == operator && is(s.cfg.Keys.Operator):
	default:
		err = problem.New(http.StatusUnauthorized, code, "the token is not %s", a.credential)
	}
	return who, err
}

func (s *Server) findMember(ctx context.Context, home, token string) (store.Server, error) {
	if s.limits.strangers.Allows(home, s.now()) {
		ctx = store.Urgent(ctx)
	}
	server, err := s.db.Member(ctx, token)
	if err != nil {
		_ = s.limits.strangers.Take(home, s.now()) // it is refused anyway
	}
	return server, err
}
