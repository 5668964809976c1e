package p2p

import "github.com/pion/webrtc/v4"

const inBrowser = true

type settings struct{}

// stack is what lies under one path. The browser owns ICE, DTLS and SCTP, so there is nothing to set.
type stack struct{ api *webrtc.API }

func newStack(*path, bool, func(*settings)) *stack { return &stack{webrtc.NewAPI()} }

// mayUseTURN is always true, since not every browser tells which addresses it has chosen.
func (*stack) mayUseTURN() bool { return true }

// releaseUnusedTURN is left to the browser, and to the TURN server.
func (*stack) releaseUnusedTURN() {}

// limitRetries uses a lifetime, which browsers honour and native pion does not.
func limitRetries(channel *webrtc.DataChannelInit) { channel.MaxPacketLifeTime = new(uint16(50)) }

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.Close() }
