package udpsocket

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/netlab"
)

// All of 127.0.0.0/8 is local, and the system's own choice of source would be 127.0.0.1.
func TestAReplyComesFromTheAddressThatWasAsked(t *testing.T) {
	netlab.Confine(t, func(t *testing.T) {
		for _, c := range [][2]string{{"udp", "127.0.0.2"}, {"udp4", "127.0.0.2"}, {"udp", "::1"}} {
			server, err := Listen(c[0], ":0")
			require.NoError(t, err)
			defer server.Close()
			asked := netip.MustParseAddr(c[1])
			client, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: asked.AsSlice(), Port: server.LocalAddr().(*net.UDPAddr).Port})
			require.NoError(t, err)
			defer client.Close()
			require.NoError(t, client.SetDeadline(time.Now().Add(10*time.Second)))

			buffer := make([]byte, 10)
			_, err = client.Write([]byte("ping"))
			require.NoError(t, err)
			_, route, err := server.Receive(buffer)
			require.NoError(t, err)
			assert.Equal(t, asked, route.Local)
			_, err = server.Send([]byte("pong"), route)
			require.NoError(t, err)
			_, err = client.Read(buffer)
			assert.NoError(t, err, c)
		}
	})
}
