package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/steam"
	"github.com/tandem/tandem/ladder/internal/store"
)

const (
	minDeviceKey, maxDeviceKey = 22, 256
	// freshSignIn is how long a sign-in with a device's key stands in for the password.
	freshSignIn = 5 * time.Minute
	// steamTicketLife is longer than Valve's.
	steamTicketLife = 30 * 24 * time.Hour
)

// guessLimits are on wrong passwords for one name. The second is wider, so that one address cannot lock its owner out.
var guessLimits = [...]struct {
	byAddress bool
	tries     int
	period    time.Duration
}{{true, 8, time.Minute}, {false, 40, 15 * time.Second}}

type (
	login struct {
		Name     string `json:"name" maxLength:"256" doc:"Up to 32 characters. Case and spaces do not count."`
		Password string `json:"password" doc:"8 to 256 characters."`
	}
	device struct {
		Key string `json:"key" doc:"22 to 256 random characters, which the device keeps."`
	}
	steamTicket struct {
		Ticket string `json:"ticket" doc:"From GetAuthTicketForWebApi, in hexadecimal. Each works once."`
	}
	refresh struct {
		RefreshToken string `json:"refresh_token"`
		Nonce        string `json:"nonce,omitempty" maxLength:"64" doc:"Random, and the same when the request is sent again. Without it a repeat works for only a minute, and for anyone."`
	}
	newName struct {
		Name string `json:"name" maxLength:"256"`
	}
	newPassword struct {
		OldPassword string `json:"old_password,omitempty" doc:"Not needed within 5 minutes of signing in with the account's device key."`
		Password    string `json:"password"`
	}
)

func (s *Server) routeAccounts() {
	handle(s, route{pattern: "POST /accounts/register", id: "register", access: newcomer, way: store.ByPassword, status: http.StatusCreated, summary: "Make an account with a name and a password"}, s.register)
	handle(s, route{pattern: "POST /accounts/login", id: "login", access: newcomer, way: store.ByPassword, summary: "Sign in by name"}, s.login)
	handle(s, route{pattern: "POST /accounts/device", id: "login-device", access: newcomer, way: store.ByDevice, summary: "Sign in with a device's key, to a new account if it is unknown"}, s.loginDevice)
	handle(s, route{pattern: "POST /accounts/steam", id: "login-steam", access: newcomer, way: store.BySteam, summary: "Sign in with a Steam ticket"}, s.loginSteam)
	handle(s, route{pattern: "GET /accounts/me", id: "account", access: player, summary: "Get one's own account, and its open ticket"}, s.account)
	handle(s, route{pattern: "PUT /accounts/me/name", id: "set-name", access: player, summary: "Name an account that has no name"}, s.setName)
	handle(s, route{pattern: "PUT /accounts/me/password", id: "set-password", access: player, way: store.ByPassword, summary: "Set or change the password, and end all other sessions"}, s.setPassword)
	handle(s, route{pattern: "POST /sessions/refresh", id: "refresh", access: anyone, summary: "Get a session's next tokens"},
		func(ctx context.Context, _ caller, in *body[refresh]) (*body[ladder.Session], error) {
			return answer(s.db.Refresh(ctx, in.Body.RefreshToken, in.Body.Nonce, s.now()))
		})
	handle(s, route{pattern: "DELETE /sessions/current", id: "logout", access: player, summary: "End this session"},
		func(ctx context.Context, who caller, _ *nothing) (*nothing, error) {
			return done(s.db.SignOut(ctx, who.account.ID, who.session.ID))
		})
	handle(s, route{pattern: "DELETE /sessions", id: "logout-everywhere", access: player, summary: "End all of the account's sessions"},
		func(ctx context.Context, who caller, _ *nothing) (*nothing, error) {
			return done(s.db.SignOut(ctx, who.account.ID, ""))
		})
}

func (s *Server) signIn(ctx context.Context, account store.Account, way string, err error) (*body[ladder.Session], error) {
	if err != nil {
		return nil, err
	}
	return answer(s.db.SignIn(ctx, account, way, s.now()))
}

func (s *Server) register(ctx context.Context, _ caller, in *body[login]) (*body[ladder.Session], error) {
	name, err := identity.ParseName(in.Body.Name)
	if err != nil {
		return nil, err
	}
	hash, err := s.passwords.Hash(ctx, in.Body.Password)
	if err != nil {
		return nil, err
	}
	account, err := s.db.Register(ctx, name, hash, s.now())
	return s.signIn(ctx, account, store.ByPassword, err)
}

// login does the same work, and gives the same answers, whether or not the name is anyone's.
func (s *Server) login(ctx context.Context, who caller, in *body[login]) (*body[ladder.Session], error) {
	name, _ := identity.ParseName(in.Body.Name) // what is no name is nobody's
	account, err := s.db.Named(ctx, name)
	if err != nil && !errors.As(err, new(*problem.Error)) {
		return nil, err
	}
	return s.signIn(ctx, account, store.ByPassword, s.checkPassword(ctx, who, name, account.Password, in.Body.Password))
}

