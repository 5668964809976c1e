package turnserver

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/tandem/tandem/internal/udpsocket"
)

// maxClients is how many addresses are remembered at least. A client that has an
// allocation sends several times a second, and so stays among them.
const maxClients = 1 << 15

// front is the socket at which clients reach the server. Pion ends its read loop at the
// first error, tells only its log, and knows nothing of a host's several addresses.
type front struct {
	net.PacketConn
	failure   atomic.Pointer[error]
	onFailure func(error)

	mu sync.Mutex
	// The local address that each client has asked, in two generations.
	asked, askedBefore map[netip.AddrPort]netip.Addr
	latest             netip.Addr // of the request that is being served
}

func (f *front) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := f.read(packet)
		if udpsocket.IsOversized(err) {
			continue
		}
		if err != nil && !errors.Is(err, net.ErrClosed) {
			f.failure.Store(&err)
			if f.onFailure != nil {
				f.onFailure(err)
			}
		}
		return n, from, err
	}
}

func (f *front) read(packet []byte) (int, net.Addr, error) {
	socket, ok := f.PacketConn.(*udpsocket.Socket)
	if !ok {
		return f.PacketConn.ReadFrom(packet)
	}
	n, route, err := socket.Receive(packet)
	if route.Local.IsValid() {
		f.remember(route)
	}
	return n, net.UDPAddrFromAddrPort(route.Remote), err
}

func (f *front) remember(route udpsocket.Route) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.asked == nil || len(f.asked) >= maxClients {
		f.asked, f.askedBefore = map[netip.AddrPort]netip.Addr{}, f.asked
	}
	f.asked[route.Remote], f.latest = route.Local, route.Local
}

func (f *front) WriteTo(packet []byte, to net.Addr) (int, error) {
	socket, ok := f.PacketConn.(*udpsocket.Socket)
	if !ok {
		return f.PacketConn.WriteTo(packet, to)
	}
	remote := to.(*net.UDPAddr).AddrPort()
	f.mu.Lock()
	local := cmp.Or(f.asked[remote], f.askedBefore[remote])
	f.mu.Unlock()
	return socket.Send(packet, udpsocket.Route{Remote: remote, Local: local})
}

// relayAddress returns where to open the allocation that is being asked for, so that what it
// sends comes from the public address. Behind a NAT, that is the address which the request reached.
func (f *front) relayAddress(public netip.Addr) netip.Addr {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch listening := addrPort(f.LocalAddr()).Addr(); {
	case f.latest.IsValid() && f.latest.IsLoopback() == public.IsLoopback():
		return f.latest
	case listening.IsUnspecified() && public.Is4():
		return netip.IPv4Unspecified() // a socket for both families reports [::]
	default:
		return listening
	}
}
