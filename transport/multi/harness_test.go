//go:build !js

package multi_test

import (
	"context"
	"crypto/rand"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem/internal/testkit/pace"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
	"github.com/tandem/tandem/transport/rtc"
	"github.com/tandem/tandem/transport/tcp"
	"github.com/tandem/tandem/transport/udp"
)

const patience, poll = 30 * time.Second, 2 * time.Millisecond

var (
	key          = transport.NewKey()
	clientKey, _ = key.ForClients()
	secret       = []byte("sixteen bytes ok")
)

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		runChild(os.Args[1:])
	}
	pace.Overlap(8)
	goleak.VerifyTestMain(m)
}

// site is where a server can be reached.
type site struct{ address, url string }

type way struct {
	name, network string
	dial          func(context.Context, string, transport.ClientConfig) (transport.Conn, error)
}

var (
	byUDP    = way{"udp", "udp", udp.Dial}
	byTCP    = way{"tcp", "tcp", tcp.Dial}
	byRTC    = way{"rtc", "webrtc", rtc.Dial}
	byEither = way{"multi", "udp", multi.Dial}
	ways     = []way{byUDP, byTCP, byRTC, byEither}
)

func (w way) try(ctx context.Context, at site, cfg transport.ClientConfig) (transport.Conn, error) {
	if w.network == "webrtc" {
		return w.dial(ctx, at.url, cfg)
	}
	return w.dial(ctx, at.address, cfg)
}

func (w way) join(t *testing.T, at site, secret []byte) transport.Conn {
	t.Helper()
	client, err := w.try(t.Context(), at, transport.ClientConfig{Key: clientKey, Secret: secret})
	require.NoError(t, err, w.name)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

func serve(t *testing.T, address string, cfg multi.Config) (*multi.Server, site) {
	t.Helper()
	cfg.Key = key
	server, err := multi.Listen(address, cfg)
	require.NoError(t, err)
	web := httptest.NewServer(server)
	t.Cleanup(func() {
		assert.NoError(t, server.Close())
		web.Close()
	})
	return server, site{server.Addr().String(), web.URL}
}

func serveAll(t *testing.T, maxClients int) (*multi.Server, site) {
	return serve(t, "0", multi.Config{MaxClients: maxClients, WebRTC: &multi.WebRTC{}})
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(poll) {
		require.Less(t, time.Since(start), patience, "waiting for %s", what)
	}
}

// converse fails unless a and b hear each other, under the right ids.
func converse(t *testing.T, a, b transport.Conn) {
	t.Helper()
	for _, pair := range [][2]transport.Conn{{a, b}, {b, a}} {
		from, to, text := pair[0], pair[1], rand.Text()
		await(t, "a packet", func() bool {
			_ = from.Send(to.Local(), []byte(text))
			for packet, ok := to.Recv(); ok; packet, ok = to.Recv() {
				if string(packet.Data) == text {
					return assert.Equal(t, from.Local(), packet.From)
				}
			}
			return false
		})
	}
}
