package ticket_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
)

var (
	private = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	other   = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, ed25519.SeedSize))
	public  = private.Public().(ed25519.PublicKey)
	checker = must(ticket.NewChecker("m", public))
	now     = time.Unix(1000, 0)
	ada     = authority.Pass{Identity: "ada"}
)

const (
	edDSA = `{"alg":"EdDSA"}`
	valid = `"sub":"ada","aud":"m","exp":2000`
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

// byHand makes a token without the JWT library.
func byHand(key ed25519.PrivateKey, header, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(header)) + "." + encode([]byte(claims))
	return signed + "." + encode(ed25519.Sign(key, []byte(signed)))
}

// with adds claims to a valid ticket's, or replaces them.
func with(claims string) string { return byHand(private, edDSA, "{"+valid+","+claims+"}") }

func Example() {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	// On the backend:
	text, err := ticket.Sign(private, "match-17", authority.Pass{Identity: "ada", Players: []tandem.Player{2}}, noon.Add(time.Hour))
	if err != nil {
		log.Fatal(err)
	}

	// On the server:
	checker, err := ticket.NewChecker("match-17", public)
	if err != nil {
		log.Fatal(err)
	}
	pass, err := checker.Check(text, noon)
	fmt.Println(pass.Identity, pass.Players, err)
	_, err = checker.Check(text, noon.Add(2*time.Hour))
	fmt.Println(err)
	// Output:
	// ada [2] <nil>
	// the ticket expired at 2030-01-01T13:00:00Z; the server's time is 2030-01-01T14:00:00Z
}

func TestAPassComesBackAsSigned(t *testing.T) {
	full := authority.Pass{Identity: strings.Repeat("é", authority.MaxIdentity/2), Admin: true}
	for p := range tandem.Player(tandem.MaxPlayers) {
		full.Players = append(full.Players, p)
	}
	rotating := must(ticket.NewChecker("m", other.Public().(ed25519.PublicKey), public))
	for _, pass := range []authority.Pass{ada, {Identity: "bo", Watch: true}, full} {
		for _, key := range []ed25519.PrivateKey{private, other} {
			got, err := rotating.Check(" \t"+must(ticket.Sign(key, "m", pass, now))+"\r\n", now)
			require.NoError(t, err)
			assert.Equal(t, pass, got)
		}
	}
}

func TestATicketFromAnotherLibraryIsTaken(t *testing.T) {
	pass, err := checker.Check(byHand(private, `{"typ":"JWT","kid":"a","alg":"EdDSA"}`,
		`{"iss":"shop","sub":"ada","aud":["x","m"],"exp":2000.5,"nbf":900,"iat":900,"seats":[3,1.0],"watch":null,"admin":true}`), now)
	require.NoError(t, err)
	assert.Equal(t, authority.Pass{Identity: "ada", Players: []tandem.Player{3, 1}, Admin: true}, pass)
}

func TestTheLeewayIsThirtySeconds(t *testing.T) {
	for second, want := range map[int64]bool{1469: false, 1470: true, 2029: true, 2030: false} {
		assert.Equal(t, want, errorOf(checker.Check(with(`"nbf":1500`), time.Unix(second, 0))) == nil, "at %d", second)
	}
}

var refusals = map[string]string{
	" \n":                    "needs a ticket",
	"\x1b[31m":               "malformed",
	"a.b.c":                  "malformed",
	with(`"a":1`) + "=":      "malformed",
	with(`"\u001b"`):         "malformed",
	strings.Repeat("a", 769): "length is 769, over the limit of 768",
	with(`"aud":"\u001b"`):   "another match",
	with(`"aud":7`):          "names no match",
	with(`"exp":900`):        "expired",
	with(`"exp":null`):       "no expiry",
	with(`"exp":"2000"`):     "exp must be a number",
	with(`"exp":1.8e12`):     "milliseconds",
	with(`"nbf":1500`):       "not valid until",
	with(`"nbf":1e300`):      "nbf must be a number",
	with(`"sub":""`):         "no subject",
	with(`"sub":7`):          "must be a string",
	with(`"admin":"false"`):  "true or false",
	with(`"seats":1`):        "seats must be",
	with(`"seats":[null]`):   "seats must be",
	with(`"seats":[0.5]`):    "seats must be",
	with(`"seats":[-1]`):     "seats must be",
	with(`"seats":[64]`):     "seats must be",
	with(`"seats":[1e30]`):   "seats must be",
	with(`"seats":[1,2,1]`):  "1 twice",

	with(`"seats":[1],"watch":true`):                 "only to watch",
	with(`"sub":"` + strings.Repeat("a", 129) + `"`): "subject is 129",

	byHand(private, edDSA, "null"):                                 "names no match",
	byHand(other, edDSA, "{"+valid+"}"):                            "signature",
	byHand(private, `{"alg":"none"}`, "{"+valid+"}"):               "not EdDSA",
	byHand(private, `{"alg":"HS256"}`, "{"+valid+"}"):              "not EdDSA",
	byHand(private, `{"alg":"\u001b"}`, "{"+valid+"}"):             "not EdDSA",
	byHand(private, `{"alg":"EdDSA","crit":["x"]}`, "{"+valid+"}"): "crit",
}

func TestEachRefusalNamesItsCause(t *testing.T) {
	for text, want := range refusals {
		pass, err := checker.Check(text, now)
		assert.ErrorContains(t, err, want, "%q", text)
		assert.Zero(t, pass)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for want, err := range map[string]error{
		"64 bytes, not 32":      errorOf(ticket.Sign(private[:32], "m", ada, now)),
		"match id is \"\"":      errorOf(ticket.Sign(private, "", ada, now)),
		"over the limit of 768": errorOf(ticket.Sign(private, strings.Repeat("m", 500), ada, now)),
		"no subject":            errorOf(ticket.Sign(private, "m", authority.Pass{}, now)),
		"not UTF-8":             errorOf(ticket.Sign(private, "m", authority.Pass{Identity: "\xff"}, now)),
		"in the year 1,":        errorOf(ticket.Sign(private, "m", ada, time.Time{})),
		"needs a public key":    errorOf(ticket.NewChecker("m")),
		"32 bytes, not 64":      errorOf(ticket.NewChecker("m", ed25519.PublicKey(private))),
		"must be UTF-8":         errorOf(ticket.NewChecker("\xff", public)),
	} {
		assert.ErrorContains(t, err, want)
	}
}

// FuzzCheck also signs its text as claims, or it would never get past the signature.
func FuzzCheck(f *testing.F) {
	f.Add("{" + valid + `,"nbf":1,"seats":[1,2],"watch":false,"admin":true}`)
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, candidate := range []string{text, byHand(private, edDSA, text)} {
			if pass, err := checker.Check(candidate, now); err != nil {
				require.Regexp(t, `^[ -~]{1,100}$`, err.Error())
			} else {
				require.NotEmpty(t, pass.Identity)
				require.LessOrEqual(t, len(pass.Identity), authority.MaxIdentity)
				require.LessOrEqual(t, len(pass.Players), tandem.MaxPlayers)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	text := with(`"seats":[1]`)
	for b.Loop() {
		must(checker.Check(text, now))
	}
}
