package transport_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/internal/testkit/pace"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
	"github.com/tandem/tandem/transport/shm"
	"github.com/tandem/tandem/transport/tcp"
	"github.com/tandem/tandem/transport/udp"
)

const patience, poll = 30 * time.Second, 2 * time.Millisecond

var (
	key    = transport.NewKey()
	secret = []byte("sixteen bytes ok")
	names  atomic.Int32
)

func TestMain(m *testing.M) {
	if name := os.Getenv(childVariable); name != "" {
		runChild(name, os.Args[1])
	}
	folder, err := os.MkdirTemp("", "") // for the IPC sockets
	if err != nil {
		panic(err)
	}
	os.Setenv("TMPDIR", folder)
	pace.Overlap(8)
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		os.RemoveAll(folder)
		os.Exit(code)
	}))
}

type kind struct {
	name   string
	listen func(string, transport.ServerConfig) (transport.Conn, error)
	dial   func(context.Context, string, transport.ClientConfig) (transport.Conn, error)
	mesh   func(transport.MeshConfig) (transport.Conn, error)
}

var (
	overUDP = kind{"udp", udp.Listen, udp.Dial, udp.Mesh}
	overTCP = kind{"tcp", tcp.Listen, tcp.Dial, tcp.Mesh}
	overIPC = kind{"ipc", ipc.Listen, ipc.Dial, ipc.Mesh}
	overSHM = kind{"shm", shm.Listen, shm.Dial, shm.Mesh}
)

func eachKind(t *testing.T, test func(*testing.T, kind)) {
	eachOf(t, test, overUDP, overTCP, overIPC, overSHM)
}

func eachOf(t *testing.T, test func(*testing.T, kind), kinds ...kind) {
	for _, k := range kinds {
		if k.name != "shm" || runtime.GOOS == "linux" {
			t.Run(k.name, func(t *testing.T) { test(t, k) })
		}
	}
}

func (k kind) freeAddress() string {
	if k.name == "ipc" || k.name == "shm" {
		return fmt.Sprintf("test-%d-%d", os.Getpid(), names.Add(1))
	}
	return "0"
}

func addressOf(c transport.Conn) string {
	if socket, ok := c.Addr().(*net.UnixAddr); ok {
		return strings.TrimSuffix(filepath.Base(socket.Name), filepath.Ext(socket.Name))
	}
	return c.Addr().String()
}

func kept(t *testing.T, c transport.Conn, err error) transport.Conn {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func (k kind) server(t *testing.T, address string, maxClients int) transport.Conn {
	c, err := k.listen(address, transport.ServerConfig{Key: key, MaxClients: maxClients})
	return kept(t, c, err)
}

func (k kind) client(t *testing.T, address string, secret []byte) transport.Conn {
	clientKey, err := key.ForClients()
	require.NoError(t, err)
	c, err := k.dial(t.Context(), address, transport.ClientConfig{Key: clientKey, Secret: secret})
	return kept(t, c, err)
}

func (k kind) peer(t *testing.T, id tandem.PeerID, peers map[tandem.PeerID]string) transport.Conn {
	c, err := k.mesh(transport.MeshConfig{Key: key, Local: id, Peers: peers})
	return kept(t, c, err)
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
		from, to, start := pair[0], pair[1], time.Now()
		text := fmt.Sprint("packet ", names.Add(1))
		await(t, text, func() bool {
			_ = from.Send(to.Local(), []byte(text))
			for packet, ok := to.Recv(); ok; packet, ok = to.Recv() {
				if string(packet.Data) == text {
					assert.Equal(t, from.Local(), packet.From)
					assert.WithinRange(t, packet.At, start, time.Now())
					return true
				}
			}
			return false
		})
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	eachKind(t, func(t *testing.T, k kind) {
		t.Parallel()
		conformance.CheckTransport(t, func(t *testing.T) (mesh conformance.Mesh) {
			peers := map[tandem.PeerID]string{0: "", 7: "", 300: ""}
			for _, id := range []tandem.PeerID{0, 7, 300} {
				peers[id] = k.freeAddress()
				c := k.peer(t, id, peers)
				peers[id], mesh.Transports = addressOf(c), append(mesh.Transports, c)
			}
			return mesh
		})
	})
}

func TestConformanceOfAServerAndItsClient(t *testing.T) {
	t.Parallel()
	conformance.CheckTransport(t, func(t *testing.T) conformance.Mesh {
		server := overUDP.server(t, "0", 0)
		return conformance.Mesh{Transports: []tandem.Transport{server, overUDP.client(t, addressOf(server), nil)}}
	})
}

func TestClientsComeAndGo(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		server := k.server(t, k.freeAddress(), 2)
		address := addressOf(server)
		first, second := k.client(t, address, secret), k.client(t, address, nil)
		require.Equal(t, []tandem.PeerID{1, 2}, server.Peers())
		converse(t, server, first)
		converse(t, server, second)
		assert.ErrorIs(t, first.Send(second.Local(), nil), transport.ErrNotConnected)

		_, err := k.dial(t.Context(), address, transport.ClientConfig{Key: key})
		require.ErrorIs(t, err, transport.ErrFull)

		// The server is full and still holds the old link, as after a crash.
		again := k.client(t, address, secret)
		assert.Equal(t, first.Local(), again.Local())
		converse(t, server, again)
		await(t, "the old link's end", func() bool {
			return strings.Contains(fmt.Sprint(first.Status(transport.Server)), transport.ErrReplaced.Error())
		})

		require.NoError(t, second.Close())
		assert.ErrorIs(t, second.Send(transport.Server, nil), net.ErrClosed)
		await(t, "a free place", func() bool { return slices.Equal(server.Peers(), []tandem.PeerID{1}) })
		assert.Equal(t, tandem.PeerID(3), k.client(t, address, nil).Local(), "a newcomer never inherits an id")
	})
}

