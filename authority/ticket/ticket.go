// Package ticket signs and checks seat tickets. A game's backend signs who plays which
// seats of which match, and the server checks that offline, on any transport:
//
//	text, err := ticket.Sign(private, "match-17", authority.Pass{Identity: "ada"}, time.Now().Add(time.Hour))
//
//	checker, err := ticket.NewChecker("match-17", public) // its Check is the server's Tickets
//
// A ticket is a JSON Web Token with the algorithm EdDSA, so a backend in any language can
// make one. See [the claims].
//
// [the claims]: https://github.com/tandem/tandem/blob/main/docs/tickets.md
package ticket

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
)

// lastSecond ends the year 9999. A later time is almost surely in milliseconds.
const lastSecond = 253402300799

// Sign returns a ticket that gives its bearer pass in one match, until it expires. It
// refuses what no [Checker] would take, such as a ticket over [authority.MaxTicket].
func Sign(key ed25519.PrivateKey, match string, pass authority.Pass, expires time.Time) (string, error) {
	if len(key) != ed25519.PrivateKeySize {
		return "", fmt.Errorf("ticket: an Ed25519 private key has %d bytes, not %d", ed25519.PrivateKeySize, len(key))
	}
	if err := checkMatch(match); err != nil {
		return "", err
	}
	if err := checkPass(pass); err != nil {
		return "", fmt.Errorf("ticket: %w", err)
	}
	if expires.Unix() <= 0 || expires.Unix() > lastSecond {
		return "", fmt.Errorf("ticket: the expiry is in the year %d, not from 1970 to 9999", expires.Year())
	}
	claims := jwt.MapClaims{"sub": pass.Identity, "aud": match, "exp": expires.Unix()}
	if len(pass.Players) > 0 {
		claims["seats"] = pass.Players
	}
	if pass.Watch {
		claims["watch"] = true
	}
	if pass.Admin {
		claims["admin"] = true
	}
	text, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(key)
	if err == nil {
		err = checkSize(text)
	}
	if err != nil {
		return "", fmt.Errorf("ticket: %w", err)
	}
	return text, nil
}

func checkSize(text string) error {
	if len(text) > authority.MaxTicket {
		return &tandem.LimitError{What: "the ticket's length", Got: len(text), Max: authority.MaxTicket}
	}
	return nil
}

func checkMatch(match string) error {
	if match == "" || !utf8.ValidString(match) || strings.TrimSpace(match) != match {
		return fmt.Errorf("ticket: the match id is %.64q, but must be UTF-8 and not empty, with no white space around it", match)
	}
	return nil
}

func checkPass(pass authority.Pass) error {
	switch {
	case pass.Identity == "":
		return errors.New("the ticket has no subject (sub) to say who its bearer is")
	case len(pass.Identity) > authority.MaxIdentity:
		return &tandem.LimitError{What: "the length of the ticket's subject", Got: len(pass.Identity), Max: authority.MaxIdentity}
	case !utf8.ValidString(pass.Identity): // JSON would turn different ones into the same
		return errors.New("the ticket's subject is not UTF-8")
	case pass.Watch && len(pass.Players) > 0:
		return errors.New("the ticket has seats, but is only to watch")
	}
	for i, p := range pass.Players {
		if p < 0 || p >= tandem.MaxPlayers {
			return errSeats
		}
		if slices.Contains(pass.Players[:i], p) {
			return fmt.Errorf("the ticket's seats have %d twice", p)
		}
	}
	return nil
}

var errSeats = fmt.Errorf("the ticket's seats must be a list of whole numbers from 0 to %d", tandem.MaxPlayers-1)
