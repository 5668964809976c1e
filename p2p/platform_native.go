//go:build !js

package p2p

import (
	"io"
	"net"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/webrtc/v4"
)

const inBrowser = false

// settings are what a test may change.
type settings struct {
	webrtc.SettingEngine
	network transport.Net
}

// stack is what lies under one path.
type stack struct {
	api  *webrtc.API
	path *path
	turn *turnNet

	// Only ICE's goroutine uses these: the pair of the peer's last check, and the one last chosen for it.
	checked, followed *ice.CandidatePair
}

// machine is the real network. Each path lists the interfaces anew, and so finds an address
// that the machine has only just got; but only once, as pion asks often and it is slow.
type machine struct {
	*stdnet.Net
	listed func() (*stdnet.Net, error)
}

func (m machine) Interfaces() ([]*transport.Interface, error) {
	now, err := m.listed()
	if err != nil {
		return nil, err
	}
	return now.Interfaces()
}

// newStack sets pion up for small packets that are worthless when late.
func newStack(p *path, loopback bool, tune func(*settings)) *stack {
	s := settings{network: machine{new(stdnet.Net), sync.OnceValues(func() (*stdnet.Net, error) { return stdnet.NewNet() })}}
	s.LoggerFactory = &logging.DefaultLoggerFactory{Writer: io.Discard} // the terminal is the game's
	// A browser names its address on the LAN only by a .local name. Nothing is sent until one does.
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeQueryOnly)
	if loopback || p.hidden() {
		s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	}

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
	k := &stack{path: p, turn: &turnNet{Net: s.network, servers: p.rtc.ICEServers}}
	s.SetNet(k.turn)
	s.SetICEBindingRequestHandler(k.followPeer)
	k.api = webrtc.NewAPI(
		webrtc.WithSettingEngine(s.SettingEngine),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	)
	return k
}

// followPeer reports whether to send on the pair on which a check has come. When a NAT gives
// the peer another port, its keep-alives come from there. Pion answers them, and would go on
// sending to the old one. Two in a row tell that from a browser's look at its other pairs.
func (k *stack) followPeer(_ *stun.Message, _, _ ice.Candidate, pair *ice.CandidatePair) bool {
	moved := pair == k.checked && pair != k.followed && k.path.openFor(overlap)
	if k.checked = pair; moved {
		k.followed = pair
	}
	return moved
}

// turnPort returns the local port of the socket to the TURN server that the path goes
// through, or 0 if this end uses none. It reports false while ICE has chosen nothing.
func (k *stack) turnPort() (port int, known bool) {
	pair, err := k.path.pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	if err != nil || pair == nil {
		return 0, false
	}
	if pair.Local.Typ == webrtc.ICECandidateTypeRelay {
		port = int(pair.Local.RelatedPort)
	}
	return port, true
}

func (k *stack) chosenTURN() bool {
	port, _ := k.turnPort()
	return port != 0
}

func (k *stack) mayUseTURN() bool {
	port, known := k.turnPort()
	return port != 0 || !known
}

func (k *stack) releaseUnusedTURN() {
	if !k.turn.hasSockets() { // asking pion for the pair at every tick is costly
		return
	}
	if port, known := k.turnPort(); known {
		k.turn.releaseAllBut(port)
	}
}

// limitRetries allows one retransmission. With none, pion answers every gap with
// a storm of FORWARD-TSN and SACK, and loses packets that were only reordered.
func limitRetries(channel *webrtc.DataChannelInit) { channel.MaxRetransmits = new(uint16(1)) }

// closePeerConnection waits for pion's goroutines, so no callback of pion may call it.
func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.GracefulClose() }
