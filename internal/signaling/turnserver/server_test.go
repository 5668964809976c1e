package turnserver

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"

	"github.com/pion/logging"
	"github.com/pion/transport/v5/vnet"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/bubble"
)

var quiet = &logging.DefaultLoggerFactory{Writer: io.Discard}

// world is a server and one other host on a virtual network.
type world struct {
	*testing.T
	server     *Server
	here, away *vnet.Net
}

func inWorld(t *testing.T, config Config, test func(world)) {
	bubble.Test(t, func(t *testing.T) {
		router, err := vnet.NewRouter(&vnet.RouterConfig{CIDR: "1.0.0.0/24", LoggerFactory: quiet})
		require.NoError(t, err)
		host := func(ip string) *vnet.Net {
			n, err := vnet.NewNet(&vnet.NetConfig{StaticIPs: []string{ip}})
			require.NoError(t, err)
			require.NoError(t, router.AddNet(n))
			return n
		}
		w := world{T: t, here: host("1.0.0.1"), away: host("1.0.0.2")}
		require.NoError(t, router.Start())
		t.Cleanup(func() { assert.NoError(t, router.Stop()) })
		config.Conn, config.Net = windowsSocket{w.listen(w.here, "1.0.0.1:3478")}, windowsNet{w.here}
		config.PublicIP, config.Secret = netip.MustParseAddr("1.0.0.1"), "secret"
		w.server, err = New(config)
		require.NoError(t, err)
		test(w)
		require.NoError(t, w.server.Close())
		synctest.Wait()
		assert.Empty(t, w.server.Ports())
	})
}

func (w world) listen(host *vnet.Net, address string) net.PacketConn {
	conn, err := host.ListenPacket("udp4", address)
	require.NoError(w, err)
	w.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (w world) client(secret, user string, lifetime time.Duration) *turn.Client {
	username, password, err := Credentials(secret, user, lifetime)
	require.NoError(w, err)
	client, err := turn.NewClient(&turn.ClientConfig{
		STUNServerAddr: "1.0.0.1:3478", TURNServerAddr: "1.0.0.1:3478", Username: username, Password: password,
		Conn: w.listen(w.away, "1.0.0.2:0"), Net: w.away, LoggerFactory: quiet,
	})
	require.NoError(w, err)
	require.NoError(w, client.Listen())
	w.Cleanup(client.Close)
	return client
}

func (w world) allocate(user string) net.PacketConn {
	conn, err := w.client("secret", user, 0).Allocate()
	require.NoError(w, err)
	w.Cleanup(func() { _ = conn.Close() })
	return conn
}

// carried sends count packets of 1,000 bytes and returns how many arrive.
func (w world) carried(from, to net.PacketConn, count int) (arrived int) {
	packet := make([]byte, 1000)
	for range count {
		_, _ = from.WriteTo(packet, to.LocalAddr())
	}
	require.NoError(w, to.SetReadDeadline(time.Now().Add(time.Second)))
	for ; ; arrived++ {
		if _, _, err := to.ReadFrom(packet); err != nil {
			return arrived
		}
	}
}

func TestSTUNNeedsNoLoginAndTURNAValidOne(t *testing.T) {
	inWorld(t, Config{}, func(w world) {
		stunURL, turnURL := w.server.URLs()
		assert.Equal(w, "stun:1.0.0.1:3478 turn:1.0.0.1:3478?transport=udp", stunURL+" "+turnURL)
		stranger, late := w.client("other", "a", 0), w.client("secret", "a", time.Minute)
		seen, err := stranger.SendBindingRequest()
		require.NoError(w, err)
		assert.Equal(w, "1.0.0.2", addrPort(seen).Addr().String())
		time.Sleep(2 * time.Minute)
		for _, client := range []*turn.Client{stranger, late} {
			_, err = client.Allocate()
			assert.Error(w, err)
		}
	})
}

func TestAnAllocationOutlivesALongMatch(t *testing.T) {
	inWorld(t, Config{MinPort: 6000, MaxPort: 6001}, func(w world) {
		allocation, peer := w.allocate("a"), w.listen(w.away, "1.0.0.2:9")
		assert.Contains(w, []uint16{6000, 6001}, addrPort(allocation.LocalAddr()).Port())
		assert.Equal(w, 1, w.carried(allocation, peer, 1))
		for range 3 * time.Hour / (30 * time.Second) {
			time.Sleep(29 * time.Second)
			require.Equal(w, 1, w.carried(allocation, peer, 1))
		}
		assert.Equal(w, 1, w.carried(allocation, peer, 1))
		assert.Equal(w, 1, w.carried(peer, allocation, 1))
	})
}

func TestQuotas(t *testing.T) {
	inWorld(t, Config{MaxPerUser: 1, MaxAllocations: 2, BytesPerSecond: 5000}, func(w world) {
		refused := func(user string) {
			_, err := w.client("secret", user, 0).Allocate()
			assert.ErrorContains(w, err, "486")
		}
		first := w.allocate("a:1")
		refused("a:1")
		w.allocate("a:2")
		refused("b")
		peer := w.listen(w.away, "1.0.0.2:9")
		assert.Equal(w, 5, w.carried(first, peer, 20))
		assert.Equal(w, 5, w.carried(peer, first, 20))
		require.NoError(w, first.Close())
		time.Sleep(time.Second)
		w.allocate("a:1")
	})
}

func TestOnlyAllowedPeersAndOtherAllocationsAreReached(t *testing.T) {
	inWorld(t, Config{AllowPeer: func(a netip.Addr) bool { return a.String() == "1.0.0.1" }}, func(w world) {
		a, b := w.allocate("a"), w.allocate("b")
		assert.Zero(w, w.carried(a, w.listen(w.away, "1.0.0.2:9"), 1))
		assert.Zero(w, w.carried(a, w.listen(w.here, "1.0.0.1:9"), 1))
		w.carried(b, a, 1) // opens b's side
		assert.Equal(w, 1, w.carried(a, b, 1))
	})
}

func TestABadConfigIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"no socket":  func(c *Config) { c.Conn = nil },
		"IP address": func(c *Config) { c.PublicIP = netip.IPv4Unspecified() },
		"secret":     func(c *Config) { c.Secret = "" },
		"9 to 0":     func(c *Config) { c.MinPort = 9 },
		"negative":   func(c *Config) { c.MaxPerUser = -1 },
	} {
		config := Config{Conn: &net.UDPConn{}, PublicIP: netip.MustParseAddr("127.0.0.1"), Secret: "secret"}
		spoil(&config)
		_, err := New(config)
		assert.ErrorContains(t, err, want)
	}
}

