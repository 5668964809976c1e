// Package dtlspath secures the datagrams between two addresses with DTLS and a shared key.
package dtlspath

import (
	"net"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/logging"
)

// Config is alike at both ends.
type Config struct {
	Key []byte
	// Tag goes into the first message in the clear. Ends with different ones refuse each other.
	Tag         string
	ResendEvery time.Duration
}

// Conn is a connection whose handshake is yet to run. It owns its path.
type Conn struct {
	*dtls.Conn
	path *guard
}

// Dial returns the end that speaks first.
func (c Config) Dial(path net.Conn) (*Conn, error) {
	g := &guard{Conn: path}
	secure, err := dtls.ClientWithOptions(g, path.RemoteAddr(), options[dtls.ClientOption](c)...)
	return &Conn{secure, g}, err
}

// Answer returns the other end.
func (c Config) Answer(path net.Conn) (*Conn, error) {
	g := &guard{Conn: path, answering: true}
	secure, err := dtls.ServerWithOptions(g, path.RemoteAddr(), options[dtls.ServerOption](c)...)
	return &Conn{secure, g}, err
}

// options serves both ends: T is dtls.ClientOption or dtls.ServerOption.
func options[T any](c Config) (all []T) {
	for _, option := range []dtls.Option{
		dtls.WithPSK(func([]byte) ([]byte, error) { return c.Key, nil }),
		dtls.WithPSKIdentityHint([]byte("tandem")),
		// Without ECDHE, any holder of the key could read and forge the others' traffic.
		dtls.WithCipherSuites(dtls.TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		dtls.WithSupportedProtocols(c.Tag),
		dtls.WithFlightInterval(c.ResendEvery),
		dtls.WithDisableRetransmitBackoff(true),
		dtls.WithReplayProtectionWindow(1024),
		dtls.WithLoggerFactory(&logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}),
	} {
		all = append(all, option.(T))
	}
	return all
}

func (c *Conn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if err == nil {
		c.path.established.Store(true) // the other end has finished its handshake too
	}
	return n, err
}

// Close closes the path first: DTLS's own goodbye could block, and its users have their own.
func (c *Conn) Close() error {
	c.path.Close()
	return c.Conn.Close()
}

// RemoteAddr avoids the lock that DTLS holds while it writes.
func (c *Conn) RemoteAddr() net.Addr { return c.path.RemoteAddr() }
