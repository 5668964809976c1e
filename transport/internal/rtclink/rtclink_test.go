//go:build !js

package rtclink

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func TestAddress(t *testing.T) {
	for typed, want := range map[string]string{
		" HTTPS://Game.Test/Play\r\n": "https://game.test/Play",
		"game.test/play":              "https://game.test/play",
		"LocalHost:8080":              "http://localhost:8080",
		"8080/play":                   "http://127.0.0.1:8080/play",
		"http://[::]:8080":            "http://127.0.0.1:8080",
	} {
		got, err := Dialer{}.Address(typed)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, typed := range []string{"", "/play", "ws://game.test", "game.test:70000", "two words"} {
		_, err := Dialer{}.Address(typed)
		assert.ErrorContains(t, err, "is not a URL", typed)
	}
}

func realOffer(t testing.TB) string {
	client, err := newClient(newEvents())
	require.NoError(t, err)
	defer client.close()
	offer, err := client.offer(t.Context())
	require.NoError(t, err)
	return offer
}

func TestAnOfferMustBeForOneDataChannel(t *testing.T) {
	offer := realOffer(t)
	for want, bad := range map[string]string{
		"nothing else":  offer + "m=video 9 UDP/TLS/RTP/SAVPF 96\r\n",
		"a=fingerprint": strings.ReplaceAll(offer, "sha-256", "sha-1"),
		"a=ice-pwd":     strings.ReplaceAll(offer, "a=ice-pwd:", "a=ice-pwd: "),
	} {
		_, err := plainOffer(bad)
		assert.ErrorContains(t, err, want)
	}
}

func TestALinkHoldsOnlySoMuch(t *testing.T) {
	l := &link{events: newEvents()}
	for range 2 * maxBacklog {
		l.receive([]byte{1})
	}
	require.False(t, l.fits(maxMessage+1))
	read := 0
	n, err := l.Read(make([]byte, maxMessage))
	for ; err == nil; n, err = l.Read(make([]byte, maxMessage)) {
		read += n
	}
	assert.Equal(t, maxBacklog, read)
	assert.ErrorAs(t, err, new(*tandem.LimitError))
}

func FuzzPlainOffer(f *testing.F) {
	f.Add(realOffer(f) + "a=candidate:1 1 udp 1 127.0.0.1 9 typ host\r\n")
	f.Fuzz(func(t *testing.T, offer string) {
		if plain, err := plainOffer(offer); err == nil {
			assert.NotContains(t, plain, candidatePrefix)
			assert.Less(t, len(plain), 1200)
			again, err := plainOffer(plain)
			assert.NoError(t, err)
			assert.Equal(t, plain, again)
		}
	})
}
