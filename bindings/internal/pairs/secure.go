package pairs

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/pion/transport/v5/packetio"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/dtlspath"
)

const handshakeTimeout = 5 * time.Second

// securedPath is DTLS on one pair's share of the socket.
type securedPath struct {
	*dtlspath.Conn
	arrived *packetio.Buffer
}

func (s *securedPath) deliver(datagram []byte) { _, _ = s.arrived.Write(datagram, nil) } // a full buffer is a loss

// end makes the path's goroutine close it.
func (s *securedPath) end() { _ = s.arrived.Close() }

// secure begins the handshake. The higher id dials.
func (p *pair) secure() {
	s, path := p.socket, share{pair: p, arrived: packetio.NewBuffer()}
	path.arrived.SetLimitCount(256)
	open := s.secure.Answer
	if s.local > p.id {
		open = s.secure.Dial
	}
	conn, err := open(path)
	if err != nil {
		p.trouble = err
		return
	}
	secured := &securedPath{conn, path.arrived}
	p.secured = secured
	s.running.Go(func() {
		defer conn.Close()
		p.serve(secured)
	})
}

// serve runs a path until it ends. If its handshake fails, the pair starts again after a while.
func (p *pair) serve(path *securedPath) {
	ifCurrent := func(do func()) {
		p.socket.mu.Lock()
		defer p.socket.mu.Unlock()
		if p.secured == path {
			do()
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), handshakeTimeout)
	defer cancel()
	if err := path.HandshakeContext(ctx); err != nil {
		ifCurrent(func() {
			p.forget()
			p.trouble, p.token, p.restsUntil = fmt.Errorf("answers, but seems to have another key (%w)", err), newToken(), time.Now().Add(time.Second)
		})
		return
	}
	ifCurrent(func() { p.met, p.trouble = true, nil })
	for buffer := make([]byte, maxDatagram); ; {
		n, err := path.Read(buffer)
		if err != nil {
			return
		}
		if n <= tandem.MaxPacket {
			ifCurrent(func() { p.socket.inbox.Push(tandem.Packet{From: p.id, Data: buffer[:n], At: time.Now()}) })
		}
	}
}

// share is a pair's datagrams as a net.Conn.
type share struct {
	*pair
	arrived *packetio.Buffer
}

func (s share) Read(buffer []byte) (int, error) {
	n, _, err := s.arrived.Read(buffer, nil)
	return n, err
}

func (s share) Write(datagram []byte) (int, error) {
	return s.socket.conn.WriteToUDPAddrPort(datagram, s.address)
}

func (s share) Close() error                      { return s.arrived.Close() }
func (s share) LocalAddr() net.Addr               { return s.socket.conn.LocalAddr() }
func (s share) RemoteAddr() net.Addr              { return net.UDPAddrFromAddrPort(s.address) }
func (s share) SetDeadline(t time.Time) error     { return s.SetReadDeadline(t) }
func (s share) SetReadDeadline(t time.Time) error { return s.arrived.SetReadDeadline(t) }
func (s share) SetWriteDeadline(time.Time) error  { return nil } // the socket is shared
