package pairs

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t testing.TB, port uint16, id tandem.PeerID, key transport.Key) *Socket {
	s, err := Listen(port, key)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	s.SetLocal(id)
	return s
}

func at(port uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), port)
}

// until tends the sockets until each one's first peer is as wanted, and returns those.
func until(t *testing.T, wanted func(Peer) bool, sockets ...*Socket) (peers []Peer) {
	require.Eventually(t, func() bool {
		all := true
		peers = nil
		for _, s := range sockets {
			peer := s.Tend(time.Now(), nil)[0]
			peers, all = append(peers, peer), all && wanted(peer)
		}
		return all
	}, time.Minute, time.Millisecond)
	return peers
}

func met(p Peer) bool      { return p.Met }
func troubled(p Peer) bool { return p.Trouble != nil }

func exchange(t *testing.T, a, b *Socket) {
	for _, way := range [][2]*Socket{{a, b}, {b, a}} {
		require.Eventually(t, func() bool {
			a.Tend(time.Now(), nil)
			b.Tend(time.Now(), nil)
			_ = way[0].Send(way[1].Local(), []byte("ping"))
			packet, ok := way[1].Recv()
			return ok && packet.From == way[0].Local() && string(packet.Data) == "ping"
		}, time.Minute, time.Millisecond)
	}
}

func withAndWithoutAKey(t *testing.T, test func(*testing.T, transport.Key)) {
	t.Run("plain", func(t *testing.T) { test(t, "") })
	t.Run("keyed", func(t *testing.T) { test(t, transport.NewKey()) })
}

func TestASpectatorLearnsBothIDsAndTheNote(t *testing.T) {
	withAndWithoutAKey(t, func(t *testing.T, key transport.Key) {
		host, spectator := open(t, 0, 1, key), open(t, 0, tandem.NoPeer, key)
		host.Add(1000, at(spectator.Port()), []byte("seats"))
		spectator.Add(tandem.NoPeer, at(host.Port()), nil)
		found := until(t, met, spectator, host)[0]
		assert.Equal(t, Peer{ID: 1, Met: true, Note: []byte("seats"), FirstHeardAt: found.FirstHeardAt, HeardAt: found.HeardAt}, found)
		assert.EqualValues(t, 1000, spectator.Local())
		exchange(t, host, spectator)
	})
}

// nat returns an address that leads to a port, from another address.
func nat(t *testing.T, to uint16) netip.AddrPort {
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(at(0)))
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	go func() {
		for buffer := make([]byte, maxDatagram); ; {
			n, err := socket.Read(buffer)
			if err != nil {
				return
			}
			_, _ = socket.WriteToUDPAddrPort(buffer[:n], at(to))
		}
	}()
	return socket.LocalAddr().(*net.UDPAddr).AddrPort()
}

func TestAPeerMayAnswerFromAnotherAddress(t *testing.T) {
	withAndWithoutAKey(t, func(t *testing.T, key transport.Key) {
		a, b := open(t, 0, 0, key), open(t, 0, 1, key)
		a.Add(1, nat(t, b.Port()), nil)
		b.Add(0, nat(t, a.Port()), nil)
		exchange(t, a, b)
	})
}

func TestAPeerMayRestartOnlyUntilTheSeal(t *testing.T) {
	withAndWithoutAKey(t, func(t *testing.T, key transport.Key) {
		a, b := open(t, 0, 0, key), open(t, 0, 1, key)
		port := b.Port()
		a.Add(1, at(port), nil)
		restart := func(note string) {
			b.Close()
			b = open(t, port, 1, key)
			b.Add(0, at(a.Port()), []byte(note))
			a.SetNote([]byte(note))
		}
		for _, note := range []string{"first", "second"} {
			restart(note)
			until(t, func(p Peer) bool { return p.Met && string(p.Note) == note }, a, b)
			exchange(t, a, b)
		}
		a.Seal(1)
		a.take(hello{Token: 3, Echo: a.pairs[0].token, From: 1, Keyed: key != "", Asking: true}.append(nil, []byte("third")), at(port))
		assert.False(t, a.pairs[0].owed)
		assert.Equal(t, "second", string(until(t, met, a)[0].Note))
	})
}

func TestWhatKeepsTwoApartIsNamed(t *testing.T) {
	for trouble, b := range map[string]struct {
		id, other tandem.PeerID
		key       transport.Key
	}{
		"only one of the two has a key":   {1, 0, ""},
		"seems to have another key":       {1, 0, transport.NewKey()},
		"numbers the players differently": {0, 1, "same"},
	} {
		first, second := open(t, 0, 0, "same"), open(t, 0, b.id, b.key)
		first.Add(1, at(second.Port()), nil)
		second.Add(b.other, at(first.Port()), nil)
		for _, peer := range until(t, troubled, first, second) {
			assert.ErrorContains(t, peer.Trouble, trouble)
			assert.False(t, peer.Met)
		}
	}
	alone := open(t, 0, 0, "")
	alone.Add(1, at(alone.Port()), nil)
	assert.ErrorContains(t, until(t, troubled, alone)[0].Trouble, "own")
}

// Without our token, nothing makes a peer, or a packet.
func FuzzAStranger(f *testing.F) {
	f.Add(hello{Token: 5, Echo: 6, From: 1, Asking: true}.append(nil, []byte("note")))
	f.Add([]byte(magic))
	s := open(f, 0, 0, "")
	s.Add(1, at(s.Port()), nil)
	f.Fuzz(func(t *testing.T, datagram []byte) {
		s.take(datagram, at(9))
		_, received := s.Recv()
		require.False(t, received || s.pairs[0].met)
	})
}
