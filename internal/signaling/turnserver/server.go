// Package turnserver answers STUN and TURN on one UDP socket.
package turnserver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"

	"github.com/pion/logging"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/turn/v5"

	"github.com/tandem/tandem/internal/signaling/netaddr"
)

// Config needs Conn, PublicIP and Secret.
type Config struct {
	// Conn is where clients reach the server. It is the server's once New succeeds.
	// Allocations are opened on the local address that their client asked.
	Conn net.PacketConn
	// PublicIP is the address at which others reach this machine.
	PublicIP netip.Addr
	// Secret checks what [Credentials] made with it.
	Secret string
	// MinPort and MaxPort bound the allocations' ports. Both 0 lets the system choose.
	MinPort, MaxPort uint16

	// MaxAllocations bounds the allocations of all users. 0 means 4,096.
	MaxAllocations int
	// MaxPerUser bounds those of one user, who needs one for each link and two while
	// a link changes its path. 0 means 64.
	MaxPerUser int
	// BytesPerSecond bounds what one allocation carries, both ways together; the excess
	// is dropped. 0 means 1 MiB.
	BytesPerSecond int
	// AllowPeer says which addresses may be sent to. Nil means [netaddr.IsPublic].
	AllowPeer func(netip.Addr) bool

	// Net opens the allocations' sockets. Nil means the real network.
	Net transport.Net
	// OnPorts, if set, is called when [Server.Ports] has changed. It must not block.
	OnPorts func()
	// OnFailure, if set, is told why the server has stopped by itself.
	OnFailure func(error)
}

// Server is a running STUN and TURN server.
type Server struct {
	turn      *turn.Server
	allocator *allocator
}

// New starts serving on config.Conn.
func New(config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("TURN server: %w", err)
	}
	config.PublicIP = config.PublicIP.Unmap()
	config.MaxAllocations = cmp.Or(config.MaxAllocations, 4096)
	config.MaxPerUser = cmp.Or(config.MaxPerUser, 64)
	config.BytesPerSecond = cmp.Or(config.BytesPerSecond, 1<<20)
	if config.AllowPeer == nil {
		config.AllowPeer = netaddr.IsPublic
	}
	if config.Net == nil {
		config.Net = new(stdnet.Net)
	}
	if config.OnPorts == nil {
		config.OnPorts = func() {}
	}
	allocator := newAllocator(config, &front{PacketConn: config.Conn, onFailure: config.OnFailure})
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard} // strangers would write the log
	server, err := turn.NewServer(turn.ServerConfig{
		Realm:         "tandem",
		LoggerFactory: quiet,
		AuthHandler:   turn.LongTermTURNRESTAuthHandler(config.Secret, quiet.NewLogger("turn")),
		QuotaHandler:  func(user, _ string, _ net.Addr) bool { return allocator.hasRoom(user) },
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            allocator.front,
			RelayAddressGenerator: allocator,
			PermissionHandler: func(_ net.Addr, peer net.IP) bool {
				address, ok := netip.AddrFromSlice(peer)
				return ok && config.AllowPeer(address.Unmap())
			},
		}},
	})
	if err != nil {
		return nil, fmt.Errorf("TURN server: %w", err)
	}
	return &Server{turn: server, allocator: allocator}, nil
}

func (c Config) check() error {
	switch {
	case c.Conn == nil:
		return errors.New("it has no socket")
	case !c.PublicIP.IsValid() || c.PublicIP.Unmap().IsUnspecified():
		return errors.New("it needs the IP address at which players reach it")
	case c.Secret == "":
		return errors.New("the secret is empty")
	case c.MinPort > c.MaxPort || c.MinPort == 0 && c.MaxPort != 0:
		return fmt.Errorf("%d to %d is no range of ports", c.MinPort, c.MaxPort)
	case min(c.MaxAllocations, c.MaxPerUser, c.BytesPerSecond) < 0:
		return errors.New("a quota is negative")
	}
	return nil
}

// URLs returns the server's STUN and TURN addresses, as ICE wants them.
func (s *Server) URLs() (stunURL, turnURL string) {
	config := s.allocator.config
	address := netip.AddrPortFrom(config.PublicIP, addrPort(config.Conn.LocalAddr()).Port()).String()
	return "stun:" + address, "turn:" + address + "?transport=udp"
}

// Ports lists those of the open allocations.
func (s *Server) Ports() []uint16 { return slices.Sorted(maps.Keys(s.allocator.all())) }

// SetSiblings names the allocations of other servers at the same public address. Clients
// may send to those as to this server's own.
func (s *Server) SetSiblings(ports []uint16) {
	siblings := make(map[uint16]bool, len(ports))
	for _, port := range ports {
		siblings[port] = true
	}
	s.allocator.mu.Lock()
	defer s.allocator.mu.Unlock()
	s.allocator.siblings = siblings
}

// InUse reports whether any allocation is new, or has lately carried a packet of its client's.
func (s *Server) InUse() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.allocator.all())), (*allocation).inUse)
}

// Err returns why the server has stopped by itself, or nil.
func (s *Server) Err() error {
	if err := s.allocator.front.failure.Load(); err != nil {
		return fmt.Errorf("the TURN server has stopped: %w", *err)
	}
	return nil
}

// Close closes the socket, which ends every allocation.
func (s *Server) Close() error { return s.turn.Close() }
