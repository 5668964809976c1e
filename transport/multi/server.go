//go:build !js

package multi

import (
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/dtlslink"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
	"github.com/tandem/tandem/transport/internal/rtclink"
	"github.com/tandem/tandem/transport/internal/tlslink"
)

// maxPortTries bounds the search for a port that is free for both UDP and TCP.
const maxPortTries = 128

// Config is for Listen.
type Config struct {
	// Key is the match key. Give clients its ForClients.
	Key transport.Key
	// MaxClients is the most that are connected at once, on all networks together, at
	// most 4,096. 0 means 128.
	MaxClients int
	// WebRTC lets browsers in. Nil means only UDP and TCP.
	WebRTC *WebRTC
}

// WebRTC says how browsers reach a server.
type WebRTC struct {
	// Port is the one UDP port of all WebRTC traffic, on the host of the server's address.
	// It must differ from that address's port. 0 picks a free one.
	Port int
	// PublicIP is announced to clients in place of the machine's own addresses. A server
	// behind a NAT or in a container needs it, and Port forwarded under the same number.
	PublicIP string
	// Origins are the web pages that may connect, as patterns such as "*.example.com",
	// "https://example.com", "localhost:*" or "*". The handler's own host always may.
	Origins []string
}

// Server is the Conn of a server, and the handler to which browsers send their offers.
// Its Addr is that of UDP; TCP has the same host and port.
type Server struct {
	transport.Conn
	browsers *rtclink.Listener // nil without WebRTC
}

// Listen starts a server that takes UDP and TCP at one port. Port 0 picks a free one,
// which Addr reports.
func Listen(address string, cfg Config) (*Server, error) {
	s := new(Server)
	var err error
	s.Conn, err = hub.Serve(transport.ServerConfig{Key: cfg.Key, MaxClients: cfg.MaxClients}, func(keys keyring.Ring) ([]hub.Listener, error) {
		udp, tcp, err := listenTwice(address, keys)
		if err != nil || cfg.WebRTC == nil {
			return []hub.Listener{udp, tcp}, err
		}
		if s.browsers, err = cfg.WebRTC.listen(*udp.Addr().(*net.UDPAddr), keys); err != nil {
			udp.Close()
			tcp.Close()
		}
		return []hub.Listener{udp, tcp, s.browsers}, err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// listenTwice opens UDP first, so that a client that is waiting does not settle for TCP.
func listenTwice(address string, keys keyring.Ring) (udp, tcp hub.Listener, err error) {
	if address, err = hub.HostPort(address); err != nil {
		return nil, nil, err
	}
	anyPort := strings.HasSuffix(strings.TrimRight(address, "0"), ":")
	for try := 1; ; try++ {
		if udp, err = (dtlslink.Carrier{}).Listen(address, keys); err != nil {
			return nil, nil, err
		}
		if tcp, err = (tlslink.Carrier{}).Listen(udp.Addr().String(), keys); err == nil {
			return udp, tcp, nil
		}
		udp.Close()
		if !anyPort || try == maxPortTries {
			return nil, nil, err
		}
	}
}

func (w *WebRTC) listen(address net.UDPAddr, keys keyring.Ring) (*rtclink.Listener, error) {
	if err := limit.Within("the WebRTC port", w.Port, 0, math.MaxUint16); err != nil {
		return nil, err
	}
	address.Port = w.Port
	return rtclink.Listen(&address, w.PublicIP, w.Origins, keys)
}

// ServeHTTP answers the offers of package rtc's clients. Mount it at any path of an HTTP
// server, for all methods, and give the clients that URL. Without WebRTC it refuses them.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.browsers == nil {
		w.Header().Set("Access-Control-Allow-Origin", "*") // so that a page can show the cause
		http.Error(w, "this server does not take WebRTC", http.StatusNotFound)
		return
	}
	s.browsers.ServeHTTP(w, r)
}

// WebRTCAddr is where the server listens for WebRTC traffic, or nil if it takes none.
func (s *Server) WebRTCAddr() net.Addr {
	if s.browsers == nil {
		return nil
	}
	return s.browsers.Addr()
}

// Network is [transport.Network] of a client's link.
func (s *Server) Network(client tandem.PeerID) string { return transport.Network(s.Conn, client) }

// Wait is [transport.Wait] for a packet from any client.
func (s *Server) Wait(timeout time.Duration) bool { return transport.Wait(s.Conn, timeout) }
