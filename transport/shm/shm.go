// Package shm carries a match between one user's processes, such as a simulation and its
// renderer, through rings in shared memory. Send and Recv make no system call, except
// that Send wakes a peer that sleeps in [transport.Wait].
//
// It needs no key, and ignores any. An address is a name of 1 to 32 letters, digits, dashes
// and underscores, in which letter case does not matter. Package ipc's names are separate.
//
// It works only on Linux. Elsewhere each function returns [errors.ErrUnsupported].
package shm

import (
	"context"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/unixlink"
)

// minDeparted is the least number of peers whose last packets are kept after their links
// have ended. It covers the largest mesh.
const minDeparted = 256

// Listen starts a server. It takes over a name whose process was killed, and
// refuses one that is in use.
func Listen(name string, cfg transport.ServerConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return open(max(cfg.MaxClients, minDeparted), func(c hub.Carrier) (transport.Conn, error) { return hub.Listen(c, name, cfg) })
}

// Dial connects to a server, and returns once it has an id. It tries until ctx
// ends, or for 10 s if that has no deadline. After that ctx does not matter.
func Dial(ctx context.Context, name string, cfg transport.ClientConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return open(minDeparted, func(c hub.Carrier) (transport.Conn, error) { return hub.Dial(ctx, c, name, cfg) })
}

// Mesh starts one peer of a mesh, in which each has a name of its own. It returns
// at once, and connects in the background.
func Mesh(cfg transport.MeshConfig) (transport.Conn, error) {
	cfg.Key = unixlink.OpenKey
	return open(minDeparted, func(c hub.Carrier) (transport.Conn, error) { return hub.Mesh(c, cfg) })
}
