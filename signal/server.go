//go:build !js

// Package signal is the server through which the peers of package p2p find each
// other. It keeps rooms, deals out seats and a seed, and passes on the messages
// that open WebRTC links. No input goes through it, so a running match does not
// need it.
//
// A [Server] is an [http.Handler] that can be mounted at any path. Command
// signal runs one by itself.
package signal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/stun/v4"

	"github.com/tandem/tandem/internal/rendezvous"
	"github.com/tandem/tandem/internal/room"
)

// Config sets up a Server. Its zero value works.
type Config struct {
	// ICEServers are handed to every client. Without any, peers reach each other
	// only where no NAT is between them.
	ICEServers []ICEServer
	// MaxClients bounds the open connections. 0 means 10,000.
	MaxClients int
	// KeepAlive is the time between pings, which keep proxies from closing a
	// waiting client's connection. It is also how long a client may take to
	// answer one, or to name its room. 0 means 15 s.
	KeepAlive time.Duration
	// Logger is told of joins, departures and refusals. nil means silence.
	Logger *slog.Logger
}

// ICEServer is a STUN or TURN server.
type ICEServer struct {
	URLs                 []string // such as "stun:stun.example.com:3478"
	Username, Credential string   // for TURN
}

// Server is a signal server. It is safe for concurrent use.
type Server struct {
	iceServers []rendezvous.ICEServer
	maxClients int
	keepAlive  time.Duration
	log        *slog.Logger
	store      room.Store

	ctx      context.Context // ends at Close
	cancel   context.CancelFunc
	handlers sync.WaitGroup

	mu      sync.Mutex
	clients int
}

// New returns a server with no rooms, or an error if config is invalid.
func New(config Config) (*Server, error) {
	if config.MaxClients < 0 || config.KeepAlive < 0 {
		return nil, errors.New("signal: MaxClients and KeepAlive must not be negative")
	}
	s := &Server{
		maxClients: cmp.Or(config.MaxClients, 10_000),
		keepAlive:  cmp.Or(config.KeepAlive, 15*time.Second),
		log:        cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		store:      room.NewMemory(),
	}
	for _, server := range config.ICEServers {
		if err := server.check(); err != nil {
			return nil, fmt.Errorf("signal: ICE server %q: %w", server.URLs, err)
		}
		server.URLs = slices.Clone(server.URLs)
		s.iceServers = append(s.iceServers, rendezvous.ICEServer(server))
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func (s ICEServer) check() error {
	if len(s.URLs) == 0 {
		return errors.New("no URL")
	}
	for _, url := range s.URLs {
		uri, err := stun.ParseURI(url)
		if err != nil {
			return err
		}
		turn := uri.Scheme == stun.SchemeTypeTURN || uri.Scheme == stun.SchemeTypeTURNS
		if turn && (s.Username == "" || s.Credential == "") {
			return errors.New("TURN needs a username and a credential")
		}
	}
	return nil
}

// ServeHTTP serves one client's websocket, and returns when it has gone.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.admit(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer s.release()
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	socket := rendezvous.NewSocket(conn)
	defer socket.Close()
	newClient(s, socket, s.log.With("address", r.RemoteAddr)).serve()
}

func (s *Server) admit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
		return errors.New("the signal server is closed")
	case s.clients >= s.maxClients:
		return errors.New("the signal server has too many clients")
	}
	s.clients++
	s.handlers.Add(1)
	return nil
}

func (s *Server) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients--
	s.handlers.Done()
}

// Close disconnects every client, refuses new ones, and waits for their
// handlers. Running matches go on. It may be called more than once.
func (s *Server) Close() error {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.handlers.Wait()
	return nil
}
