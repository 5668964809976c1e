// Package dtlslink makes a hub's links of DTLS over UDP.
package dtlslink

import (
	"context"
	"errors"
	"net"

	"github.com/pion/dtls/v3"
	"github.com/pion/logging"

	"github.com/tandem/tandem/internal/udpsocket"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// Carrier is a [hub.Carrier].
type Carrier struct{}

func (Carrier) Address(text string) (string, error) { return hub.HostPort(text) }

func (Carrier) Listen(address string, keys keyring.Ring) (hub.Listener, error) {
	socket, err := udpsocket.Listen("udp", address)
	if err != nil {
		return nil, err
	}
	return newListener(socket, keys), nil
}

// Dial takes a new port each time, so that a link never meets an earlier one's remains.
func (Carrier) Dial(ctx context.Context, address string, keys keyring.Ring) (hub.Link, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "udp", address)
	if err != nil {
		return nil, err
	}
	path := &guard{Conn: socket}
	secure, err := dtls.ClientWithOptions(path, socket.RemoteAddr(), options[dtls.ClientOption](keys)...)
	if err != nil {
		socket.Close()
		return nil, err
	}
	return &link{Conn: secure, path: path}, nil
}

// options serves both ends: T is dtls.ClientOption or dtls.ServerOption.
func options[T any](keys keyring.Ring) (all []T) {
	shared := keys.Shared("dtls")
	for _, option := range []dtls.Option{
		dtls.WithPSK(func([]byte) ([]byte, error) { return shared, nil }),
		dtls.WithPSKIdentityHint([]byte("tandem")),
		// Without ECDHE, any holder of the key could read and forge the others' traffic.
		dtls.WithCipherSuites(dtls.TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		dtls.WithSupportedProtocols(keys.Tag()),
		dtls.WithFlightInterval(hub.ResendEvery),
		dtls.WithDisableRetransmitBackoff(true),
		dtls.WithReplayProtectionWindow(1024),
		dtls.WithLoggerFactory(&logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}),
	} {
		all = append(all, option.(T))
	}
	return all
}

// link is a DTLS connection as a hub.Link.
type link struct {
	*dtls.Conn
	path *guard
}

func (l *link) Handshake(ctx context.Context) ([]byte, error) {
	if err := l.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	state, ok := l.ConnectionState()
	if !ok {
		return nil, errors.New("the DTLS handshake left no state")
	}
	return state.ExportKeyingMaterial(hub.BindingLabel, nil, 32)
}

func (l *link) Read(buffer []byte) (int, error) {
	n, err := l.Conn.Read(buffer)
	if err == nil {
		l.path.established.Store(true) // the other end has finished its handshake too
	}
	return n, err
}

func (l *link) Write(message []byte) error {
	_, err := l.Conn.Write(message)
	return err
}

// Close closes the path first: DTLS's own goodbye could block, and the hub has sent one.
func (l *link) Close() error {
	l.path.Close()
	return l.Conn.Close()
}

// RemoteAddr avoids the lock that DTLS holds while it writes.
func (l *link) RemoteAddr() net.Addr { return l.path.RemoteAddr() }
