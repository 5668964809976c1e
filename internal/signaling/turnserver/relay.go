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

// relays opens the relay sockets and counts them.
type relays struct {
	turn.RelayAddressGenerator
	config Config

	mu     sync.Mutex
	ports  map[uint16]bool
	byUser map[string]int
}

func newRelays(config Config) *relays {
	public, local := net.IP(config.PublicIP.AsSlice()), addrPort(config.Conn.LocalAddr()).Addr()
	if local.IsUnspecified() && config.PublicIP.Is4() {
		local = netip.IPv4Unspecified() // a socket for both families reports [::]
	}
	r := &relays{config: config, ports: map[uint16]bool{}, byUser: map[string]int{}}
	r.RelayAddressGenerator = &turn.RelayAddressGeneratorStatic{RelayAddress: public, Address: local.String(), Net: config.Net}
	if config.MinPort != 0 {
		r.RelayAddressGenerator = &turn.RelayAddressGeneratorPortRange{
			RelayAddress: public, Address: local.String(), Net: config.Net,
			MinPort: config.MinPort, MaxPort: config.MaxPort, MaxRetries: 100,
		}
	}
	return r
}

func (r *relays) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ports)
}

// hasRoom stays true until the socket is opened, since one goroutine serves all requests.
func (r *relays) hasRoom(user string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ports) < r.config.MaxAllocations && r.byUser[user] < r.config.MaxPerUser
}

// reaches keeps clients from this machine's other services: here, only relays may be sent to.
func (r *relays) reaches(to netip.AddrPort) bool {
	if to.Addr() != r.config.PublicIP {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ports[to.Port()]
}

func (r *relays) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if (request.Network == "udp6") != r.config.PublicIP.Is6() {
		request.Network = "udp" // the public address decides the family, not the listening socket
	}
	conn, address, err := r.RelayAddressGenerator.AllocatePacketConn(request)
	if err != nil {
		return nil, nil, err
	}
	user, port := request.UserID, addrPort(address).Port()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ports[port] = true
	r.byUser[user]++
	return &relay{
		PacketConn: conn, owner: r,
		budget:  rate.NewLimiter(rate.Limit(r.config.BytesPerSecond), r.config.BytesPerSecond),
		release: sync.OnceFunc(func() { r.release(user, port) }),
	}, address, nil
}

func (r *relays) release(user string, port uint16) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.ports, port)
	if r.byUser[user]--; r.byUser[user] == 0 {
		delete(r.byUser, user)
	}
}

func (*relays) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errOnlyUDP
}

func (*relays) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errOnlyUDP }

// relay is one allocation's socket. What it may not carry is lost, as on any UDP path.
type relay struct {
	net.PacketConn
	owner   *relays
	budget  *rate.Limiter
	release func()
}

func (r *relay) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, from, err := r.PacketConn.ReadFrom(packet)
		if err != nil || r.budget.AllowN(time.Now(), n) {
			return n, from, err
		}
	}
}

func (r *relay) WriteTo(packet []byte, to net.Addr) (int, error) {
	if !r.owner.reaches(addrPort(to)) || !r.budget.AllowN(time.Now(), len(packet)) {
		return len(packet), nil
	}
	return r.PacketConn.WriteTo(packet, to)
}

func (r *relay) Close() error {
	r.release()
	return r.PacketConn.Close()
}

func addrPort(address net.Addr) netip.AddrPort {
	udp, _ := address.(*net.UDPAddr)
	both := udp.AddrPort() // zero for nil
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}
