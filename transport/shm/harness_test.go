//go:build linux

package shm

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

const (
	patience      = 30 * time.Second
	childVariable = "TANDEM_TEST_SHM_CHILD"
)

var (
	secret = []byte("sixteen bytes ok")
	names  atomic.Int32
)

func TestMain(m *testing.M) {
	if role := os.Getenv(childVariable); role != "" {
		runChild(role, os.Args[1])
	}
	folder, err := os.MkdirTemp("", "") // for the sockets
	if err != nil {
		panic(err)
	}
	os.Setenv("TMPDIR", folder)
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		os.RemoveAll(folder)
		os.Exit(code)
	}))
}

// runChild echoes packets until it is killed. It is a client of shm that blocks in Wait,
// unless role has the words "server", "ipc", "polling" or "flooding".
func runChild(role, name string) {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // until the test has gone
		os.Exit(0)
	}()
	var c transport.Conn
	var err error
	switch cfg := (transport.ClientConfig{Secret: secret}); {
	case strings.Contains(role, "server"):
		c, err = Listen(name, transport.ServerConfig{})
	case strings.Contains(role, "ipc"):
		c, err = ipc.Dial(context.Background(), name, cfg)
	default:
		c, err = Dial(context.Background(), name, cfg)
	}
	if err != nil {
		panic(err)
	}
	_ = c.Send(transport.Server, []byte("here"))
	for number := uint32(0); strings.Contains(role, "flooding"); number++ {
		_ = c.Send(transport.Server, numbered(number))
	}
	for polling := strings.Contains(role, "polling"); ; {
		packet := next(c, polling)
		_ = c.Send(packet.From, packet.Data)
	}
}

// next gives up only with its process. A poller yields its core, or on a small machine it
// would starve the other process and the threads that ipc needs.
func next(c transport.Conn, polling bool) tandem.Packet {
	for {
		if packet, ok := c.Recv(); ok {
			return packet
		}
		if polling {
			_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		} else {
			transport.Wait(c, patience)
		}
	}
}

func startChild(t testing.TB, role, name string) (kill func()) {
	child := exec.Command(os.Args[0], name)
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+role), os.Stderr
	_, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	kill = func() { _, _ = child.Process.Kill(), child.Wait() }
	t.Cleanup(kill)
	return kill
}

func freeName() string { return fmt.Sprint("test-", names.Add(1)) }

func kept(t testing.TB, c transport.Conn, err error) *conn {
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c.(*conn)
}

func listen(t testing.TB, name string) *conn {
	c, err := Listen(name, transport.ServerConfig{})
	return kept(t, c, err)
}

func dial(t testing.TB, name string) *conn {
	c, err := Dial(t.Context(), name, transport.ClientConfig{})
	return kept(t, c, err)
}

func pair(t testing.TB) (server, client *conn) {
	name := freeName()
	return listen(t, name), dial(t, name)
}

func receive(t testing.TB, c transport.Conn) tandem.Packet {
	t.Helper()
	require.True(t, transport.Wait(c, patience), "no packet came")
	packet, ok := c.Recv()
	require.True(t, ok, "Wait promised a packet")
	return packet
}

// awaitLink polls, since a link's coming and going is no event of a Conn.
func awaitLink(t *testing.T, c transport.Conn, peer tandem.PeerID, up bool) {
	t.Helper()
	require.Eventually(t, func() bool { return (c.Status(peer) == nil) == up }, patience, time.Millisecond)
}

// numbered is a packet whose size and bytes all follow from its number, so that a torn one shows.
func numbered(number uint32) []byte {
	word := fmt.Sprintf("%08x", number)
	return []byte(strings.Repeat(word, 1+int(number%(tandem.MaxPacket/8))))
}

func numberOf(t *testing.T, packet []byte) (number uint32) {
	t.Helper()
	_, err := fmt.Sscanf(string(packet), "%8x", &number)
	require.NoError(t, err)
	require.Equal(t, string(numbered(number)), string(packet))
	return number
}