// checkPassword counts the attempt first, so that many at once get no more tries, and takes that back unless it was wrong.
func (s *Server) checkPassword(ctx context.Context, who caller, name identity.Name, hash string, passwords ...string) error {
	wrong := false
	for _, limit := range guessLimits {
		what := "password:" + name.Key
		if limit.byAddress {
			what += " " + who.home
		}
		switch wait, err := s.db.Spend(ctx, what, limit.tries, limit.period, s.now()); {
		case err != nil:
			return err
		case wait > 0:
			return problem.TooOften(wait, "too many wrong passwords for this name")
		}
		defer func() {
			if !wrong {
				s.complain("counting a password's attempts", s.db.Refund(ctx, what, limit.period))
			}
		}()
	}
	for _, password := range passwords {
		if right, err := s.passwords.Matches(ctx, hash, password); right || err != nil {
			return err
		}
	}
	wrong = true
	return problem.New(http.StatusUnauthorized, "wrong-login", "the name or the password is wrong")
}

func (s *Server) loginDevice(ctx context.Context, _ caller, in *body[device]) (*body[ladder.Session], error) {
	if size := len(strings.TrimSpace(in.Body.Key)); size < minDeviceKey || size > maxDeviceKey {
		return nil, problem.Invalid("the device's key has %d characters, and needs %d to %d random ones", size, minDeviceKey, maxDeviceKey)
	}
	account, err := s.db.Proved(ctx, "device:"+identity.Digest(in.Body.Key), s.now())
	return s.signIn(ctx, account, store.ByDevice, err)
}

func (s *Server) loginSteam(ctx context.Context, _ caller, in *body[steamTicket]) (*body[ladder.Session], error) {
	app := s.cfg.Steam
	if app.AppID == 0 {
		return nil, problem.New(http.StatusNotImplemented, "no-steam", "this ladder is not set up for Steam")
	}
	ticket, err := steam.CleanTicket(in.Body.Ticket)
	if err != nil {
		return nil, err
	}
	id, err := steam.App{ID: app.AppID, Key: app.Key, Identity: app.Identity, URL: app.URL}.Authenticate(ctx, ticket)
	if refusal, ok := errors.AsType[*problem.Error](err); ok && refusal.Status == http.StatusServiceUnavailable {
		s.complain("asking Steam", err)
	}
	if err != nil {
		return nil, err
	}
	// Valve takes a ticket for as long as it lives, from whoever has seen it.
	used := "steam:" + identity.Digest(ticket)
	switch wait, err := s.db.Spend(ctx, used, 1, steamTicketLife, s.now()); {
	case err != nil:
		return nil, err
	case wait > 0:
		return nil, problem.New(http.StatusUnauthorized, "steam-rejected", "the Steam ticket has been used; get a new one")
	}
	account, err := s.db.Proved(ctx, "steam:"+id, s.now())
	session, err := s.signIn(ctx, account, store.BySteam, err)
	if err != nil {
		_ = s.db.Refund(ctx, used, steamTicketLife) // or else the client needs another
	}
	return session, err
}

func (s *Server) account(ctx context.Context, who caller, _ *nothing) (*body[ladder.Account], error) {
	open, err := s.db.OpenTicket(ctx, who.account.ID)
	return answer(ladder.Account{Player: who.account.Player, Ticket: open.ID}, err)
}

func (s *Server) setName(ctx context.Context, who caller, in *body[newName]) (*body[ladder.Player], error) {
	name, err := identity.ParseName(in.Body.Name)
	if err == nil {
		err = s.db.Name(ctx, who.account.ID, name)
	}
	return answer(ladder.Player{ID: who.account.ID, Name: name.Shown}, err)
}

// setPassword takes more than a session's token, which would otherwise own the account for good.
func (s *Server) setPassword(ctx context.Context, who caller, in *body[newPassword]) (*nothing, error) {
	err := cmp.Or(mayHavePassword(who.account), s.limits.by[newcomer].Take(who.home, s.now()))
	switch {
	case err != nil:
	case who.session.Way == store.ByDevice && s.now().Sub(who.session.Began) < freshSignIn:
	case who.account.Password == "":
		err = problem.New(http.StatusForbidden, "sign-in-again", "to set a first password, sign in with the device's key just before")
	default: // the new one will do, for a request that is repeated
		name, _ := identity.ParseName(who.account.Name)
		err = s.checkPassword(ctx, who, name, who.account.Password, in.Body.OldPassword, in.Body.Password)
	}
	if err != nil {
		return nil, err
	}
	hash, err := s.passwords.Hash(ctx, in.Body.Password)
	if err != nil {
		return nil, err
	}
	return done(s.db.SetPassword(ctx, who.account.ID, hash, who.session.ID, false))
}

func mayHavePassword(a store.Account) error {
	switch {
	case a.Steam:
		return problem.Conflict("steam-account", "a Steam account has no password, with which it could pass Valve's bans by")
	case a.Name == "":
		return problem.Conflict("unnamed", "the account needs a name before a password")
	}
	return nil
}
