// Package transport is what its packages have in common. Each of udp, tcp, ipc and shm
// makes a [Conn] in three ways:
//
//   - Listen runs a server, whose clients come and go.
//   - Dial makes a client, which learns its id from the server.
//   - Mesh connects peers that know each other's ids and addresses.
//
// Package multi is one server for UDP, TCP and WebRTC, and a client that falls back from
// UDP to TCP. Package rtc is the WebRTC client, which also runs in a browser.
//
// [The transports guide] says what they protect against, and lists their limits.
//
// [The transports guide]: https://github.com/tandem/tandem/blob/main/docs/transports.md
package transport

import (
	"errors"
	"net"
	"time"

	"github.com/tandem/tandem"
)

// Server is the id of a Conn made by Listen. Clients count from 1.
const Server tandem.PeerID = 0

var (
	// ErrNotConnected means that there is no link to a peer at the moment.
	ErrNotConnected = errors.New("not connected")
	// ErrFull means that the server has no room for another client.
	ErrFull = errors.New("the server is full")
	// ErrWrongKey means that the other end did not prove to hold the right key.
	// Over UDP a wrong key gets no answer, so it shows as [tandem.ErrTimeout].
	ErrWrongKey = errors.New("the other end has a different key")
	// ErrReplaced means that another Conn with the same Secret, or in a mesh the
	// same id, has taken this one's place, so it has stopped redialling.
	ErrReplaced = errors.New("another connection has taken this id")
)

// Conn is a [tandem.Transport] that keeps its own links up. Its methods are safe
// from any goroutine, but a packet's Data lasts only until anyone's next Recv.
// Later versions may add methods.
//
// A client's Local changes if its server restarts, and gives that id to a newcomer
// before the client is back.
type Conn interface {
	tandem.Transport
	// Peers lists, in order, those that are connected at the moment.
	Peers() []tandem.PeerID
	// Status is nil while peer is connected. Otherwise it is [ErrNotConnected],
	// wrapping the latest cause if this end is the one that dials.
	Status(peer tandem.PeerID) error
	// Addr is where this end listens, or nil for a client.
	Addr() net.Addr
	// Close gives queued packets up to 100 ms to leave, and then frees every
	// socket and goroutine. It may be called again.
	Close() error
}

// Network names what carries conn's link to peer at the moment: "udp", "tcp", "webrtc",
// "shm", or for IPC "unix". It is "" if there is no link. A Conn that wraps another passes
// this on by having the method Network(tandem.PeerID) string.
func Network(conn Conn, peer tandem.PeerID) string {
	if c, ok := conn.(interface{ Network(tandem.PeerID) string }); ok {
		return c.Network(peer)
	}
	return ""
}

// Wait sleeps until conn's Recv has a packet, and reports true. It reports false once the
// timeout has passed or conn is closed. With a timeout of 0 or less it only looks. Any
// number of goroutines may wait, and a packet wakes them all, unless one takes it first.
//
// A Conn that wraps another passes this on by having the method Wait(time.Duration) bool.
// Without that, Wait sleeps for the whole timeout and reports false.
func Wait(conn Conn, timeout time.Duration) bool {
	if c, ok := conn.(interface{ Wait(time.Duration) bool }); ok {
		return c.Wait(timeout)
	}
	time.Sleep(timeout)
	return false
}

// ServerConfig is for Listen.
type ServerConfig struct {
	// Key is the match key. Give clients its ForClients. IPC and shm use none.
	Key Key
	// MaxClients is the most that are connected at once, at most 4,096. 0 means 128.
	MaxClients int
}

// ClientConfig is for Dial.
type ClientConfig struct {
	// Key is the server's, or better its ForClients. IPC and shm use none.
	Key Key
	// Secret lets a restarted process get its id back, from any address and at
	// once. It needs at least 16 random bytes, and never leaves this machine.
	// Without one, each Dial is a new client.
	Secret []byte
}

// MeshConfig is for Mesh.
type MeshConfig struct {
	// Key is the match key. IPC and shm use none.
	Key Key
	// Local is this peer's id.
	Local tandem.PeerID
	// Peers has everyone's address, so all can use the same map. This peer listens
	// at its own, and dials those with lower ids; the others' may be empty.
	Peers map[tandem.PeerID]string
}