// windowsSocket is a mock: it fails a read into a buffer that is too small, as Windows does.
type windowsSocket struct{ net.PacketConn }

func (s windowsSocket) ReadFrom(packet []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(packet)
	switch {
	case errors.Is(err, io.ErrShortBuffer):
		err = &net.OpError{Op: "read", Err: os.NewSyscallError("wsarecvfrom", syscall.Errno(10040))}
	case string(packet[:n]) == "break":
		err = errors.New("the interface is on fire")
	}
	return n, from, err
}

type windowsNet struct{ *vnet.Net }

func (n windowsNet) ListenPacket(network, address string) (net.PacketConn, error) {
	conn, err := n.Net.ListenPacket(network, address)
	return windowsSocket{conn}, err
}

func TestAnOversizedDatagramStopsNothing(t *testing.T) {
	inWorld(t, Config{}, func(w world) {
		allocation, peer := w.allocate("a"), w.listen(w.away, "1.0.0.2:9")
		for _, to := range []net.Addr{w.server.allocator.front.LocalAddr(), allocation.LocalAddr()} {
			_, err := peer.WriteTo(make([]byte, 9000), to)
			require.NoError(w, err)
		}
		time.Sleep(time.Second)
		assert.Equal(w, 1, w.carried(allocation, peer, 1))
		assert.Equal(w, 1, w.carried(peer, allocation, 1))
		assert.NoError(w, w.server.Err())
	})
}

func TestASocketThatFailsIsReported(t *testing.T) {
	var told error
	inWorld(t, Config{OnFailure: func(err error) { told = err }}, func(w world) {
		_, err := w.listen(w.away, "1.0.0.2:9").WriteTo([]byte("break"), w.server.allocator.front.LocalAddr())
		require.NoError(w, err)
		time.Sleep(time.Second)
		synctest.Wait()
		assert.ErrorContains(w, w.server.Err(), "on fire")
		assert.ErrorContains(w, told, "on fire")
	})
}

func TestSilentAllocationsEnd(t *testing.T) {
	inWorld(t, Config{}, func(w world) {
		checked, used, peer := w.allocate("a"), w.allocate("b"), w.listen(w.away, "1.0.0.2:9")
		_, err := checked.WriteTo(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw, peer.LocalAddr())
		require.NoError(w, err)
		w.carried(used, peer, 1)
		assert.True(w, w.server.InUse())

		time.Sleep(maxUnusedSilence)
		assert.Equal(w, []uint16{addrPort(used.LocalAddr()).Port()}, w.server.Ports())
		assert.False(w, w.server.InUse())
		time.Sleep(maxSilence - maxUnusedSilence)
		assert.Empty(w, w.server.Ports())
	})
}

func TestASiblingsAllocationIsReachedWhileItIsOne(t *testing.T) {
	inWorld(t, Config{}, func(w world) {
		allocation, sibling := w.allocate("a"), w.listen(w.here, "1.0.0.1:9")
		w.server.SetSiblings([]uint16{9})
		assert.Equal(w, 1, w.carried(allocation, sibling, 1))
		w.server.SetSiblings(nil)
		assert.Zero(w, w.carried(allocation, sibling, 1))
	})
}
