//go:build !js

package p2p

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/ice/v4"

	"github.com/pion/logging"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/vnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/turnserver"
	"github.com/tandem/tandem/internal/testkit/bubble"
	"github.com/tandem/tandem/signal"
)

var (
	quiet = &logging.DefaultLoggerFactory{Writer: io.Discard}

	cone      = &vnet.NATType{MappingBehavior: vnet.EndpointIndependent, FilteringBehavior: vnet.EndpointAddrPortDependent}
	symmetric = &vnet.NATType{MappingBehavior: vnet.EndpointAddrPortDependent, FilteringBehavior: vnet.EndpointAddrPortDependent}

	// clean is a round trip of 100 ms, with too little jitter to reorder a frame's packets.
	clean = weather{delay: 45 * time.Millisecond, jitter: 10 * time.Millisecond}
)

// weather is what happens to each UDP packet that a player sends.
type weather struct {
	delay, jitter time.Duration
	loss          float64
}

// internet is pion's virtual network in virtual time, with a STUN and TURN server on it
// and a signal server beside it. Nothing in it touches a real socket.
type internet struct {
	*testing.T
	wan    *vnet.Router
	turn   *turnserver.Server
	rooms  *signal.Server
	door   *pipeListener
	config Config
	hosts  int

	mu      sync.Mutex
	random  *rand.Rand
	weather weather
	blocked func(from *host, to string) bool
}

const turnIP = "1.0.0.1"

// simulate runs test in a bubble, which also fails if a goroutine outlives it.
func simulate(t *testing.T, seed uint64, test func(*internet)) {
	t.Helper()
	bubble.Test(t, func(t *testing.T) {
		wan, err := vnet.NewRouter(&vnet.RouterConfig{CIDR: "1.0.0.0/8", LoggerFactory: quiet})
		require.NoError(t, err)
		n := &internet{T: t, wan: wan, random: rand.New(rand.NewPCG(seed, 0)), weather: clean}
		require.NoError(t, wan.Start())
		t.Cleanup(func() {
			time.Sleep(time.Minute) // for pion's last timers
			assert.NoError(t, wan.Stop())
			if t.Failed() {
				t.Log("seed", seed)
			}
		})
		n.serveSignal(n.serveTURN())
		test(n)
	})
}

func (n *internet) attach(router *vnet.Router, ips ...string) *vnet.Net {
	machine, err := vnet.NewNet(&vnet.NetConfig{StaticIPs: ips})
	require.NoError(n, err)
	require.NoError(n, router.AddNet(machine))
	return machine
}

func (n *internet) serveTURN() []signal.ICEServer {
	machine := n.attach(n.wan, turnIP)
	conn, err := machine.ListenPacket("udp4", turnIP+":3478")
	require.NoError(n, err)
	server, err := turnserver.New(turnserver.Config{Conn: conn, Net: machine, PublicIP: netip.MustParseAddr(turnIP), Secret: "secret"})
	require.NoError(n, err)
	n.Cleanup(func() { assert.NoError(n, server.Close()) })
	username, password, err := turnserver.Credentials("secret", "player", 0)
	require.NoError(n, err)
	n.turn = server
	stunURL, turnURL := server.URLs()
	return []signal.ICEServer{{URLs: []string{stunURL}}, {URLs: []string{turnURL}, Username: username, Credential: password}}
}

// serveSignal starts the signal server that later hosts use.
func (n *internet) serveSignal(servers []signal.ICEServer) {
	rooms, err := signal.New(signal.Config{ICEServers: servers})
	require.NoError(n, err)
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	web := &http.Server{Handler: rooms, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }()
	n.Cleanup(func() {
		_, _ = rooms.Close(), web.Close()
	})
	n.rooms, n.door = rooms, listener
	n.config = Config{Room: "abc", Game: "duel", Version: "1", Rate: 60, Players: 2}
}

func (n *internet) set(w weather) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.weather = w
}

// block loses the packets that rule picks.
func (n *internet) block(rule func(from *host, to string) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.blocked = rule
}

func everything(*host, string) bool { return true }

// host is a player's machine. It can move to a second network, and then has other addresses.
type host struct {
	transport.Net
	internet *internet
	config   Config
	networks [2]*vnet.Net
	moved    atomic.Int32
	sent     atomic.Int64
	refused  atomic.Bool // its dials to the signal server are
	latest   atomic.Pointer[signalConn]
}

