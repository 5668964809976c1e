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
)

const (
	maxQueuedPackets   = 512 // from one peer and not yet read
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
	inbox   chan tandem.Packet
	flow    flow

	opened  atomic.Bool // stays set when the link closes
	failure atomic.Pointer[error]

	remote     string   // the last description that was applied
	candidates []string // the peer's for it, or those that came before the first
	local      gathering

	restarted    time.Time
	troubled     chan struct{} // ICE has changed its state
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
		peer: to.Peer, role: to.Role, visit: to.Visit, caller: to.Call, rtc: owner.rtc, troubled: make(chan struct{}, 1),
		owner: owner, pc: pc, channel: channel, inbox: make(chan tandem.Packet, maxQueuedPackets),
	}
	channel.OnMessage(l.receive)
	channel.OnOpen(func() {
		l.opened.Store(true)
		owner.wake()
	})
	pc.OnICECandidate(l.found)
	pc.OnICEConnectionStateChange(func(webrtc.ICEConnectionState) { nudge(l.troubled) })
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

// receive makes room by dropping the oldest packet, since a newer one repeats what matters of it.
func (l *link) receive(m webrtc.DataChannelMessage) {
	now := time.Now()
	l.flow.heard(now)
	if m.IsString { // a knock
		return
	}
	if len(m.Data) > tandem.MaxPacket {
		l.owner.oversized.Add(1)
		return
	}
	packet := tandem.Packet{From: l.peer, Data: m.Data, At: now}
	for {
		select {
		case l.inbox <- packet:
			return
		default:
		}
		if _, ok := l.next(); ok {
			l.owner.overflowed.Add(1)
		}
	}
}

func (l *link) next() (tandem.Packet, bool) {
	select {
	case packet := <-l.inbox:
		return packet, true
	default:
		return tandem.Packet{}, false
	}
}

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
