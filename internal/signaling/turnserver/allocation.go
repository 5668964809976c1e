package turnserver

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

var errOnlyUDP = errors.New("only UDP is relayed")

// allocator opens the sockets of TURN allocations and counts them.
type allocator struct {
	turn.RelayAddressGenerator
	config Config

	mu     sync.Mutex
	ports  map[uint16]bool
	byUser map[string]int
}

func newAllocator(config Config) *allocator {
	public, local := net.IP(config.PublicIP.AsSlice()), addrPort(config.Conn.LocalAddr()).Addr()
	if local.IsUnspecified() && config.PublicIP.Is4() {
		local = netip.IPv4Unspecified() // a socket for both families reports [::]
	}
	a := &allocator{config: config, ports: map[uint16]bool{}, byUser: map[string]int{}}
	a.RelayAddressGenerator = &turn.RelayAddressGeneratorStatic{RelayAddress: public, Address: local.String(), Net: config.Net}
	if config.MinPort != 0 {
		a.RelayAddressGenerator = &turn.RelayAddressGeneratorPortRange{
			RelayAddress: public, Address: local.String(), Net: config.Net,
			MinPort: config.MinPort, MaxPort: config.MaxPort, MaxRetries: 100,
		}
	}
	return a
}

func (a *allocator) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.ports)
}

// hasRoom stays true until the socket is opened, since one goroutine serves all requests.
func (a *allocator) hasRoom(user string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.ports) < a.config.MaxAllocations && a.byUser[user] < a.config.MaxPerUser
}

// reaches keeps clients from this machine's other services: here, only other allocations may be sent to.
func (a *allocator) reaches(to netip.AddrPort) bool {
	if to.Addr() != a.config.PublicIP {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ports[to.Port()]
}

func (a *allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if (request.Network == "udp6") != a.config.PublicIP.Is6() {
		request.Network = "udp" // the public address decides the family, not the listening socket
	}
	conn, address, err := a.RelayAddressGenerator.AllocatePacketConn(request)
	if err != nil {
		return nil, nil, err
	}
	user, port := request.UserID, addrPort(address).Port()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ports[port] = true
	a.byUser[user]++
	return &allocation{
		PacketConn: conn, owner: a,
		budget:  rate.NewLimiter(rate.Limit(a.config.BytesPerSecond), a.config.BytesPerSecond),
		release: sync.OnceFunc(func() { a.release(user, port) }),
	}, address, nil
}

func (a *allocator) release(user string, port uint16) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.ports, port)
	a.byUser[user]--
	if a.byUser[user] == 0 {
		delete(a.byUser, user)
	}
}

func (*allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errOnlyUDP
}

func (*allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errOnlyUDP }

// allocation is the socket of one TURN allocation. What it may not carry is lost, as on any UDP path.
type allocation struct {
	net.PacketConn
	owner   *allocator
	budget  *rate.Limiter
	release func()
}

func (a *allocation) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := a.PacketConn.ReadFrom(packet)
		if err != nil || a.budget.AllowN(time.Now(), n) {
			return n, from, err
		}
	}
}

func (a *allocation) WriteTo(packet []byte, to net.Addr) (int, error) {
	if !a.owner.reaches(addrPort(to)) || !a.budget.AllowN(time.Now(), len(packet)) {
		return len(packet), nil
	}
	return a.PacketConn.WriteTo(packet, to)
}

func (a *allocation) Close() error {
	a.release()
	return a.PacketConn.Close()
}

func addrPort(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	both := udp.AddrPort() // zero for nil
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}