func TestClientsKeepTheirIDsWhenTheServerRestarts(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		server := k.server(t, k.freeAddress(), 0)
		address := addressOf(server)
		k.client(t, address, nil).Close()
		client := k.client(t, address, nil)
		server.Close()
		server = k.server(t, address, 0)
		converse(t, server, client)
		assert.Equal(t, []tandem.PeerID{2}, server.Peers())
	})
}

func TestCloseDeliversTheLastPacket(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		server := k.server(t, k.freeAddress(), 0)
		// Close waits only so long, which a loaded machine may need more than once.
		await(t, "a goodbye", func() bool {
			client := k.client(t, addressOf(server), nil)
			require.NoError(t, client.Send(transport.Server, []byte("bye")))
			client.Close()
			packet, _ := server.Recv()
			return string(packet.Data) == "bye"
		})
	})
}

func TestAMeshRefusesWhomItDoesNotList(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		host := k.peer(t, 0, map[tandem.PeerID]string{0: k.freeAddress(), 1: ""})
		other := k.peer(t, 2, map[tandem.PeerID]string{0: addressOf(host), 2: k.freeAddress()})
		await(t, "a refusal", func() bool { return strings.Contains(other.Status(0).Error(), "no such peer") })
		_, err := k.dial(t.Context(), addressOf(host), transport.ClientConfig{Key: key})
		assert.ErrorIs(t, err, tandem.ErrRefused)
		assert.Empty(t, host.Peers())
	})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	clientKey, err := key.ForClients()
	require.NoError(t, err)
	failure := func(_ transport.Conn, err error) error { return err }
	for _, k := range []kind{overUDP, overTCP} {
		for want, err := range map[string]error{
			"key is too short":    failure(k.listen("0", transport.ServerConfig{Key: "abcd"})),
			"has 0 digits":        failure(k.dial(t.Context(), "0", transport.ClientConfig{})),
			"for clients only":    failure(k.listen("0", transport.ServerConfig{Key: clientKey})),
			"MaxClients":          failure(k.listen("0", transport.ServerConfig{Key: key, MaxClients: -1})),
			"HOST:PORT":           failure(k.listen("localhost", transport.ServerConfig{Key: key})),
			"up to 65535":         failure(k.listen("70000", transport.ServerConfig{Key: key})),
			"secret is too short": failure(k.dial(t.Context(), "0", transport.ClientConfig{Key: key, Secret: secret[1:]})),
			"no address for this": failure(k.mesh(transport.MeshConfig{Key: key})),
			"peer 0: the address": failure(k.mesh(transport.MeshConfig{Key: key, Local: 1, Peers: map[tandem.PeerID]string{0: "", 1: "0"}})),
		} {
			assert.ErrorContains(t, err, want, k.name)
		}
		for _, address := range []string{"0", ":0", " 0\r\n"} {
			assert.Regexp(t, `^127\.0\.0\.1:`, k.server(t, address, 0).Addr().String())
		}
	}
}
