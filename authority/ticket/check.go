package ticket

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
)

// leeway is how far the backend's clock and the server's may differ.
const leeway = 30 * time.Second

// Checker checks the tickets of one match. It is safe from any goroutine.
type Checker struct {
	match string
	keys  jwt.VerificationKeySet
}

// NewChecker returns a checker that takes tickets for match that are signed with any of keys.
// While a backend changes its key, give both the old one and the new.
func NewChecker(match string, keys ...ed25519.PublicKey) (*Checker, error) {
	if err := checkMatch(match); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, errors.New("ticket: a checker needs a public key")
	}
	c := &Checker{match: match}
	for _, key := range keys {
		if len(key) != ed25519.PublicKeySize {
			return nil, fmt.Errorf("ticket: an Ed25519 public key has %d bytes, not %d", ed25519.PublicKeySize, len(key))
		}
		c.keys.Keys = append(c.keys.Keys, slices.Clone(key))
	}
	return c, nil
}

// Check returns what a ticket allows at the time now, with 30 seconds' leeway at either end.
// White space around the ticket is ignored. An error is one short line that is fit to show to the bearer.
func (c *Checker) Check(ticket string, now time.Time) (authority.Pass, error) {
	claims, err := c.verify(strings.TrimSpace(strings.TrimPrefix(ticket, "\ufeff")))
	if err != nil {
		return authority.Pass{}, err
	}
	if err := c.checkAudience(claims); err != nil {
		return authority.Pass{}, err
	}
	if err := checkTimes(claims, now); err != nil {
		return authority.Pass{}, err
	}
	return readPass(claims)
}

// verify returns the claims if the signature is good. It words its own errors, since the
// library's can quote the ticket.
func (c *Checker) verify(ticket string) (jwt.MapClaims, error) {
	if ticket == "" {
		return nil, errors.New("this server needs a ticket")
	}
	if err := checkSize(ticket); err != nil {
		return nil, err
	}
	claims := jwt.MapClaims{}
	token, err := jwt.ParseWithClaims(ticket, claims, func(*jwt.Token) (any, error) { return c.keys, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	switch {
	case token == nil || errors.Is(err, jwt.ErrTokenMalformed):
		return nil, errors.New("the ticket is malformed: it is not a whole JSON Web Token")
	case token.Method != jwt.SigningMethodEdDSA:
		return nil, errors.New("the ticket's algorithm (alg) is not EdDSA")
	case err != nil:
		return nil, errors.New("the ticket's signature is not from a key that this server knows")
	case token.Header["crit"] != nil:
		return nil, errors.New("the ticket needs an extension (crit) that this server lacks")
	}
	return claims, nil
}

func (c *Checker) checkAudience(claims jwt.MapClaims) error {
	matches, err := claims.GetAudience()
	switch {
	case err != nil || len(matches) == 0:
		return errors.New("the ticket names no match: aud must be a string or a list of them")
	case !slices.Contains(matches, c.match):
		return errors.New("the ticket is for another match")
	}
	return nil
}

func checkTimes(claims jwt.MapClaims, now time.Time) error {
	if claims["exp"] == nil {
		return errors.New("the ticket has no expiry (exp)")
	}
	expires, err := readTime(claims, "exp")
	if err != nil {
		return err
	}
	if !now.Before(expires.Add(leeway)) {
		return fmt.Errorf("the ticket expired at %s; the server's time is %s", stamp(expires), stamp(now))
	}
	if claims["nbf"] == nil {
		return nil
	}
	starts, err := readTime(claims, "nbf")
	if err == nil && now.Before(starts.Add(-leeway)) {
		return fmt.Errorf("the ticket is not valid until %s; the server's time is %s", stamp(starts), stamp(now))
	}
	return err
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func readTime(claims jwt.MapClaims, name string) (time.Time, error) {
	seconds, ok := claims[name].(float64)
	if !ok || seconds < 0 || seconds > lastSecond {
		return time.Time{}, fmt.Errorf("the ticket's %s must be a number of seconds since 1970, not milliseconds or text", name)
	}
	return time.Unix(int64(seconds), 0), nil
}

func readPass(claims jwt.MapClaims) (authority.Pass, error) {
	var pass authority.Pass
	var seats []any
	switch {
	case !read(claims["sub"], &pass.Identity):
		return authority.Pass{}, errors.New("the ticket's subject (sub) must be a string")
	case !read(claims["watch"], &pass.Watch) || !read(claims["admin"], &pass.Admin):
		return authority.Pass{}, errors.New("the ticket's watch and admin must be true or false")
	case !read(claims["seats"], &seats):
		return authority.Pass{}, errSeats
	}
	for _, seat := range seats {
		number, ok := seat.(float64)
		if !ok || number != math.Trunc(number) || math.Abs(number) > tandem.MaxPlayers {
			return authority.Pass{}, errSeats
		}
		pass.Players = append(pass.Players, tandem.Player(number))
	}
	if err := checkPass(pass); err != nil {
		return authority.Pass{}, err
	}
	return pass, nil
}

// read stores a claim, and reports whether it is of the right type or absent.
func read[T any](claim any, into *T) (ok bool) {
	*into, ok = claim.(T)
	return ok || claim == nil
}
