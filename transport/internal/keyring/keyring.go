// Package keyring reads a key's text, and derives from it one secret for each purpose.
//
// A match key yields the host's signing key. A client key is the public half of that,
// and yields all the rest: so clients share every secret but the one that says "host".
package keyring

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tandem/tandem/internal/limit"
)

const (
	maxSecret    = 64
	clientPrefix = "client"
)

// Ring is all that one key gives its holder.
type Ring struct {
	Text       string             // the key's clean form
	Host       ed25519.PrivateKey // nil for a client key
	HostPublic ed25519.PublicKey
}

// Random returns the text of a new match key.
func Random() string {
	var secret [32]byte
	rand.Read(secret[:])
	return hex.EncodeToString(secret[:])
}

// Parse reads a match key or a client key. Its errors never quote the text.
func Parse(text string) (Ring, error) {
	digits, forClients := strings.CutPrefix(strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text), clientPrefix)
	secret, err := hex.DecodeString(digits)
	switch {
	case errors.As(err, new(hex.InvalidByteError)):
		return Ring{}, errors.New("the key must be hexadecimal digits, as transport.NewKey makes them, not a password")
	case forClients && len(digits) != 2*ed25519.PublicKeySize:
		return Ring{}, fmt.Errorf("the client key has %d digits, and needs %d", len(digits), 2*ed25519.PublicKeySize)
	case len(secret) < limit.MinSecret:
		return Ring{}, fmt.Errorf("the key is too short: it has %d digits and needs at least %d; transport.NewKey makes one", len(digits), 2*limit.MinSecret)
	case len(secret) > maxSecret:
		return Ring{}, fmt.Errorf("the key is too long: it has %d digits, and the limit is %d", len(digits), 2*maxSecret)
	case err != nil:
		return Ring{}, fmt.Errorf("the key has an odd number of digits, %d: one may be missing", len(digits))
	case forClients:
		return Ring{Text: clientPrefix + "-" + digits, HostPublic: secret}, nil
	}
	host := ed25519.NewKeyFromSeed(derive(secret, nil, "host"))
	return Ring{Text: digits, Host: host, HostPublic: host.Public().(ed25519.PublicKey)}, nil
}

// ClientText is the text of the client key.
func (r Ring) ClientText() string { return clientPrefix + "-" + hex.EncodeToString(r.HostPublic) }

// Shared returns 32 bytes that the holders of either key can derive.
func (r Ring) Shared(purpose string) []byte { return derive(r.HostPublic, nil, purpose) }

// Tag names the match in the clear, so that a listener can ignore a stranger's first
// message without spending anything on it. It proves nothing.
func (r Ring) Tag() string { return "tandem/" + hex.EncodeToString(r.Shared("tag")[:16]) }

// Identity is the signing key of the client with this secret, in this match only.
func (r Ring) Identity(secret []byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(derive(secret, r.HostPublic, "client"))
}

func derive(secret, salt []byte, purpose string) []byte {
	key, err := hkdf.Key(sha256.New, secret, salt, "tandem transport "+purpose, 32)
	if err != nil {
		panic(err) // only for lengths that callers have ruled out
	}
	return key
}
