package ladder

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/tandem/tandem/ladder/internal/call"
)

// Config needs only Server.
type Config struct {
	// Server is the ladder's URL. Instances that share a database may be listed with commas, and are
	// tried in turn. Without a scheme, loopback is plain HTTP and any other host is HTTPS.
	Server string
	// Session, if set, goes on with an earlier one.
	Session Session
	// OnSession is given each new Session, for a game that keeps its player signed in; after
	// Logout that is the zero one. It may run on any goroutine, and must not call the Client.
	OnSession func(Session)
	// Patience is how long a call tries again while the ladder is unreachable or busy. 0 means 10 s.
	Patience time.Duration
	// HTTP, if set, makes the requests.
	HTTP *http.Client
}

// Session is a sign-in. A Client renews it by itself. Keep it as secret as a password.
type Session struct {
	Player       Player    `json:"player"`
	Token        string    `json:"token" doc:"Send it as Authorization: Bearer."`
	Expires      time.Time `json:"expires" doc:"When the token does."`
	RefreshToken string    `json:"refresh_token" doc:"It gets the next session, once, within 30 days."`
}

// Account is a player as it sees itself.
type Account struct {
	Player
	Ticket string `json:"ticket,omitempty" doc:"The id of its ticket, unless that has ended."`
}

// Client is one player's connection to a ladder. It is safe for concurrent use. A refusal is an [*Error].
type Client struct {
	caller    *call.Caller
	onSession func(Session)

	refreshing sync.Mutex // since a refresh token works once
	nonce      string     // tells the ladder that a refresh is repeated by this Client
	mu         sync.Mutex
	session    Session
}

// New checks the Config, and sends nothing.
func New(cfg Config) (*Client, error) {
	caller, err := call.New(cfg.Server, cfg.HTTP, cmp.Or(cfg.Patience, 10*time.Second))
	if err != nil {
		return nil, err
	}
	return &Client{caller: caller, onSession: cfg.OnSession, session: cfg.Session, nonce: rand.Text()}, nil
}

// Session returns the present one, which is zero before a sign-in. It does not block.
func (c *Client) Session() Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

func (c *Client) keep(session Session) {
	c.mu.Lock()
	c.session = session
	c.mu.Unlock()
	if c.onSession != nil {
		c.onSession(session)
	}
}

type fields map[string]string

// Register makes an account and signs in. A name has up to 32 characters, in which case and
// spaces do not count, and a password 8 to 256.
func (c *Client) Register(ctx context.Context, name, password string) (Player, error) {
	player, repeated, err := c.signIn(ctx, "/accounts/register", fields{"name": name, "password": password})
	if repeated && errors.Is(err, ErrNameTaken) { // perhaps by the attempt whose answer was lost
		if player, loginErr := c.Login(ctx, name, password); loginErr == nil {
			return player, nil
		}
	}
	return player, err
}

// Login signs in by name.
func (c *Client) Login(ctx context.Context, name, password string) (Player, error) {
	player, _, err := c.signIn(ctx, "/accounts/login", fields{"name": name, "password": password})
	return player, err
}

// LoginDevice signs in to the account of a key, and makes that if there is none. Draw the key
// once, with crypto/rand.Text, and keep it.
func (c *Client) LoginDevice(ctx context.Context, key string) (Player, error) {
	player, _, err := c.signIn(ctx, "/accounts/device", fields{"key": key})
	return player, err
}

// LoginSteam does the same with a new ticket from GetAuthTicketForWebApi, in hexadecimal.
func (c *Client) LoginSteam(ctx context.Context, ticket string) (Player, error) {
	player, _, err := c.signIn(ctx, "/accounts/steam", fields{"ticket": ticket})
	return player, err
}

func (c *Client) signIn(ctx context.Context, path string, body fields) (_ Player, repeated bool, err error) {
	var session Session
	if err := c.caller.Do(ctx, call.Request{Route: "POST " + path, Body: body, Reply: &session, Repeated: &repeated}); err != nil {
		return Player{}, repeated, public(err)
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	c.keep(session)
	return session.Player, repeated, nil
}

// Account returns the signed-in player's.
func (c *Client) Account(ctx context.Context) (account Account, err error) {
	err = c.asPlayer(ctx, call.Request{Route: "GET /accounts/me", Reply: &account})
	return account, err
}

// SetName names an account that has no name, for good.
func (c *Client) SetName(ctx context.Context, name string) error {
	var player Player
	if err := c.asPlayer(ctx, call.Request{Route: "PUT /accounts/me/name", Body: fields{"name": name}, Reply: &player}); err != nil {
		return err
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if session := c.Session(); session.Player.ID == player.ID {
		session.Player = player
		c.keep(session)
	}
	return nil
}

// SetPassword lets a named account sign in by name, and ends its other sessions. It needs the
// old one, unless LoginDevice was called in the last 5 minutes.
func (c *Client) SetPassword(ctx context.Context, old, password string) error {
	return c.asPlayer(ctx, call.Request{Route: "PUT /accounts/me/password", Body: fields{"old_password": old, "password": password}})
}

// Logout ends this session or, with everywhere, all of the account's.
func (c *Client) Logout(ctx context.Context, everywhere bool) error {
	route := "DELETE /sessions/current"
	if everywhere {
		route = "DELETE /sessions"
	}
	err := c.asPlayer(ctx, call.Request{Route: route})
	if err == nil || !everywhere && errors.Is(err, ErrSignedOut) {
		c.refreshing.Lock()
		defer c.refreshing.Unlock()
		c.keep(Session{})
		return nil
	}
	return err
}

// asPlayer goes by the ladder's word on whether the token has expired, since a player's clock may be wrong.
func (c *Client) asPlayer(ctx context.Context, request call.Request) error {
	session := c.Session()
	if session.Token == "" && session.RefreshToken == "" {
		return ErrSignedOut
	}
	request.Token = session.Token
	if err := public(c.caller.Do(ctx, request)); !errors.Is(err, ErrSignedOut) {
		return err
	}
	if err := c.refresh(ctx, session); err != nil {
		return err
	}
	request.Token = c.Session().Token
	return public(c.caller.Do(ctx, request))
}

func (c *Client) refresh(ctx context.Context, stale Session) error {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if c.Session().Token != stale.Token {
		return nil
	}
	var fresh Session
	// To drop the answer would lose the session, so this outlasts whichever call began it.
	err := c.caller.Do(context.WithoutCancel(ctx), call.Request{Route: "POST /sessions/refresh", Body: fields{"refresh_token": stale.RefreshToken, "nonce": c.nonce}, Reply: &fresh})
	if err == nil {
		c.keep(fresh)
	}
	return public(err)
}
