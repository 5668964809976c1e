//go:build !js

package rtclink

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// maxClientAddresses bounds those that one connection checks from. ICE keeps each for good.
const maxClientAddresses = 64

// Listener is a [hub.Listener] whose links begin as requests to its ServeHTTP.
type Listener struct {
	port    *port
	keys    keyring.Ring
	origins origins
	offered chan *answering
	closed  context.Context
	close   context.CancelFunc
}

// Listen opens the UDP port. It announces publicIP, if that is not empty, and lets in
// pages whose origins match the patterns.
func Listen(address *net.UDPAddr, publicIP string, patterns []string, keys keyring.Ring) (*Listener, error) {
	l := &Listener{keys: keys, offered: make(chan *answering)}
	var err error
	if l.origins, err = parseOrigins(patterns); err != nil {
		return nil, err
	}
	if l.port, err = openPort(address, publicIP); err != nil {
		return nil, err
	}
	l.closed, l.close = context.WithCancel(context.Background())
	return l, nil
}

// Accept implements hub.Listener.
func (l *Listener) Accept() (hub.Link, error) {
	select {
	case a := <-l.offered:
		return a, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

// Addr implements hub.Listener.
func (l *Listener) Addr() net.Addr { return l.port.LocalAddr() }

// Close implements hub.Listener.
func (l *Listener) Close() error {
	l.close()
	return l.port.Close()
}

// answering is the server's end of a link. It has no connection until Handshake, so that
// the hub's limit on handshakes is also the limit on what offers can cost.
type answering struct {
	link
	port         *port
	offer, plain string      // as it came, and as pion gets it
	answer       chan string // to the request that waits for it
	starting     sync.Mutex  // keeps Close from missing the connection
}

func (a *answering) Handshake(ctx context.Context) ([]byte, error) {
	answer, err := a.start()
	if err != nil {
		a.end(err)
		return nil, err
	}
	a.answer <- answer
	return bindingOf(a.offer, answer), a.awaitOpen(ctx)
}

func (a *answering) start() (string, error) {
	a.starting.Lock()
	defer a.starting.Unlock()
	if a.ended.Err() != nil {
		return "", context.Cause(a.ended)
	}
	var s webrtc.SettingEngine
	s.SetLite(true) // it only answers checks, and so sends to nobody who has not sent to it
	s.SetICEUDPMux(a.port)
	var addresses atomic.Int64
	s.SetRemoteIPFilter(func(net.IP) bool { return addresses.Add(1) <= maxClientAddresses })
	// The client starts DTLS, as it is the first to know that ICE has found a way.
	if err := s.SetAnsweringDTLSRole(webrtc.DTLSRoleServer); err != nil {
		return "", err
	}
	p := new(pion)
	if err := p.start(s, a.events); err != nil {
		return "", err
	}
	a.connection = p
	if err := p.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: a.plain}); err != nil {
		return "", err
	}
	answer, err := p.pc.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	gathered := webrtc.GatheringCompletePromise(p.pc)
	if err := p.pc.SetLocalDescription(answer); err != nil {
		return "", err
	}
	select {
	case <-gathered: // until then the port would drop the client's checks
		return withCandidates(answer.SDP, a.port.announced()), nil
	case <-a.ended.Done():
		return "", context.Cause(a.ended)
	}
}

func (a *answering) Close() error {
	a.end(net.ErrClosed)
	a.starting.Lock()
	defer a.starting.Unlock()
	if a.connection != nil {
		a.connection.close()
	}
	return nil
}
