package dtlslink

import (
	"bytes"
	"net"
	"os"
	"sync"
	"time"

	"github.com/pion/dtls/v3/pkg/protocol"
	"github.com/pion/transport/v5/deadline"

	"github.com/tandem/tandem/internal/dtlspath"
	"github.com/tandem/tandem/internal/udpsocket"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

const (
	maxDatagram = 1280
	maxBacklog  = 256 // datagrams from one address that wait to be decrypted
)

// listener shares one socket among links, by remote address. Unlike pion's own, it
// keeps nothing for a datagram that lacks the match's tag.
type listener struct {
	socket *udpsocket.Socket
	tag    []byte
	secure dtlspath.Config
	buffer []byte

	mu    sync.Mutex
	flows map[udpsocket.Route]*flow
}

func newListener(socket *udpsocket.Socket, keys keyring.Ring) *listener {
	_ = socket.SetReadBuffer(1 << 20) // for many clients at once; the system may grant less
	return &listener{
		socket: socket, tag: []byte(keys.Tag()), secure: settings(keys),
		buffer: make([]byte, 1<<16), flows: map[udpsocket.Route]*flow{},
	}
}

func (l *listener) Addr() net.Addr { return l.socket.LocalAddr() }
func (l *listener) Close() error   { return l.socket.Close() }

// Accept also feeds the links that it has returned, so it must be called all the time.
func (l *listener) Accept() (hub.Link, error) {
	for {
		n, from, err := l.socket.Receive(l.buffer)
		if err != nil {
			return nil, err
		}
		if n == 0 || n > maxDatagram {
			continue
		}
		datagram := l.buffer[:n]
		l.mu.Lock()
		known := l.flows[from]
		l.mu.Unlock()
		if known != nil {
			known.deliver(datagram)
		} else if protocol.ContentType(datagram[0]) == protocol.ContentTypeHandshake && bytes.Contains(datagram, l.tag) {
			return l.open(from, datagram)
		}
	}
}

func (l *listener) open(from udpsocket.Route, hello []byte) (hub.Link, error) {
	f := &flow{listener: l, route: from, inbox: make(chan []byte, maxBacklog), closed: make(chan struct{}), deadline: deadline.New()}
	secure, err := l.secure.Answer(f)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.flows[from] = f
	l.mu.Unlock()
	f.deliver(hello)
	return link{secure}, nil
}

// flow is one remote address's share of a listener's socket, as a net.Conn.
type flow struct {
	listener *listener
	route    udpsocket.Route
	inbox    chan []byte
	deadline *deadline.Deadline
	closed   chan struct{}
	closing  sync.Once
}

func (f *flow) deliver(datagram []byte) {
	if len(f.inbox) < maxBacklog { // only Accept adds to it
		f.inbox <- bytes.Clone(datagram)
	}
}

func (f *flow) Read(buffer []byte) (int, error) {
	select {
	case datagram := <-f.inbox:
		return copy(buffer, datagram), nil
	case <-f.deadline.Done():
		return 0, os.ErrDeadlineExceeded
	case <-f.closed:
		return 0, net.ErrClosed
	}
}

func (f *flow) Write(datagram []byte) (int, error) {
	select {
	case <-f.closed:
		return 0, net.ErrClosed
	default:
		return f.listener.socket.Send(datagram, f.route)
	}
}

func (f *flow) Close() error {
	f.closing.Do(func() {
		close(f.closed)
		f.listener.mu.Lock()
		defer f.listener.mu.Unlock()
		delete(f.listener.flows, f.route)
	})
	return nil
}

func (f *flow) LocalAddr() net.Addr              { return f.listener.Addr() }
func (f *flow) RemoteAddr() net.Addr             { return net.UDPAddrFromAddrPort(f.route.Remote) }
func (f *flow) SetDeadline(t time.Time) error    { return f.SetReadDeadline(t) }
func (f *flow) SetWriteDeadline(time.Time) error { return nil } // the socket is shared

func (f *flow) SetReadDeadline(t time.Time) error {
	f.deadline.Set(t)
	return nil
}
