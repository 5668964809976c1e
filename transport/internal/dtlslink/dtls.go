// Package dtlslink makes a hub's links of DTLS over UDP.
package dtlslink

import (
	"context"
	"errors"
	"net"

	"github.com/tandem/tandem/internal/dtlspath"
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
	secure, err := settings(keys).Dial(socket)
	if err != nil {
		socket.Close()
		return nil, err
	}
	return link{secure}, nil
}

func settings(keys keyring.Ring) dtlspath.Config {
	return dtlspath.Config{Key: keys.Shared("dtls"), Tag: keys.Tag(), ResendEvery: hub.ResendEvery}
}

// link is a DTLS connection as a hub.Link.
type link struct{ *dtlspath.Conn }

func (l link) Handshake(ctx context.Context) ([]byte, error) {
	if err := l.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	state, ok := l.ConnectionState()
	if !ok {
		return nil, errors.New("the DTLS handshake left no state")
	}
	return state.ExportKeyingMaterial(hub.BindingLabel, nil, 32)
}

func (l link) Write(message []byte) error {
	_, err := l.Conn.Write(message)
	return err
}
