//go:build !js

package p2p

import (
	"errors"
	"net"
	"net/netip"
	"sync"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/netaddr"
)

var errNotPermitted = errors.New("the TURN server has not permitted this private address")

// turnNet gives pion a path's sockets to TURN servers, and does for them what pion does not.
type turnNet struct {
	transport.Net
	servers []webrtc.ICEServer

	mu      sync.Mutex
	sockets map[int]func() // how to release each, by its local port
}

// ListenPacket is how pion opens the socket to a TURN server on UDP.
func (n *turnNet) ListenPacket(network, address string) (net.PacketConn, error) {
	conn, err := n.Net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	s := &turnSocket{PacketConn: conn, servers: n.servers, permitted: map[netip.Addr]bool{}, asked: map[transaction]netip.Addr{}}
	n.track(conn.LocalAddr().(*net.UDPAddr).Port, s.release)
	return s, nil
}

// DialTCP is the same on TCP, where an allocation ends with its connection.
func (n *turnNet) DialTCP(network string, from, to *net.TCPAddr) (transport.TCPConn, error) {
	conn, err := n.Net.DialTCP(network, from, to)
	if err == nil {
		n.track(conn.LocalAddr().(*net.TCPAddr).Port, func() { _ = conn.Close() })
	}
	return conn, err
}

func (n *turnNet) track(port int, release func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets == nil {
		n.sockets = map[int]func(){}
	}
	n.sockets[port] = release
}

func (n *turnNet) hasSockets() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.sockets) > 0
}

// releaseAllBut ends the allocations that ICE has passed over. Pion keeps them for the path's life.
func (n *turnNet) releaseAllBut(keptPort int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for port, release := range n.sockets {
		if port != keptPort {
			release()
			delete(n.sockets, port)
		}
	}
}

// maxAsked bounds the requests that a silent server leaves unanswered.
const maxAsked = 1024

type transaction = [stun.TransactionIDSize]byte

// turnSocket is the socket of one allocation.
type turnSocket struct {
	net.PacketConn
	servers []webrtc.ICEServer

	mu        sync.Mutex
	server    net.Addr
	login     *stun.Message              // the last request that had one
	asked     map[transaction]netip.Addr // about private addresses
	permitted map[netip.Addr]bool        // and the answers
}

// WriteTo does not let pion wait for a permission that a public server most likely refuses.
// Pion asks for each of the peer's private addresses in every round of checks, and all of ICE
// stands still until the answer comes. So the request goes out but fails at once, and if the
// server does grant it, the next round's gets through.
func (s *turnSocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	m, ok := decodeSTUN(packet)
	if !ok || m.Type.Class != stun.ClassRequest || !m.Contains(stun.AttrMessageIntegrity) {
		return s.PacketConn.WriteTo(packet, to)
	}
	var peer stun.XORMappedAddress
	doubtful := m.Type.Method == stun.MethodCreatePermission && peer.GetFromAs(m, stun.AttrXORPeerAddress) == nil &&
		!netaddr.IsPublic(addressOf(peer.IP)) && netaddr.IsPublic(addressOf(to.(*net.UDPAddr).IP))
	s.mu.Lock()
	s.server, s.login = to, m
	permitted, answered := s.permitted[addressOf(peer.IP)]
	if doubtful && !answered && len(s.asked) < maxAsked {
		s.asked[m.TransactionID] = addressOf(peer.IP)
	}
	s.mu.Unlock()
	if !doubtful || permitted {
		return s.PacketConn.WriteTo(packet, to)
	}
	if !answered {
		_, _ = s.PacketConn.WriteTo(packet, to)
	}
	return 0, errNotPermitted
}

func (s *turnSocket) ReadFrom(packet []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(packet)
	if m, ok := decodeSTUN(packet[:n]); ok && m.Type.Method == stun.MethodCreatePermission {
		s.mu.Lock()
		defer s.mu.Unlock()
		var failure stun.ErrorCodeAttribute
		granted := m.Type.Class == stun.ClassSuccessResponse
		// These two are about the login, and not the address.
		undecided := failure.GetFrom(m) == nil && (failure.Code == stun.CodeStaleNonce || failure.Code == stun.CodeUnauthorized)
		if peer, ok := s.asked[m.TransactionID]; ok && !undecided {
			s.permitted[peer] = granted
		}
	}
	return n, from, err
}

// release asks for a lifetime of 0, as RFC 8656 has it, and closes the socket.
func (s *turnSocket) release() {
	defer s.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	var (
		user  stun.Username
		realm stun.Realm
		nonce stun.Nonce
	)
	if s.login == nil || s.login.Parse(&user, &realm, &nonce) != nil {
		return
	}
	for _, server := range s.servers {
		if password, ok := server.Credential.(string); ok && server.Username == user.String() {
			request, err := stun.Build(stun.TransactionID, stun.NewType(stun.MethodRefresh, stun.ClassRequest),
				stun.RawAttribute{Type: stun.AttrLifetime, Value: make([]byte, 4)}, user, realm, nonce,
				stun.NewLongTermIntegrity(user.String(), realm.String(), password), stun.Fingerprint)
			if err == nil {
				_, _ = s.PacketConn.WriteTo(request.Raw, s.server) // if it is lost, the allocation times out
			}
			return
		}
	}
}

func decodeSTUN(packet []byte) (*stun.Message, bool) {
	if !stun.IsMessage(packet) {
		return nil, false
	}
	m := new(stun.Message)
	return m, stun.Decode(packet, m) == nil
}

func addressOf(ip net.IP) netip.Addr {
	address, _ := netip.AddrFromSlice(ip)
	return address.Unmap()
}
