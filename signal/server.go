//go:build !js

// Package signal is the server through which the peers of package p2p find each
// other. It keeps rooms and queues, deals out seats and a seed, and passes on the
// messages that open WebRTC links. A running match does not need it, unless a link
// goes through its TURN server.
//
// A [Server] is an [http.Handler] that can be mounted at any path. Command
// signal runs one by itself.
package signal

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/signaling/natsstore"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

// Server is a signal server. It is safe for concurrent use.
type Server struct {
	config    Config
	store     room.Store
	shared    *natsstore.Store // the same, if it is NATS
	ice       *iceService
	addresses addressLimiter
	queues    matchmaker
	metrics   *metrics

	draining              atomic.Bool
	lastActive            atomic.Pointer[time.Time] // the latest join or signal
	handlers              sync.WaitGroup
	closeOnce             sync.Once
	closed, statusChanged chan struct{}
	announcer             sync.WaitGroup

	mu      sync.Mutex
	clients map[*client]struct{}
}

// New returns a server, or an error if config is invalid, NATS cannot be reached or
// the TURN address cannot be opened. The caller must Close it.
func New(config Config) (*Server, error) {
	s, err := newServer(config)
	if err != nil {
		return nil, fmt.Errorf("signal: %w", err)
	}
	return s, nil
}

func newServer(config Config) (s *Server, err error) {
	if config, err = config.complete(); err != nil {
		return nil, err
	}
	s = &Server{
		config: config, store: room.NewMemory(), clients: map[*client]struct{}{},
		closed: make(chan struct{}), statusChanged: make(chan struct{}, 1),
		addresses: addressLimiter{maxClients: config.MaxClientsPerAddress, maxRooms: config.MaxRoomsPerAddress, usage: map[netip.Prefix]*addressUsage{}},
	}
	s.queues = matchmaker{server: s, local: map[string]*localQueue{}}
	s.lastActive.Store(new(time.Time))
	s.ice, err = newICEService(config.ICEServers, config.TURN, config.Logger, s.statusChanged)
	if err != nil {
		return nil, err
	}
	s.metrics = newMetrics(func() int { return len(s.ice.ports()) })
	if config.NATS != "" {
		s.shared, err = natsstore.Open(natsstore.Config{
			URL: config.NATS, Await: config.AwaitNATS, Grace: config.KeepAlive,
			OnLost: s.sendAway, OnOthers: s.ice.noteOthers, Logger: config.Logger,
		})
		if err != nil {
			s.ice.close()
			return nil, err
		}
		s.store = s.shared
		s.announcer.Go(s.announce)
	}
	return s, nil
}

// announce keeps the other instances told of this one.
func (s *Server) announce() {
	for {
		s.shared.Announce(natsstore.Status{Open: !s.draining.Load(), TURN: s.ice.turn.PublicIP, Ports: s.ice.ports()})
		select {
		case <-s.statusChanged:
		case <-s.closed:
			return
		}
	}
}

// ServeHTTP serves one client's websocket, and returns when it has gone.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := httpserve.ClientAddress(r, s.config.TrustedProxies)
	c := newClient(s, address)
	if viaUnknownProxy(r, s.config.TrustedProxies) {
		c.address = netip.Addr{}
	}
	defer c.disconnect(nil)
	turnAway := func(status int, reason string, err error) {
		s.metrics.refusals.WithLabelValues(reason).Inc()
		c.log.Debug("turned away", "detail", err)
		http.Error(w, err.Error(), status)
	}
	err := s.admit(c)
	if err != nil {
		turnAway(http.StatusServiceUnavailable, "unavailable", err)
		return
	}
	defer s.release(c)
	c.usage, err = s.addresses.open(address, time.Now())
	if err != nil {
		turnAway(http.StatusTooManyRequests, "address", err)
		return
	}
	defer c.usage.close()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: s.config.Origins, OnPingReceived: c.pinged})
	if err != nil {
		s.metrics.refusals.WithLabelValues("handshake").Inc()
		return // Accept has answered
	}
	conn.SetReadLimit(rendezvous.MaxMessage)
	c.socket = rendezvous.Socket{Conn: conn}
	defer c.socket.Close()
	c.serve()
}

func (s *Server) ready() error {
	if s.draining.Load() {
		return errors.New("the signal server is closed to new clients")
	}
	if err := cmp.Or(s.store.Ready(), s.ice.ready()); err != nil {
		return fmt.Errorf("the signal server is not ready: %w", err)
	}
	return nil
}

func (s *Server) admit(c *client) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ready(); err != nil {
		return err
	}
	if len(s.clients) >= s.config.MaxClients {
		return errors.New("the signal server has too many clients")
	}
	s.clients[c] = struct{}{}
	s.metrics.clients.Inc()
	s.handlers.Add(1)
	return nil
}

func (s *Server) release(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c)
	s.metrics.clients.Dec()
	s.handlers.Done()
}

// sendAway disconnects every client, which may then resume its place elsewhere.
func (s *Server) sendAway() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.clients {
		c.disconnect(errSentAway)
	}
}
