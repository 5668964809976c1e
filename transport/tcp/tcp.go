// Package tcp carries a match over TLS 1.3, for networks that block UDP. A lost
// segment holds up all that follows it, so prefer package udp where it works.
//
// An address is HOST:PORT, or only a port, which means loopback. Listen at
// 0.0.0.0:PORT to be reached from other machines.
package tcp

import (
	"context"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/tlslink"
)

// Listen starts a server. Port 0 picks a free one, which Addr reports.
func Listen(address string, cfg transport.ServerConfig) (transport.Conn, error) {
	return hub.Listen(tlslink.Carrier{}, address, cfg)
}

// Dial connects to a server, and returns once it has an id. It tries until ctx
// ends, or for 10 s if that has no deadline. After that ctx does not matter.
func Dial(ctx context.Context, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	return hub.Dial(ctx, tlslink.Carrier{}, address, cfg)
}

// Mesh starts one peer of a mesh. It returns at once, and connects in the background.
func Mesh(cfg transport.MeshConfig) (transport.Conn, error) { return hub.Mesh(tlslink.Carrier{}, cfg) }
