//go:build !js

package p2p

import (
	"errors"
	"net"
	"net/netip"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"

	"github.com/tandem/tandem/internal/signaling/netaddr"
)

var errPrivatePeer = errors.New("a public TURN server cannot reach a private address")

// machine is the real network. It lists the interfaces anew each time, so that an ICE
// restart finds an address that the machine has only just got.
type machine struct{ *stdnet.Net }

func (machine) Interfaces() ([]*transport.Interface, error) {
	now, err := stdnet.NewNet()
	if err != nil {
		return nil, err
	}
	return now.Interfaces()
}

// turnShortcut fails at once the TURN requests that the server would refuse. Pion asks
// again for each of the peer's private addresses in every round of checks, and all of
// ICE stands still until the answer comes.
type turnShortcut struct{ transport.Net }

// ListenPacket is how pion opens the socket to a TURN server.
func (n turnShortcut) ListenPacket(network, address string) (net.PacketConn, error) {
	conn, err := n.Net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	return turnSocket{conn}, nil
}

type turnSocket struct{ net.PacketConn }

func (s turnSocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	if server, ok := to.(*net.UDPAddr); ok && asksForPrivatePeer(packet) && isPublic(server.IP) {
		return 0, errPrivatePeer
	}
	return s.PacketConn.WriteTo(packet, to)
}

func asksForPrivatePeer(packet []byte) bool {
	var m stun.Message
	var peer stun.XORMappedAddress
	asksPermission := stun.IsMessage(packet) && stun.Decode(packet, &m) == nil && m.Type.Method == stun.MethodCreatePermission
	return asksPermission && peer.GetFromAs(&m, stun.AttrXORPeerAddress) == nil && !isPublic(peer.IP)
}

func isPublic(ip net.IP) bool {
	address, _ := netip.AddrFromSlice(ip)
	return netaddr.IsPublic(address)
}
