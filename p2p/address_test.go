package p2p

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func TestServerURL(t *testing.T) {
	for typed, want := range map[string]string{
		" 127.0.0.1:8080\r\n":          "ws://127.0.0.1:8080",
		"LocalHost":                    "ws://localhost",
		"[::1]:80/rooms":               "ws://[::1]:80/rooms",
		":8080":                        "ws://127.0.0.1:8080",
		"ws://[::]:8080":               "ws://127.0.0.1:8080",
		"0.0.0.0:8080":                 "ws://127.0.0.1:8080",
		"example.com:8080":             "ws://example.com:8080",
		"example.com":                  "wss://example.com",
		"example.com:443":              "wss://example.com:443",
		"HTTP://Example.com/":          "ws://example.com/",
		"https://example.com/Path?a=b": "wss://example.com/Path?a=b",
	} {
		got, err := serverURL(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got.String())
	}
	for _, typed := range []string{"", "ws://", "/rooms", "ftp://example.com", "host:port", "a b"} {
		_, err := serverURL(typed)
		assert.ErrorContains(t, err, "the server's address", typed)
	}
}

func TestOnLoopbackOnlyLoopbackICEServersAreUsed(t *testing.T) {
	offered := []rendezvous.ICEServer{{URLs: []string{"stun:stun.example.com", "stun:127.0.0.1:3478", "nonsense"}}}
	assert.Len(t, usableICEServers(offered, false), 2)
	local := usableICEServers(offered, true)
	require.Len(t, local, 1)
	assert.Equal(t, []string{"stun:127.0.0.1:3478"}, local[0].URLs)
}
