package p2p

import (
	"github.com/coder/websocket"
	"github.com/pion/webrtc/v4"
)

// newAPI has nothing to set: the browser owns ICE, DTLS and SCTP.
func newAPI(bool, func(*webrtc.SettingEngine)) *webrtc.API { return webrtc.NewAPI() }

// limitRetries uses a lifetime, which browsers honour and native pion does not.
func limitRetries(channel *webrtc.DataChannelInit) { channel.MaxPacketLifeTime = new(uint16(50)) }

func closePeerConnection(pc *webrtc.PeerConnection) error { return pc.Close() }

func dialOptions() *websocket.DialOptions { return nil }
