//go:build !js

package p2p

import (
	"io"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/webrtc/v4"
)

// newAPI sets pion up for small packets that are worthless when late.
func newAPI(loopback bool, tune func(*webrtc.SettingEngine)) *webrtc.API {
	var s webrtc.SettingEngine
	s.LoggerFactory = &logging.DefaultLoggerFactory{Writer: io.Discard} // the terminal is the game's
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetNet(turnShortcut{machine{new(stdnet.Net)}})

	// After an outage SCTP's window would collapse, and fresh input would wait
	// behind stale input. Send keeps less than this floor in flight.
	s.SetSCTPMinCwnd(2 * maxBufferedBytes)
	// If the outage filled the send buffer, only the retransmission timer frees
	// it, and that would have backed off to several seconds.
	s.SetSCTPRTOMax(500 * time.Millisecond)

	// Fewer round trips and quicker retries, for a lossy link. ICE has already
	// proved the peer's address, which is all that DTLS's cookie would do.
	s.EnableSctpSnap(true)
	s.SetDTLSInsecureSkipHelloVerify(true)
	s.SetDTLSRetransmissionInterval(150 * time.Millisecond)
	s.SetICEMaxBindingRequests(100)

	// Take the first direct path that works; TURN only if none does soon.
	s.SetSrflxAcceptanceMinWait(0)
	s.SetPrflxAcceptanceMinWait(0)
	s.SetRelayAcceptanceMinWait(500 * time.Millisecond)

	// Notice a dead path while there is still time to find another.
	s.SetICETimeouts(time.Second, 30*time.Second, 500*time.Millisecond)

	if loopback {
		s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
		s.SetIncludeLoopbackCandidate(true)
		s.SetIPFilter(net.IP.IsLoopback)
		s.SetRemoteIPFilter(net.IP.IsLoopback)
	}
	if tune != nil {
		tune(&s)
	}
	return webrtc.NewAPI(
		webrtc.WithSettingEngine(s),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
}

// limitRetries allows one retransmission. With none, pion answers every gap with
// a storm of FORWARD-TSN and SACK, and loses packets that were only reordered.
func limitRetries(channel *webrtc.DataChannelInit) { channel.MaxRetransmits = new(uint16(1)) }

// closePeerConnection waits for pion's goroutines, so no callback of pion may call it.
func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.GracefulClose() }

// signalTransport keeps a failed dial from leaving an idle connection behind.
var signalTransport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

func dialOptions() *websocket.DialOptions {
	return &websocket.DialOptions{HTTPClient: &http.Client{Transport: signalTransport}}
}
