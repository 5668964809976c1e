package p2p

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

const (
	flushTimeout       = 400 * time.Millisecond
	flushCheckInterval = 5 * time.Millisecond
)

var errLinkFailed = errors.New("no network path to it works")

// link is the data channel to one peer. One goroutine negotiates it; any may send.
type link struct {
	peer    tandem.PeerID
	role    rendezvous.Role
	visit   int
	caller  bool // this end makes the offers
	owner   *Conn
	rtc     webrtc.Configuration
	pc      *webrtc.PeerConnection
	channel *webrtc.DataChannel
	flow    flow

	opened  atomic.Bool // stays set when the link closes
	failure atomic.Pointer[error]

	remote     string   // the last description that was applied
	candidates []string // the peer's for it, or those that came before the first
	local      gathering

	restarted    time.Time
	iceChanged   chan struct{} // ICE has changed its state
	watching     sync.WaitGroup
	stopWatching context.CancelFunc
}

func newLink(owner *Conn, to rendezvous.Contact) (*link, error) {
	pc, err := owner.api.NewPeerConnection(owner.rtc)
	if err != nil {
		return nil, err
	}
	// Both ends create channel 0, which saves the round trip that would announce it.
	options := &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false)}
	limitRetries(options)
	channel, err := pc.CreateDataChannel("tandem", options)
	if err != nil {
		return nil, errors.Join(err, closePeerConnection(pc))
	}
	l := &link{
		peer: to.Peer, role: to.Role, visit: to.Visit, caller: to.Call, rtc: owner.rtc, iceChanged: make(chan struct{}, 1),
		owner: owner, pc: pc, channel: channel,
	}
	channel.OnMessage(l.receive)
	channel.OnOpen(func() {
		l.opened.Store(true)
		owner.wake()
	})
	pc.OnICECandidate(l.found)
	pc.OnICEConnectionStateChange(func(webrtc.ICEConnectionState) { wait.Nudge(l.iceChanged) })
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed {
			l.fail(errLinkFailed)
		}
	})
	ctx, cancel := context.WithCancel(context.Background())
	l.stopWatching = cancel
	l.watching.Go(func() { l.watch(ctx) })
	return l, nil
}

// fail keeps the first error, if err is one.
func (l *link) fail(err error) {
	if err != nil && l.failure.CompareAndSwap(nil, &err) {
		l.owner.wake()
	}
}

func (l *link) isOpen() bool { return l.channel.ReadyState() == webrtc.DataChannelStateOpen }

// close first waits briefly for what was sent to be acknowledged, because pion discards the rest.
func (l *link) close() {
	l.stopWatching()
	defer l.watching.Wait()
	deadline := time.Now().Add(flushTimeout)
	for l.isOpen() && l.channel.BufferedAmount() > 0 && time.Now().Before(deadline) {
		time.Sleep(flushCheckInterval)
	}
	_ = closePeerConnection(l.pc) // its errors only say that the peer closed first
}
