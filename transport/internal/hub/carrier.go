// Package hub is the [transport.Conn] behind every package of transport. They supply
// private links; the hub settles who is at the other end, queues packets, and redials.
package hub

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// BindingLabel is the label under which a link exports its binding (RFC 5705).
const BindingLabel = "EXPERIMENTAL tandem binding"

// Dialer makes links of one kind.
type Dialer interface {
	// Address checks an address as a user gave it, and returns its full form.
	Address(text string) (string, error)
	Dial(ctx context.Context, address string, keys keyring.Ring) (Link, error)
}

// Carrier also accepts them.
type Carrier interface {
	Dialer
	Listen(address string, keys keyring.Ring) (Listener, error)
}

// Listener yields links whose handshake is yet to run.
type Listener interface {
	Accept() (Link, error)
	Addr() net.Addr
	Close() error
}

// Link carries whole messages, and may lose them. One goroutine reads and one writes.
type Link interface {
	// Handshake secures the link, and returns bytes that its two ends share with
	// no other link.
	Handshake(ctx context.Context) (binding []byte, err error)
	Read(buffer []byte) (int, error)
	Write(message []byte) error
	// RemoteAddr's Network names the kind of link.
	RemoteAddr() net.Addr
	// Close ends all other calls at once. It may be called again.
	Close() error
}

// Bypass is a Link whose packets go another way, and not through the hub.
type Bypass interface {
	// Attach says that this is now the link to peer, before Peers shows that. It must
	// not block or call the hub.
	Attach(peer tandem.PeerID)
}

// Addr is the RemoteAddr of a link that has no socket of its own.
type Addr struct{ Kind, Host string }

// Network implements net.Addr.
func (a Addr) Network() string { return a.Kind }
func (a Addr) String() string  { return a.Host }

// HostPort is the Address of the network carriers: a missing host means loopback.
func HostPort(text string) (string, error) {
	address := strings.TrimSpace(text)
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", fmt.Errorf("the address %q is not PORT or HOST:PORT, with a port up to 65535", text)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}
