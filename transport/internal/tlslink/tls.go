// Package tlslink makes a hub's links of TLS over TCP.
package tlslink

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// Carrier is a [hub.Carrier].
type Carrier struct{}

func (Carrier) Address(text string) (string, error) { return hub.HostPort(text) }

func (Carrier) Listen(address string, keys keyring.Ring) (hub.Listener, error) {
	config, err := configure(keys)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return hub.StreamListener{Listener: listener, Wrap: func(socket net.Conn) hub.Link {
		return link(socket, tls.Server(socket, config))
	}}, nil
}

func (Carrier) Dial(ctx context.Context, address string, keys keyring.Ring) (hub.Link, error) {
	config, err := configure(keys)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return link(socket, tls.Client(socket, config)), nil
}

// configure serves both ends. Package tls has no pre-shared keys, so each end
// presents a certificate derived from the key, and accepts only the same.
func configure(keys keyring.Ring) (*tls.Config, error) {
	private := ed25519.NewKeyFromSeed(keys.Shared("tls"))
	public, tag := private.Public().(ed25519.PublicKey), keys.Tag()
	var blank x509.Certificate
	certificate, err := x509.CreateCertificate(rand.Reader, &blank, &blank, public, private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		NextProtos:             []string{tag},
		SessionTicketsDisabled: true,
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true, // of names and authorities, which VerifyConnection replaces
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !public.Equal(state.PeerCertificates[0].PublicKey) {
				return transport.ErrWrongKey
			}
			return nil
		},
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if !slices.Contains(hello.SupportedProtos, tag) {
				return nil, transport.ErrWrongKey
			}
			return nil, nil
		},
	}, nil
}

func link(socket net.Conn, secure *tls.Conn) hub.Link {
	return &hub.Stream{Conn: socket, Bytes: secure, Secure: func(ctx context.Context) ([]byte, error) {
		if err := secure.HandshakeContext(ctx); err != nil {
			if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
				return nil, fmt.Errorf("%w (%w)", transport.ErrWrongKey, err)
			}
			return nil, err
		}
		state := secure.ConnectionState()
		return state.ExportKeyingMaterial(hub.BindingLabel, nil, 32)
	}}
}
