package ticket

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tandem/tandem"
)

const (
	maxKeyText  = 64 << 10 // bytes
	makePrivate = "make one with: openssl genpkey -algorithm ed25519 -out private.pem"
	makePublic  = "make one with: openssl pkey -in private.pem -pubout"
)

// ParsePublicKeys reads one or more Ed25519 keys in PEM form, as "openssl pkey -pubout" writes
// them. A byte-order mark, UTF-16, line endings, indentation and blank lines make no difference.
func ParsePublicKeys(text []byte) ([]ed25519.PublicKey, error) {
	blocks, err := readBlocks(text)
	if err != nil {
		return nil, err
	}
	var keys []ed25519.PublicKey
	for _, block := range blocks {
		if strings.Contains(block.Type, "PRIVATE") {
			return nil, errors.New("ticket: this is a private key, which only the backend should have, and a public one is wanted; " + makePublic)
		}
		key, err := parseKey[ed25519.PublicKey](block, "PUBLIC KEY", x509.ParsePKIXPublicKey)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// ParsePrivateKey reads one Ed25519 key in PEM form, as "openssl genpkey -algorithm ed25519"
// writes it. It is as lenient as [ParsePublicKeys].
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	blocks, err := readBlocks(text)
	switch {
	case err != nil:
		return nil, err
	case len(blocks) > 1:
		return nil, fmt.Errorf("ticket: there are %d PEM blocks, and one Ed25519 private key is wanted", len(blocks))
	case strings.Contains(blocks[0].Type, "PUBLIC"):
		return nil, errors.New("ticket: this is a public key, and signing needs the private one")
	case strings.Contains(blocks[0].Type, "ENCRYPTED"):
		return nil, errors.New("ticket: the key is encrypted; decrypt it with: openssl pkey -in private.pem")
	}
	return parseKey[ed25519.PrivateKey](blocks[0], "PRIVATE KEY", x509.ParsePKCS8PrivateKey)
}

// readBlocks returns at least one block. Its errors quote nothing, since the text may be secret.
func readBlocks(text []byte) ([]*pem.Block, error) {
	if len(text) > maxKeyText {
		return nil, fmt.Errorf("ticket: %w", &tandem.LimitError{What: "the size of the keys' text", Got: len(text), Max: maxKeyText})
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("ticket: decoding the keys' text: %w", err)
	}
	var tidy []byte
	// Files that were joined can each have had a byte-order mark.
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' || r == '\uFEFF' }) {
		if line = strings.TrimSpace(line); line != "" {
			tidy = append(append(tidy, line...), '\n')
		}
	}
	var blocks []*pem.Block
	for block, rest := pem.Decode(tidy); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	switch begun := strings.Count(string(tidy), "-----BEGIN"); {
	case begun == 0:
		return nil, errors.New("ticket: there is no key in PEM form, which starts with -----BEGIN")
	case begun != len(blocks): // pem passes over a damaged block
		return nil, errors.New("ticket: a PEM block is damaged or cut short")
	}
	return blocks, nil
}

func parseKey[Key any](block *pem.Block, label string, parse func([]byte) (any, error)) (none Key, err error) {
	if block.Type != label {
		return none, fmt.Errorf("ticket: the PEM block is %.40q, not an Ed25519 %s; %s", block.Type, label, makePrivate)
	}
	parsed, err := parse(block.Bytes)
	kind := "of another kind"
	switch key := parsed.(type) {
	case Key:
		if err == nil {
			return key, nil
		}
	case *rsa.PublicKey, *rsa.PrivateKey:
		kind = "RSA"
	case *ecdsa.PublicKey, *ecdsa.PrivateKey:
		kind = "ECDSA"
	}
	if err != nil {
		kind = "damaged or of an unknown kind"
	}
	return none, fmt.Errorf("ticket: the key is %s, and tickets need Ed25519; %s", kind, makePrivate)
}
