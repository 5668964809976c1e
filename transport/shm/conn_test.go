//go:build linux

package shm

import (
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

func laneOf(c *conn, peer tandem.PeerID) *lane {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byPeer[peer]
}

// held counts this process's descriptors and its mappings of rings.
func held(t *testing.T) [2]int {
	descriptors, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	mappings, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	return [2]int{len(descriptors), strings.Count(string(mappings), "tandem-shm")}
}

func TestAPacketAllocatesNothing(t *testing.T) {
	server, client := pair(t)
	packet := make([]byte, tandem.MaxPacket)
	server.sleep = func(timeout time.Duration) []tandem.PeerID { // so that each packet rings
		_ = client.Send(transport.Server, packet)
		return server.sleeper.sleep(timeout)
	}
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		transport.Wait(server, patience)
		if _, ok := server.Recv(); !ok {
			t.Fatal("no packet came")
		}
	}))
}

func TestIPCHasOtherNames(t *testing.T) {
	name := freeName()
	other, err := ipc.Listen(name, transport.ServerConfig{})
	require.NoError(t, err)
	defer other.Close()
	server, client := listen(t, name), dial(t, name)
	assert.Equal(t, "shm", transport.Network(server, client.Local()))
	assert.Empty(t, other.Peers())
}

func TestPacketsOutlastTheirLink(t *testing.T) {
	server, client := pair(t)
	for number := range uint32(ringSlots) {
		require.NoError(t, client.Send(transport.Server, numbered(number)))
	}
	client.Close()
	awaitLink(t, server, 1, false)
	for number := range uint32(ringSlots) {
		require.Equal(t, number, numberOf(t, receive(t, server).Data))
	}
}

func TestAStalledReaderSkipsOldPackets(t *testing.T) {
	server, client := pair(t)
	longAgo := time.Now().Add(-2 * maxAge)
	server.mu.Lock()
	server.departed.Push(tandem.Packet{From: 9, At: longAgo})
	server.mu.Unlock()
	laneOf(client, transport.Server).out.put([]byte("old"), longAgo.UnixNano())
	require.NoError(t, client.Send(transport.Server, []byte("new")))
	assert.Equal(t, "new", string(receive(t, server).Data))
	assert.False(t, server.Wait(0))
}

func TestAScribblerHarmsNoOtherClient(t *testing.T) {
	name := freeName()
	server, honest, scribbler := listen(t, name), dial(t, name), dial(t, name)
	shared, random := laneOf(scribbler, transport.Server), rand.NewChaCha8([32]byte{})
	for number := range uint32(20) {
		for _, r := range []*ring{shared.in.ring, shared.out.ring} {
			_, _ = random.Read(bytesOf(r))
		}
		for range ringSlots {
			shared.out.put(nil, rand.New(random).Int64())
		}
		for range 100 { // and it never hushes its bell
			shared.in.ring.asleep.Store(true)
			require.NoError(t, server.Send(scribbler.Local(), nil))
		}
		require.NoError(t, honest.Send(transport.Server, numbered(number)))
		packet := receive(t, server)
		if packet.From != honest.Local() {
			assert.False(t, packet.At.After(time.Now()))
			packet = receive(t, server)
		}
		require.Equal(t, number, numberOf(t, packet.Data))
	}
}

func TestMemoryCannotBeTruncated(t *testing.T) {
	file, err := newMemoryFile()
	require.NoError(t, err)
	defer closeAll(file)
	assert.ErrorIs(t, unix.Ftruncate(file, 0), unix.EPERM)
}

func TestAClientRefusesUnsafeMemory(t *testing.T) {
	for want, offer := range map[string]struct {
		version byte
		size    uintptr
		seals   int
	}{
		"not a sealed file": {layoutVersion, memorySize, unix.F_SEAL_GROW},
		"of 590080 bytes":   {layoutVersion, memorySize / 2, unix.F_SEAL_SHRINK},
		"have layout 2":     {layoutVersion + 1, memorySize, unix.F_SEAL_SHRINK},
	} {
		name := freeName()
		gone := listen(t, name)
		gone.Close()
		listener, err := net.ListenUnix("unix", gone.Addr().(*net.UnixAddr))
		require.NoError(t, err)
		file, err := unix.MemfdCreate("unsafe", unix.MFD_ALLOW_SEALING|unix.MFD_CLOEXEC)
		require.NoError(t, err)
		require.NoError(t, unix.Ftruncate(file, int64(offer.size)))
		_, err = unix.FcntlInt(uintptr(file), unix.F_ADD_SEALS, offer.seals)
		require.NoError(t, err)
		bells, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		require.NoError(t, err)

		before, refusal := held(t), make(chan error)
		go func() {
			_, err := Dial(t.Context(), name, transport.ClientConfig{})
			refusal <- err
		}()
		socket, err := listener.AcceptUnix()
		require.NoError(t, err)
		_, _, err = socket.WriteMsgUnix([]byte{offer.version}, unix.UnixRights(file, bells[0]), nil)
		require.NoError(t, err)
		err = <-refusal
		assert.ErrorIs(t, err, tandem.ErrRefused)
		assert.ErrorContains(t, err, want)
		socket.Close()
		assert.Equal(t, before, held(t))
		listener.Close()
		closeAll(file, bells[0], bells[1])
	}
}

func TestAClientKilledInMidWriteLeavesOnlyWholePackets(t *testing.T) {
	name := freeName()
	server := listen(t, name)
	before := held(t)
	for range 3 {
		kill := startChild(t, "flooding", name)
		for string(receive(t, server).Data) == "here" {
		}
		kill()
		awaitLink(t, server, 1, false)
		for packet, ok := server.Recv(); ok; packet, ok = server.Recv() {
			numberOf(t, packet.Data)
		}
	}
	assert.Equal(t, before, held(t))
}

func TestAWaitingClientOutlivesItsServer(t *testing.T) {
	name := freeName()
	kill := startChild(t, "server", name)
	client := dial(t, name)
	echoed := make(chan bool)
	go func() { echoed <- client.Wait(patience) }()
	kill()
	awaitLink(t, client, transport.Server, false)
	assert.ErrorIs(t, client.Send(transport.Server, nil), transport.ErrNotConnected)
	startChild(t, "server", name)
	awaitLink(t, client, transport.Server, true)
	require.NoError(t, client.Send(transport.Server, nil))
	assert.True(t, <-echoed)
}

func TestNothingIsLeftBehind(t *testing.T) {
	pair(t) // Go's poller keeps the descriptors that it opens
	files := func() []string {
		paths, err := filepath.Glob(filepath.Join(os.TempDir(), "*", "*"))
		require.NoError(t, err)
		return paths
	}
	before, filesBefore, killed := held(t), files(), freeName()
	kill := startChild(t, "server", killed)
	orphan := dial(t, killed)
	kill()
	orphan.Close()
	server, client := pair(t) // under another name
	_, err := Listen("not a name", transport.ServerConfig{})
	require.Error(t, err)
	server.Close()
	client.Close()
	// A Listen knocks at the other sockets to find the stale ones, so the first server holds a lane for a moment.
	assert.Eventually(t, func() bool { return held(t) == before }, patience, time.Millisecond)
	assert.Equal(t, filesBefore, files())
}
