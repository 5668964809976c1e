//go:build !js

package signal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	minTokenSecret = 32
	clockLeeway    = 30 * time.Second
	tokenAudience  = "tandem"
)

// claims are what a game's backend vouches for.
type claims struct {
	jwt.RegisteredClaims
	Name   string  `json:"name"`
	Rating float64 `json:"rating"`
	Game   string  `json:"game"`  // if set, the only one allowed
	Room   string  `json:"room"`  // likewise
	Relay  bool    `json:"relay"` // it may offer itself as a relay

	Seat  *int              `json:"tandem_seat"`  // if set, it may only play, and only there
	Terms *rendezvous.Terms `json:"tandem_terms"` // if set, it may only play, and only on these
}

// bind holds a request to the seat and the terms of a match that the backend has arranged.
func (c *claims) bind(request *rendezvous.Join) error {
	switch {
	case c.Seat == nil && c.Terms == nil:
	case request.Role != rendezvous.Player || request.Lobby || request.Quick != nil:
		return errors.New("the token is only for a player, in a room by code without a lobby")
	case c.Terms != nil && !sameTerms(*c.Terms, request.Terms):
		return fmt.Errorf("the token is for other settings: %+v", *c.Terms)
	case c.Seat != nil && (request.Seats != 1 || *c.Seat < 0 || *c.Seat >= request.Terms.Players):
		return fmt.Errorf("the token is for one player, on seat %d", *c.Seat)
	}
	request.Seat = c.Seat
	return nil
}

func sameTerms(a, b rendezvous.Terms) bool {
	for _, t := range []*rendezvous.Terms{&a, &b} {
		t.StartWith, t.Setup = cmp.Or(t.StartWith, t.Players), append([]byte{}, t.Setup...)
	}
	return reflect.DeepEqual(a, b)
}

// identify replaces what a request claims of its sender with what its token proves.
func (c *Config) identify(request *rendezvous.Join, from netip.Addr) error {
	request.Profile.ID = ""
	if !c.asksForTokens() {
		request.Trusted = from.IsLoopback() || httpserve.Contains(c.RelayNetworks, from)
		return nil
	}
	if request.Token == "" {
		return errors.New("this server needs a join token")
	}
	var proved claims
	_, err := jwt.ParseWithClaims(request.Token, &proved, c.keyFor,
		jwt.WithExpirationRequired(), jwt.WithAudience(tokenAudience), jwt.WithLeeway(clockLeeway))
	if err != nil {
		return err
	}
	if request.Role == rendezvous.Relay { // which names no game, so its room must be of the token's
		request.OnlyGame, request.Terms.Game = proved.Game, proved.Game
	}
	room, _ := rendezvous.CleanCode(proved.Room) // an unusable code matches no room
	switch {
	case proved.Subject == "":
		return errors.New("the token has no subject")
	case proved.Game != "" && proved.Game != request.Terms.Game:
		return fmt.Errorf("the token is for the game %q", proved.Game)
	case proved.Room != "" && (room != request.Room || request.Quick != nil):
		return errors.New("the token is for another room")
	}
	if err := proved.bind(request); err != nil {
		return err
	}
	request.Profile.ID, request.Profile.Name = proved.Subject, cmp.Or(proved.Name, request.Profile.Name)
	request.Trusted = proved.Relay
	if request.Quick != nil {
		request.Quick.Rating = int32(min(max(math.Round(proved.Rating), math.MinInt32), math.MaxInt32))
	}
	if err := request.Profile.Check(); err != nil {
		return fmt.Errorf("in the token: %w", err)
	}
	return nil
}

func (c *Config) asksForTokens() bool { return c.TokenSecret != nil || c.TokenKey != nil }

// whoMayOffer tells a relay why it may not serve strangers, whose addresses and results it would hold.
func (c *Config) whoMayOffer() string {
	if c.asksForTokens() {
		return `a relay that offers itself needs a token with the claim "relay": true`
	}
	return "a relay may offer itself only from the server's machine, or a network that its --relay-from names"
}

// keyFor ties each key to one algorithm, so a token cannot choose how it is checked.
func (c *Config) keyFor(token *jwt.Token) (any, error) {
	switch {
	case token.Method == jwt.SigningMethodHS256 && c.TokenSecret != nil:
		return c.TokenSecret, nil
	case token.Method == jwt.SigningMethodEdDSA && c.TokenKey != nil:
		return c.TokenKey, nil
	}
	return nil, fmt.Errorf("this server takes no %s token", token.Method.Alg())
}
