package p2p

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"
)

const (
	flushTimeout       = 400 * time.Millisecond
	flushCheckInterval = 5 * time.Millisecond
)

// path is one peer connection of a link, with its data channel. The Conn's own goroutine
// negotiates it; any may send.
type path struct {
	number  int // the caller counts them, from 0
	link    *link
	rtc     webrtc.Configuration
	stack   *stack
	pc      *webrtc.PeerConnection
	channel *webrtc.DataChannel
	flow    flow
	pulse   pulse
	begun   time.Time
	opened  atomic.Pointer[time.Time] // stays set when it closes

	remote     string   // the last description that was applied
	candidates []string // the peer's for it, or those that came before the first
	local      gathering
}

func newPath(l *link, number int) (*path, error) {
	c := l.owner
	p := &path{number: number, link: l, rtc: c.rtc, begun: time.Now(), flow: flow{queueOnly: inBrowser}}
	p.stack = newStack(p, c.loopback, c.tune)
	var err error
	if p.pc, err = p.stack.api.NewPeerConnection(p.rtc); err != nil {
		return nil, err
	}
	// Both ends create channel 0, which saves the round trip that would announce it.
	options := &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false)}
	limitRetries(options)
	if p.channel, err = p.pc.CreateDataChannel("tandem", options); err != nil {
		return nil, errors.Join(err, closePeerConnection(p.pc))
	}
	p.channel.OnMessage(p.receive)
	p.channel.OnOpen(func() {
		p.opened.Store(new(time.Now()))
		l.use(p)
	})
	p.pc.OnICECandidate(p.found)
	p.pc.OnICEConnectionStateChange(func(webrtc.ICEConnectionState) { c.wake() })
	return p, nil
}

func (p *path) isOpen() bool { return p.channel.ReadyState() == webrtc.DataChannelStateOpen }

// openFor reports whether the channel opened at least d ago.
func (p *path) openFor(d time.Duration) bool {
	opened := p.opened.Load()
	return opened != nil && time.Since(*opened) >= d
}

// routed reports whether ICE has a pair of addresses that works.
func (p *path) routed() bool {
	state := p.pc.ICEConnectionState()
	return state == webrtc.ICEConnectionStateConnected || state == webrtc.ICEConnectionStateCompleted
}

// spent reports whether the path can never carry anything again.
func (p *path) spent() bool {
	return p.openFor(0) && !p.isOpen() || p.pc.ICEConnectionState() == webrtc.ICEConnectionStateFailed
}

func (p *path) hidden() bool { return p.rtc.ICETransportPolicy == webrtc.ICETransportPolicyRelay }

// close first waits briefly for what was sent to arrive, because closing discards the rest.
func (p *path) close() {
	// A browser tells of no acknowledgement, so an answer must stand in for one.
	asked := inBrowser && p.link.heals.Load() && p.ask()
	for deadline := time.Now().Add(flushTimeout); p.isOpen() && time.Now().Before(deadline); time.Sleep(flushCheckInterval) {
		if unconfirmed := asked && p.pulse.awaited.Load(); p.channel.BufferedAmount() == 0 && !unconfirmed {
			break
		}
	}
	_ = closePeerConnection(p.pc) // its errors only say that the peer closed first
}

// progress says how far a path that has not opened has come.
func (p *path) progress() string {
	switch {
	case p.remote == "":
		return "it sent no offer or answer"
	case p.routed():
		return "ICE found a path, but the handshake on it did not finish"
	case p.hidden():
		return "ICE found no path through the TURN server"
	case p.link.owner.loopback:
		return "ICE found no path, and with a loopback signal address it tries only this machine"
	case len(p.rtc.ICEServers) == 0:
		return "ICE found no path, and the signal server names no STUN or TURN server"
	}
	return "ICE found no path"
}
