//go:build !js

package rtclink

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/transport/internal/hub"
)

var silent = &logging.DefaultLoggerFactory{Writer: io.Discard} // the terminal is the game's

// pion is a connection outside a browser, at either end.
type pion struct {
	pc      *webrtc.PeerConnection
	channel *webrtc.DataChannel
	// loopback is set at a client whose server has announced no other address.
	loopback atomic.Bool
}

// start sets pion up for small packets that are worthless when late.
func (p *pion) start(s webrtc.SettingEngine, e *events) (err error) {
	s.LoggerFactory = silent
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetIncludeLoopbackCandidate(true)
	s.SetPrflxAcceptanceMinWait(0)
	s.SetICEMaxBindingRequests(100)
	// ICE has already proved the peer's address, which is all that DTLS's cookie would do.
	s.SetDTLSInsecureSkipHelloVerify(true)
	s.SetDTLSRetransmissionInterval(hub.ResendEvery)
	// After an outage SCTP's window would collapse and its timer back off, and fresh
	// packets would wait behind stale ones.
	s.SetSCTPMinCwnd(2 * maxBuffered)
	s.SetSCTPRTOMax(500 * time.Millisecond)
	s.SetSCTPMaxReceiveBufferSize(4 * maxBuffered)
	s.SetSCTPMaxMessageSize(2 * maxMessage)

	api := webrtc.NewAPI(
		webrtc.WithSettingEngine(s),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	if p.pc, err = api.NewPeerConnection(webrtc.Configuration{}); err != nil {
		return err
	}
	// With no retransmission, pion gives a packet up as it sends it, and so loses those that
	// are only reordered. Each end sets this for what it sends, and a browser does set none.
	p.channel, err = p.pc.CreateDataChannel("tandem", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(1)),
	})
	if err != nil {
		p.close()
		return err
	}
	p.channel.OnOpen(e.open)
	p.channel.OnClose(func() { e.end(errChannelClosed) })
	p.channel.OnMessage(func(m webrtc.DataChannelMessage) {
		if e.fits(len(m.Data)) {
			e.receive(m.Data)
		}
	})
	p.pc.OnDataChannel(func(*webrtc.DataChannel) { e.end(errors.New("the other end opened a second data channel")) })
	p.pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed {
			e.end(errFailed)
		}
	})
	return nil
}

func newClient(e *events) (connection, error) {
	p := new(pion)
	var s webrtc.SettingEngine
	s.SetIPFilter(func(ip net.IP) bool { return ip.IsLoopback() == p.loopback.Load() })
	return p, p.start(s, e)
}

func (p *pion) offer(context.Context) (string, error) {
	offer, err := p.pc.CreateOffer(nil)
	return offer.SDP, err
}

// accept applies the offer only now, since that opens sockets, and the answer says where.
func (p *pion) accept(_ context.Context, offer, answer string) error {
	p.loopback.Store(onlyLoopback(answer))
	if err := p.pc.SetLocalDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return err
	}
	return p.pc.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer})
}

func (p *pion) buffered() int             { return int(p.channel.BufferedAmount()) }
func (p *pion) send(message []byte) error { return p.channel.Send(message) }
func (p *pion) close()                    { _ = p.pc.GracefulClose() } // it fails only if the peer closed first

func pageOrigin() string { return "" }

// post follows no redirect, which would turn the request into a GET.
func post(ctx context.Context, url, body string) (status int, reply string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	request.Close = true // an idle connection would outlive the Conn
	request.Header.Set("Content-Type", "text/plain")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	return response.StatusCode, string(text), err
}