// host adds a machine behind nat, or in the open if that is nil.
func (n *internet) host(nat *vnet.NATType) *host {
	n.hosts++
	h := &host{internet: n, config: n.config}
	for i := range h.networks {
		router, ip := n.wan, fmt.Sprintf("1.0.%d.%d", n.hosts, i+1)
		if nat != nil {
			lan, err := vnet.NewRouter(&vnet.RouterConfig{CIDR: "192.168.0.0/16", StaticIPs: []string{ip}, NATType: new(*nat), LoggerFactory: quiet})
			require.NoError(n, err)
			require.NoError(n, n.wan.AddRouter(lan))
			require.NoError(n, lan.Start())
			router, ip = lan, fmt.Sprintf("192.168.%d.2", n.hosts) // the same on both, so only STUN can tell
		}
		h.networks[i] = n.attach(router, ip)
	}
	h.Net = h.networks[0]
	name, door := fmt.Sprintf("signal-%p.test", h), n.door
	h.config.Server = "ws://" + name
	virtualServers.Store(name, &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		if h.refused.Load() {
			return nil, syscall.ECONNREFUSED
		}
		conn, err := door.dial()
		if err != nil {
			return nil, err
		}
		h.latest.Store(&signalConn{Conn: conn, origin: origin{h, h.moved.Load()}})
		return h.latest.Load(), nil
	}})
	n.Cleanup(func() { virtualServers.Delete(name) })
	h.config.tune = func(s *settings) {
		s.network = h
		s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
		// Closing in answer to the peer waits for a timer under a contended mutex, which stops virtual time.
		s.DisableCloseByDTLS(true)
	}
	return h
}

// cut closes the socket to the signal server and refuses others for d, as a proxy's restart does.
func (h *host) cut(d time.Duration) {
	h.refused.Store(true)
	time.AfterFunc(d, func() { h.refused.Store(false) })
	if conn := h.latest.Load(); conn != nil {
		_ = conn.Close()
	}
	synctest.Wait() // for the server to notice
}

// die leaves its sockets open and silent.
func (h *host) die() {
	h.refused.Store(true)
	h.moved.Store(1)
}

func (h *host) Interfaces() ([]*transport.Interface, error) {
	return h.networks[h.moved.Load()].Interfaces()
}

func (h *host) ListenUDP(network string, address *net.UDPAddr) (transport.UDPConn, error) {
	on := h.moved.Load()
	conn, err := h.networks[on].ListenUDP(network, address)
	if err != nil {
		return nil, err
	}
	return &udpSocket{UDPConn: conn, origin: origin{h, on}}, nil
}

func (h *host) ListenPacket(network, address string) (net.PacketConn, error) {
	local, err := h.ResolveUDPAddr(network, address)
	if err != nil {
		return nil, err
	}
	return h.ListenUDP(network, local)
}

// origin is where a socket was opened. Once its host has moved, it carries nothing and says nothing.
type origin struct {
	host    *host
	network int32
}

func (o origin) stranded() bool { return o.network != o.host.moved.Load() }

type signalConn struct {
	net.Conn
	origin
}

func (c *signalConn) Write(data []byte) (int, error) {
	if c.stranded() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c *signalConn) Read(data []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(data); err != nil || !c.stranded() {
			return n, err
		}
	}
}

// udpSocket applies the weather, below ICE, DTLS and SCTP.
type udpSocket struct {
	transport.UDPConn
	origin
}

func (s *udpSocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	n := s.host.internet
	s.host.sent.Add(1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if !s.stranded() && (n.blocked == nil || !n.blocked(s.host, to.String())) && n.random.Float64() >= n.weather.loss {
		kept := bytes.Clone(packet)
		delay := n.weather.delay + time.Duration(n.random.Float64()*float64(n.weather.jitter))
		time.AfterFunc(delay, func() { _, _ = s.UDPConn.WriteTo(kept, to) })
	}
	return len(packet), nil
}

func (s *udpSocket) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		if n, from, err := s.UDPConn.ReadFrom(packet); err != nil || !s.stranded() {
			return n, from, err
		}
	}
}

func (n *internet) join(a, b *host) (_, _ *Conn) {
	conns := joinAll(n.T, a.config, b.config)
	return conns[0], conns[1]
}

// virtualServers finds a signal server inside a bubble by its host name.
var virtualServers serverTable

type serverTable struct{ sync.Map }

func (s *serverTable) RoundTrip(r *http.Request) (*http.Response, error) {
	if server, ok := s.Load(r.URL.Host); ok {
		return server.(http.RoundTripper).RoundTrip(r)
	}
	return nil, http.ErrSkipAltProtocol
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) dial() (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
