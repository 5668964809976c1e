package ticket_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tandem/tandem/authority/ticket"
)

func armour(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

var (
	privatePEM = armour("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
	publicPEM  = armour("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(public)))
)

func TestKeysSurviveEditors(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"as written":     func(s string) string { return s },
		"BOM and CRLF":   func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank, indents": func(s string) string { return "\n  " + strings.ReplaceAll(s, "\n", " \n\n\t") },
		"no last break":  strings.TrimSpace,
		"with a comment": func(s string) string { return "# since May\n" + s },
		"UTF-16": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
	} {
		key, err := ticket.ParsePrivateKey([]byte(edit(privatePEM)))
		require.NoError(t, err, name)
		assert.Equal(t, private, key, name)
		keys, err := ticket.ParsePublicKeys([]byte(edit(publicPEM + "\uFEFF" + publicPEM)))
		require.NoError(t, err, name)
		assert.Equal(t, []ed25519.PublicKey{public, public}, keys, name)
	}
}

func TestTheWrongKeyIsNamed(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 1024))
	for text, want := range map[string]string{
		"":                         "no key in PEM form",
		privatePEM:                 "this is a private key",
		publicPEM + privatePEM:     "this is a private key",
		publicPEM + publicPEM[:50]: "cut short",
		strings.Repeat(" ", 1<<20): "over the limit",
		armour("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(&rsaKey.PublicKey))): "the key is RSA",
		armour("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&rsaKey.PublicKey)):  `"RSA PUBLIC KEY", not an Ed25519`,
		armour("PUBLIC KEY", []byte{1}):                                          "damaged",
	} {
		assert.ErrorContains(t, errorOf(ticket.ParsePublicKeys([]byte(text))), want)
	}
	for text, want := range map[string]string{
		publicPEM:               "this is a public key",
		privatePEM + privatePEM: "2 PEM blocks",
		armour("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(rsaKey))): "the key is RSA",
		armour("ENCRYPTED PRIVATE KEY", []byte{1}):                       "encrypted",
		armour("OPENSSH PRIVATE KEY", []byte{1}):                         "openssl genpkey",
	} {
		assert.ErrorContains(t, errorOf(ticket.ParsePrivateKey([]byte(text))), want)
	}
}

func FuzzKeys(f *testing.F) {
	f.Add([]byte(publicPEM))
	f.Add([]byte(privatePEM))
	f.Fuzz(func(t *testing.T, text []byte) {
		if keys, err := ticket.ParsePublicKeys(text); err == nil {
			require.NoError(t, errorOf(ticket.NewChecker("m", keys...)))
		}
		if key, err := ticket.ParsePrivateKey(text); err == nil {
			require.Len(t, key, ed25519.PrivateKeySize)
		}
	})
}
