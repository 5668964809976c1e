package turnserver

import (
	"errors"
	"maps"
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
	config Config
	front  *front

	mu       sync.Mutex
	byPort   map[uint16]*allocation
	byUser   map[string]int
	siblings map[uint16]bool // the allocations of other servers at the same public address
}

func newAllocator(config Config, front *front) *allocator {
	return &allocator{config: config, front: front, byPort: map[uint16]*allocation{}, byUser: map[string]int{}}
}

// generator returns pion's way of finding a free port, on the address that suits the present request.
func (a *allocator) generator() turn.RelayAddressGenerator {
	c := a.config
	public, local := net.IP(c.PublicIP.AsSlice()), a.front.relayAddress(c.PublicIP).String()
	if c.MinPort == 0 {
		return &turn.RelayAddressGeneratorStatic{RelayAddress: public, Address: local, Net: c.Net}
	}
	return &turn.RelayAddressGeneratorPortRange{
		RelayAddress: public, Address: local, Net: c.Net, MinPort: c.MinPort, MaxPort: c.MaxPort, MaxRetries: 100,
	}
}

func (a *allocator) Validate() error { return a.generator().Validate() }

func (a *allocator) all() map[uint16]*allocation {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.byPort)
}

// hasRoom stays true until the socket is opened, since one goroutine serves all requests.
func (a *allocator) hasRoom(user string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.byPort) < a.config.MaxAllocations && a.byUser[user] < a.config.MaxPerUser
}

// reaches keeps clients from this machine's other services: here, only other allocations may be sent to.
func (a *allocator) reaches(to netip.AddrPort) bool {
	if to.Addr() != a.config.PublicIP {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.byPort[to.Port()] != nil || a.siblings[to.Port()]
}

func (a *allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if (request.Network == "udp6") != a.config.PublicIP.Is6() {
		request.Network = "udp" // the public address decides the family, not the listening socket
	}
	generator := a.generator()
	if err := generator.Validate(); err != nil { // which also fills in its defaults
		return nil, nil, err
	}
	conn, address, err := generator.AllocatePacketConn(request)
	if err != nil {
		return nil, nil, err
	}
	user, port := request.UserID, addrPort(address).Port()
	opened := &allocation{
		PacketConn: conn, owner: a, sentAt: time.Now(),
		budget:  rate.NewLimiter(rate.Limit(a.config.BytesPerSecond), a.config.BytesPerSecond),
		release: sync.OnceFunc(func() { a.release(user, port) }),
	}
	opened.renew()
	defer a.config.OnPorts()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byPort[port] = opened
	a.byUser[user]++
	return opened, address, nil
}

func (a *allocator) release(user string, port uint16) {
	defer a.config.OnPorts()
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.byPort, port)
	a.byUser[user]--
	if a.byUser[user] == 0 {
		delete(a.byUser, user)
	}
}

func (*allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errOnlyUDP
}

func (*allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errOnlyUDP }

func addrPort(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	both := udp.AddrPort() // zero for nil
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}
