//go:build !js

// Package multi is one server for UDP, TCP and WebRTC, so that browsers and native clients
// share a match, and a native client that falls back to TCP where UDP is blocked. Clients
// of packages udp, tcp and rtc can use the server too. All share one set of ids and one
// MaxClients, and [transport.Network] says which way each has come.
//
// An address is HOST:PORT, or only a port, which means loopback. Listen at
// 0.0.0.0:PORT to be reached from other machines.
package multi

import (
	"context"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/dtlslink"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/tlslink"
)

// Dial connects to a server, and returns once it has an id. It tries until ctx
// ends, or for 10 s if that has no deadline. After that ctx does not matter.
//
// The client uses UDP where that gets through, and otherwise TCP, within about a second.
// It also changes between them later, and keeps its id.
func Dial(ctx context.Context, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	return hub.DialEither(ctx, dtlslink.Carrier{}, tlslink.Carrier{}, address, cfg)
}
