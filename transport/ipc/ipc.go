// Package ipc carries a match between one user's processes, over a Unix-domain
// socket. It needs no key, and ignores any: other users cannot reach the socket.
//
// An address is a name of 1 to 32 letters, digits, dashes and underscores, in
// which letter case does not matter.
package ipc

import (
	"context"
	"net"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/unixlink"
)

var carrier = unixlink.Carrier{Extension: ".sock", Accepted: link, Dialled: link}

func link(socket net.Conn) hub.Link { return &hub.Stream{Conn: socket, Bytes: socket} }

// Listen starts a server. It takes over a name whose process was killed, and
// refuses one that is in use.
func Listen(name string, cfg transport.ServerConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return hub.Listen(carrier, name, cfg)
}

// Dial connects to a server, and returns once it has an id. It tries until ctx
// ends, or for 10 s if that has no deadline. After that ctx does not matter.
func Dial(ctx context.Context, name string, cfg transport.ClientConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return hub.Dial(ctx, carrier, name, cfg)
}

// Mesh starts one peer of a mesh, in which each has a name of its own. It returns
// at once, and connects in the background.
func Mesh(cfg transport.MeshConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return hub.Mesh(carrier, cfg)
}
