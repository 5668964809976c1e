//go:build !js

package p2p

import (
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/transport/v5/vnet"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/signal"
)

func pair(t *testing.T) (a, b *Conn) {
	config, _ := serve(t, signal.Config{})
	conns := joinAll(t, config, config)
	return conns[0], conns[1]
}

// virtualPair is two peers on pion's virtual network, which passes nothing while cut is set.
func virtualPair(t *testing.T, cut *atomic.Bool) (a, b *Conn) {
	router, err := vnet.NewRouter(&vnet.RouterConfig{
		CIDR: "10.0.0.0/24", MinDelay: 10 * time.Millisecond, LoggerFactory: logging.NewDefaultLoggerFactory(),
	})
	require.NoError(t, err)
	router.AddChunkFilter(func(vnet.Chunk) bool { return !cut.Load() })
	config, _ := serve(t, signal.Config{})
	configs := []Config{config, config}
	for i := range configs {
		host, err := vnet.NewNet(&vnet.NetConfig{})
		require.NoError(t, err)
		require.NoError(t, router.AddNet(host))
		configs[i].tune = func(s *settings) {
			s.network = host
			s.SetIncludeLoopbackCandidate(false)
			s.SetIPFilter(nil)
			s.SetRemoteIPFilter(nil)
		}
	}
	require.NoError(t, router.Start())
	t.Cleanup(func() { assert.NoError(t, router.Stop()) })
	conns := joinAll(t, configs...)
	return conns[0], conns[1]
}

func receive(t *testing.T, c *Conn) (packet tandem.Packet) {
	t.Helper()
	eventually(t, func() (ok bool) {
		packet, ok = c.Recv()
		return ok
	})
	return packet
}

func TestPacketsArriveWholeAndStamped(t *testing.T) {
	a, b := pair(t)
	for _, size := range []int{1, 0, tandem.MaxPacket} {
		packet, sent := slices.Repeat([]byte{7}, size), time.Now()
		require.NoError(t, a.Send(1, packet))
		clear(packet)
		eventually(t, func() bool { return b.received.waiting(b.link(0)) > 0 })
		arrived := time.Now()
		got := receive(t, b)
		assert.Equal(t, slices.Repeat([]byte{7}, size), got.Data)
		assert.WithinRange(t, got.At, sent, arrived)
	}
}

func TestBadPacketsAreCounted(t *testing.T) {
	a, b := pair(t)
	var limit *tandem.LimitError
	assert.ErrorAs(t, a.Send(1, make([]byte, tandem.MaxPacket+1)), &limit)
	assert.ErrorIs(t, a.Send(0, nil), errUnknownPeer)
	assert.ErrorIs(t, a.Send(tandem.NoPeer, nil), errUnknownPeer)
	assert.Equal(t, Stats{Unsent: 3}, a.Stats())

	require.NoError(t, inUse(a.link(1)).channel.Send(make([]byte, tandem.MaxPacket+1)))
	eventually(t, func() bool { return b.Stats().Oversized == 1 })
	requireMesh(t, []*Conn{a, b})
}

func TestAFullQueueKeepsTheNewestAndStarvesNobody(t *testing.T) {
	c := &Conn{received: newReceived()}
	for peer := range tandem.PeerID(2) {
		c.links = append(c.links, &link{peer: peer, owner: c})
		c.received.add(c.links[peer])
	}
	for i := range uint16(maxQueuedPackets + 100) {
		(&path{link: c.links[0]}).receive(webrtc.DataChannelMessage{Data: binary.BigEndian.AppendUint16(nil, i)})
	}
	(&path{link: c.links[1]}).receive(webrtc.DataChannelMessage{})
	assert.Equal(t, Stats{Overflowed: 100}, c.Stats())
	assert.Equal(t, []byte{0, 100}, receive(t, c).Data)
	assert.Equal(t, tandem.PeerID(1), receive(t, c).From)
	assert.Equal(t, []byte{0, 101}, receive(t, c).Data)
}

func TestAReplacedLinkDeliversNothing(t *testing.T) {
	c := &Conn{received: newReceived()}
	old, renewed := &link{peer: 1, owner: c}, &link{peer: 1, owner: c}
	c.received.add(old)
	(&path{link: old}).receive(webrtc.DataChannelMessage{Data: []byte("unread")})
	c.received.remove(old)
	c.received.add(renewed)
	(&path{link: old}).receive(webrtc.DataChannelMessage{Data: []byte("late")})
	(&path{link: renewed}).receive(webrtc.DataChannelMessage{Data: []byte("fresh")})
	assert.Equal(t, 1, c.received.waiting(renewed))
	assert.Equal(t, "fresh", string(receive(t, c).Data))
}

func TestAMatchNeedsNoServer(t *testing.T) {
	config, rooms := serve(t, signal.Config{})
	config.Reconnect = -1
	conns := joinAll(t, config, config)
	require.NoError(t, rooms.Close())
	for _, conn := range conns {
		<-conn.serverLost
	}
	requireMesh(t, conns)
}

func TestTheGoodbyeLeavesBeforeClose(t *testing.T) {
	a, b := pair(t)
	require.NoError(t, a.Send(1, []byte("goodbye")))
	require.NoError(t, a.Close())
	assert.Equal(t, "goodbye", string(receive(t, b).Data))
	assert.ErrorIs(t, a.Send(1, nil), net.ErrClosed)
	eventually(t, func() bool { return b.Send(0, nil) != nil })
}

func TestCloseTwiceUnderTrafficWithNobodyReading(t *testing.T) {
	a, b := pair(t)
	var all sync.WaitGroup
	defer all.Wait()
	all.Go(func() {
		for p := inUse(b.link(0)); p.isOpen(); {
			_ = b.Send(0, []byte("unread"))
			time.Sleep(50 * time.Microsecond)
		}
	})
	eventually(t, func() bool { return a.Stats().Overflowed > 0 })
	for range 2 {
		all.Go(func() { assert.NoError(t, a.Close()) })
	}
}

func TestSendDropsDuringAnOutageAndRecovers(t *testing.T) {
	t.Parallel()
	var cut atomic.Bool
	a, b := virtualPair(t, &cut)
	cut.Store(true)
	for range maxBufferedBytes / 1024 {
		require.NoError(t, a.Send(1, make([]byte, 1024)))
	}
	assert.ErrorIs(t, a.Send(1, make([]byte, 1024)), errCongested)
	time.Sleep(100 * time.Millisecond)
	cut.Store(false)
	eventually(t, func() bool {
		_ = a.Send(1, []byte("fresh"))
		for packet, ok := b.Recv(); ok; packet, ok = b.Recv() {
			if string(packet.Data) == "fresh" {
				return true
			}
		}
		return false
	})
}

func TestCloseDoesNotWaitForADeadPeer(t *testing.T) {
	t.Parallel()
	var cut atomic.Bool
	a, _ := virtualPair(t, &cut)
	cut.Store(true)
	require.NoError(t, a.Send(1, []byte("never acknowledged")))
	require.NoError(t, a.Close())
	assert.Equal(t, webrtc.PeerConnectionStateClosed, inUse(a.link(1)).pc.ConnectionState())
}
