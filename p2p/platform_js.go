package p2p

import (
	"syscall/js"

	"github.com/pion/webrtc/v4"
)

const inBrowser = true

type settings struct{}

// stack is what lies under one path. The browser owns ICE, DTLS and SCTP, so there is nothing to set.
type stack struct {
	api  *webrtc.API
	path *path
}

func newStack(p *path, _ bool, _ func(*settings)) *stack { return &stack{webrtc.NewAPI(), p} }

// chosenTURN is false in a browser that does not tell.
func (k *stack) chosenTURN() bool {
	ice := member(k.path.pc.JSValue(), "sctp", "transport", "iceTransport")
	if !member(ice, "getSelectedCandidatePair").Truthy() {
		return false
	}
	local := member(ice.Call("getSelectedCandidatePair"), "local")
	return member(local, "type").Equal(js.ValueOf("relay")) || member(local, "relayProtocol").Truthy()
}

// member is JavaScript's v?.a?.b.
func member(v js.Value, names ...string) js.Value {
	for _, name := range names {
		if v.Truthy() {
			v = v.Get(name)
		}
	}
	return v
}

// mayUseTURN is always true, since not every browser tells which addresses it has chosen.
func (*stack) mayUseTURN() bool { return true }

// releaseUnusedTURN is left to the browser, and to the TURN server.
func (*stack) releaseUnusedTURN() {}

// limitRetries uses a lifetime, which browsers honour and native pion does not.
func limitRetries(channel *webrtc.DataChannelInit) { channel.MaxPacketLifeTime = new(uint16(50)) }

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.Close() }
