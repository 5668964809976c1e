//go:build !js

package signal

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/pion/stun/v4"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/signaling/natsstore"
	"github.com/tandem/tandem/internal/signaling/netaddr"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/turnserver"
	"github.com/tandem/tandem/internal/udpsocket"
	"github.com/tandem/tandem/internal/wait"
)

// ICEServer is a STUN or TURN server.
type ICEServer struct {
	URLs                 []string // such as "stun:stun.example.com:3478"
	Username, Credential string   // for TURN
}

// TURN gives each client a time-limited login for the built-in server, for
// outside ones, or for both. Its zero value does neither.
type TURN struct {
	// Listen is the UDP address of the built-in STUN and TURN server, such as ":3478".
	Listen string
	// PublicIP is where clients reach it. It may be left out if Listen names that address.
	PublicIP netip.Addr
	// URLs are outside servers that share Secret, as coturn's use-auth-secret does.
	URLs []string
	// Secret signs the logins. The built-in server alone can do without, and draws one.
	Secret string
	// Lifetime is how long a login lasts, which must outlast a match. 0 means 24 hours.
	Lifetime time.Duration

	// MinPort and MaxPort bound the built-in server's allocated ports. Both 0 lets the system choose.
	MinPort, MaxPort uint16
	// MaxAllocations bounds the links through it, MaxPerUser those of one token subject or
	// address, and BytesPerSecond the traffic of each. 0 means 4,096, 64 and 1 MiB.
	MaxAllocations, MaxPerUser, BytesPerSecond int
	// AllowPeers are networks to which it forwards although they are not public.
	AllowPeers []netip.Prefix
}

// iceService tells each client how to get past its NAT.
type iceService struct {
	fixed   []rendezvous.ICEServer
	turn    TURN
	builtIn *turnserver.Server // may be nil
}

func newICEService(fixed []ICEServer, turn TURN, log *slog.Logger, portsChanged chan<- struct{}) (*iceService, error) {
	s := &iceService{turn: turn}
	s.turn.URLs = slices.Clone(turn.URLs)
	for _, server := range fixed {
		if err := server.check(); err != nil {
			return nil, fmt.Errorf("ICE server %q: %w", server.URLs, err)
		}
		server.URLs = slices.Clone(server.URLs)
		s.fixed = append(s.fixed, rendezvous.ICEServer(server))
	}
	if len(turn.URLs) > 0 {
		if turn.Secret == "" {
			return nil, errors.New("an outside TURN server needs its secret")
		}
		if err := (ICEServer{turn.URLs, "any", "any"}).check(); err != nil {
			return nil, fmt.Errorf("TURN server %q: %w", turn.URLs, err)
		}
	}
	if turn.Listen != "" {
		if err := s.listen(log, portsChanged); err != nil {
			return nil, fmt.Errorf("built-in TURN: %w", err)
		}
	}
	return s, nil
}

func (s *iceService) listen(log *slog.Logger, portsChanged chan<- struct{}) error {
	t := &s.turn
	t.Secret = cmp.Or(t.Secret, rand.Text())
	if address, err := netip.ParseAddrPort(t.Listen); err == nil {
		t.PublicIP = cmp.Or(t.PublicIP, address.Addr())
	}
	if !t.PublicIP.IsValid() || t.PublicIP.IsUnspecified() {
		return errors.New("it needs the public IP address at which clients reach it")
	}
	t.PublicIP = t.PublicIP.Unmap()
	network := "udp6"
	if t.PublicIP.Is4() {
		network = "udp4"
	}
	conn, err := udpsocket.Listen(network, t.Listen)
	if err != nil {
		return err
	}
	allowed := slices.Clone(t.AllowPeers)
	s.builtIn, err = turnserver.New(turnserver.Config{
		Conn: conn, PublicIP: t.PublicIP, Secret: t.Secret, MinPort: t.MinPort, MaxPort: t.MaxPort,
		MaxAllocations: t.MaxAllocations, MaxPerUser: t.MaxPerUser, BytesPerSecond: t.BytesPerSecond,
		AllowPeer: func(peer netip.Addr) bool { return netaddr.IsPublic(peer) || httpserve.Contains(allowed, peer) },
		OnPorts:   func() { wait.Nudge(portsChanged) },
		OnFailure: func(err error) { log.Error("the TURN server has stopped", "error", err) },
	})
	if err != nil {
		_ = conn.Close()
		return err
	}
	stunURL, turnURL := s.builtIn.URLs()
	s.fixed, t.URLs = append(s.fixed, rendezvous.ICEServer{URLs: []string{stunURL}}), append(t.URLs, turnURL)
	return nil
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

// serversFor returns what to hand to a user, whose quota is one however often it connects.
func (s *iceService) serversFor(user string) ([]rendezvous.ICEServer, error) {
	if len(s.turn.URLs) == 0 {
		return s.fixed, nil
	}
	// The name travels in the clear, so it must not show an address or an account.
	alias := fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.turn.Secret+user)))
	name, password, err := turnserver.Credentials(s.turn.Secret, alias, s.turn.Lifetime)
	return append(slices.Clip(s.fixed), rendezvous.ICEServer{URLs: s.turn.URLs, Username: name, Credential: password}), err
}

// ports lists those of the built-in server's allocations.
func (s *iceService) ports() []uint16 {
	if s.builtIn == nil {
		return nil
	}
	return s.builtIn.Ports()
}

// noteOthers lets clients reach the allocations of other instances at this one's address.
func (s *iceService) noteOthers(others []natsstore.Status) {
	var ports []uint16
	for _, other := range others {
		if other.TURN == s.turn.PublicIP {
			ports = append(ports, other.Ports...)
		}
	}
	if s.builtIn != nil {
		s.builtIn.SetSiblings(ports)
	}
}

func (s *iceService) inUse() bool { return s.builtIn != nil && s.builtIn.InUse() }

func (s *iceService) ready() error {
	if s.builtIn == nil {
		return nil
	}
	return s.builtIn.Err()
}

func (s *iceService) close() {
	if s.builtIn != nil {
		_ = s.builtIn.Close() // nothing is left to save
	}
}
