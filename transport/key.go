package transport

import "github.com/tandem/tandem/transport/internal/keyring"

// Key is a secret in text form: 32 to 128 random hexadecimal digits, after
// "client-" if it is for clients only. Letter case, dashes and white space do not
// matter. Whoever holds a match key can be any peer of a mesh, or the server.
type Key string

// NewKey makes a random match key of 256 bits.
func NewKey() Key { return Key(keyring.Random()) }

// ParseKey checks a key that was typed or read from a file, and returns its clean form.
func ParseKey(text string) (Key, error) {
	ring, err := keyring.Parse(text)
	return Key(ring.Text), err
}

// ForClients returns the key that a server hands out. Its holder can connect to
// that server and recognize it, but cannot pose as it.
func (k Key) ForClients() (Key, error) {
	ring, err := keyring.Parse(string(k))
	if err != nil {
		return "", err
	}
	return Key(ring.ClientText()), nil
}
