package transport_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/transport"
)

func TestKeysAsPeopleTypeThem(t *testing.T) {
	clientKey, err := key.ForClients()
	require.NoError(t, err)
	for _, clean := range []transport.Key{key, clientKey} {
		text := string(clean)
		for _, typed := range []string{strings.ToUpper(text), "\ufeff " + text + "\r\n\r\n", text[:20] + "-\n" + text[20:]} {
			got, err := transport.ParseKey(typed)
			require.NoError(t, err)
			assert.Equal(t, clean, got)
		}
	}
	for text, want := range map[transport.Key]string{
		key[:30]: "too short", key[:63]: "odd number", key + key + "00": "too long",
		"correct horse battery staple and more": "hexadecimal", clientKey[:47]: "needs 64",
	} {
		_, err := transport.ParseKey(string(text))
		assert.ErrorContains(t, err, want)
	}
	assert.NotEqual(t, key, transport.NewKey())
}

func FuzzParseKey(f *testing.F) {
	f.Add(strings.Repeat("aB", 16))
	f.Add("client-" + strings.Repeat("0f", 32))
	f.Fuzz(func(t *testing.T, text string) {
		if clean, err := transport.ParseKey(text); err == nil {
			again, err := transport.ParseKey(string(clean))
			require.NoError(t, err)
			assert.Equal(t, clean, again)
		}
	})
}
