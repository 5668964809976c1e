//go:build linux

package shm

import (
	"context"
	"net"
	"sync"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/unixlink"
)

// link is the socket on which the hub greets a peer and notices its death. It carries no
// packets. It owns a lane from the handshake until Attach gives that to the conn.
type link struct {
	hub.Stream
	conn     *conn
	makeLane func(*net.UnixConn) (*lane, error)

	mu               sync.Mutex
	lane             *lane
	attached, closed bool
}

func (c *conn) carrier() hub.Carrier {
	linkBy := func(makeLane func(*net.UnixConn) (*lane, error)) func(net.Conn) hub.Link {
		return func(socket net.Conn) hub.Link {
			return &link{Stream: hub.Stream{Conn: socket, Bytes: socket}, conn: c, makeLane: makeLane}
		}
	}
	return unixlink.Carrier{Extension: ".shm", Sweep: true, Accepted: linkBy(offerLane), Dialled: linkBy(acceptLane)}
}

// Handshake implements hub.Link. The hub ends it, if need be, by Close.
func (l *link) Handshake(context.Context) ([]byte, error) {
	made, err := l.makeLane(l.Conn.(*net.UnixConn))
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		made.close()
		return nil, net.ErrClosed
	}
	l.lane = made
	return nil, nil
}

// Attach implements hub.Bypass.
func (l *link) Attach(peer tandem.PeerID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	l.lane.peer = peer
	if l.attached = l.conn.add(l.lane) == nil; !l.attached {
		l.Conn.Close() // the hub finds the link broken, and it is dialled again
	}
}

// RemoteAddr implements hub.Link.
func (l *link) RemoteAddr() net.Addr { return hub.Addr{Kind: "shm"} }

// Close implements hub.Link.
func (l *link) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed || l.lane == nil:
	case l.attached:
		l.conn.remove(l.lane)
	default:
		l.lane.close()
	}
	l.closed = true
	return l.Conn.Close()
}
