// Package udp carries a match over DTLS 1.2, on a LAN or to a dedicated server.
// It does not cross NATs between players, which is what package p2p is for.
//
// An address is HOST:PORT, or only a port, which means loopback. Listen at
// 0.0.0.0:PORT to be reached from other machines.
package udp

import (
	"context"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/dtlslink"
	"github.com/tandem/tandem/transport/internal/hub"
)

// Listen starts a server. Port 0 picks a free one, which Addr reports.
func Listen(address string, cfg transport.ServerConfig) (transport.Conn, error) {
	return hub.Listen(dtlslink.Carrier{}, address, cfg)
}

// Dial connects to a server, and returns once it has an id. It tries until ctx
// ends, or for 10 s if that has no deadline. After that ctx does not matter.
func Dial(ctx context.Context, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	return hub.Dial(ctx, dtlslink.Carrier{}, address, cfg)
}

// Mesh starts one peer of a mesh. It returns at once, and connects in the background.
func Mesh(cfg transport.MeshConfig) (transport.Conn, error) { return hub.Mesh(dtlslink.Carrier{}, cfg) }
