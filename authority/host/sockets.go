//go:build !js

package host

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport/multi"
)

const (
	// spareClients may connect beyond those who can be in, so that it is the game's server
	// which turns one away, and can tell a newcomer from a seat's owner.
	spareClients = 128
	maxClients   = 4096 // of package multi
	maxVisitors  = 1024 // connections to one HTTP address; more wait
)

// sockets are a host's ports.
type sockets struct {
	addrs  Addrs
	game   *multi.Server // nil if the game has its own transport
	sites  []*site
	failed chan error
}

// site is one HTTP address.
type site struct {
	address  string // as it was asked for
	listener net.Listener
	routes   *http.ServeMux
	server   http.Server
}

func (s *sockets) open(cfg *Config, monitor *monitor) (conn tandem.Transport, err error) {
	if conn = cfg.Server.Transport; conn == nil {
		if err := s.openGame(cfg); err != nil {
			return nil, fmt.Errorf("listening for players: %w", err)
		}
		conn = s.game
	}
	if cfg.WebListen != "" {
		web, err := s.site(cfg.WebListen)
		if err != nil {
			return nil, fmt.Errorf("listening for browsers: %w", err)
		}
		s.addrs.Web = web.listener.Addr()
		web.routes.Handle("/rtc", s.game)
		if cfg.Page != nil {
			web.routes.Handle("/", cfg.Page)
		}
	}
	if cfg.MetricsListen != "" {
		private, err := s.site(cfg.MetricsListen)
		if err != nil {
			return nil, fmt.Errorf("listening for metrics: %w", err)
		}
		s.addrs.Metrics = private.listener.Addr()
		monitor.mount(private.routes)
	}
	return conn, nil
}

func (s *sockets) openGame(cfg *Config) (err error) {
	seats, watchers := len(cfg.Server.Match.Seats), max(cfg.Server.MaxSpectators, 0)
	if cfg.OnDemand {
		seats = tandem.MaxPlayers
	}
	settings := multi.Config{Key: cfg.Key, MaxClients: min(seats+watchers+spareClients, maxClients)}
	if cfg.WebListen != "" {
		settings.WebRTC = &cfg.WebRTC
	}
	if s.game, err = multi.Listen(cfg.Listen, settings); err == nil {
		s.addrs.Game, s.addrs.WebRTC = s.game.Addr(), s.game.WebRTCAddr()
	}
	return err
}

// site listens at an address, unless it already does.
func (s *sockets) site(typed string) (*site, error) {
	address := typed
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("the address %q is not PORT or HOST:PORT, with a port up to 65535", typed)
	}
	// As for the transports, a port is private until it is given a host.
	address = net.JoinHostPort(cmp.Or(strings.ToLower(host), "127.0.0.1"), portText)
	for _, open := range s.sites {
		if open.address == address && port != 0 {
			return open, nil
		}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s.sites = append(s.sites, &site{address: address, listener: listener, routes: http.NewServeMux()})
	return s.sites[len(s.sites)-1], nil
}

func (s *sockets) serve(log *journal) {
	s.failed = make(chan error, len(s.sites))
	for _, site := range s.sites {
		site.server = http.Server{
			Handler: site.routes, MaxHeaderBytes: 16 << 10, ReadTimeout: 10 * time.Second,
			WriteTimeout: 5 * time.Minute, // a page's program may be large, and its visitor's link slow
			ErrorLog:     slog.NewLogLogger(log.handler, slog.LevelDebug),
		}
		go func() {
			if err := site.server.Serve(netutil.LimitListener(site.listener, maxVisitors)); !errors.Is(err, http.ErrServerClosed) {
				s.failed <- fmt.Errorf("serving HTTP at %s: %w", site.listener.Addr(), err)
			}
		}()
	}
}

// network names what carries a client's link, or nothing if the game has its own transport.
func (s *sockets) network(client tandem.PeerID) string {
	if s.game == nil {
		return ""
	}
	return s.game.Network(client)
}

// close has nothing to report: a socket that fails to close loses no data.
func (s *sockets) close() {
	for _, site := range s.sites {
		_, _ = site.server.Close(), site.listener.Close()
	}
	if s.game != nil {
		_ = s.game.Close()
	}
}
