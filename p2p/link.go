package p2p

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/rendezvous"
)

const (
	maxBufferedBytes   = 64 << 10 // sent to one peer and not yet acknowledged
	maxQueuedPackets   = 512      // from one peer and not yet read
	maxCandidates      = 64       // from one peer for one description
	flushTimeout       = 400 * time.Millisecond
	flushCheckInterval = 5 * time.Millisecond
)

var (
	errNotOpen    = errors.New("p2p: the link to that peer is not open")
	errCongested  = errors.New("p2p: too much is buffered for that peer")
	errLinkFailed = errors.New("no network path to it works")
)

// link is the data channel to one peer. One goroutine negotiates it; any may send.
type link struct {
	peer    tandem.PeerID
	role    rendezvous.Role
	visit   int
	owner   *Conn
	pc      *webrtc.PeerConnection
	channel *webrtc.DataChannel
	inbox   chan tandem.Packet

	opened  atomic.Bool // stays set when the link closes
	failure atomic.Pointer[error]

	remote     string   // the last description that was applied
	early      []string // candidates that came before it
	candidates int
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
		peer: to.Peer, role: to.Role, visit: to.Visit,
		owner: owner, pc: pc, channel: channel, inbox: make(chan tandem.Packet, maxQueuedPackets),
	}
	channel.OnMessage(l.receive)
	channel.OnOpen(func() {
		l.opened.Store(true)
		owner.wake()
	})
	pc.OnICECandidate(func(c *webrtc.ICECandidate) {
		if c != nil {
			l.signal(rendezvous.Signal{Candidate: c.ToJSON().Candidate})
		}
	})
	pc.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed {
			l.fail(errLinkFailed)
		}
	})
	return l, nil
}

func (l *link) signal(s rendezvous.Signal) {
	s.Peer, s.Visit = l.peer, l.visit
	l.owner.server.send(rendezvous.Message{Signal: &s})
}

// fail keeps the first error, if err is one.
func (l *link) fail(err error) {
	if err != nil && l.failure.CompareAndSwap(nil, &err) {
		l.owner.wake()
	}
}

func (l *link) offer() error {
	offer, err := l.pc.CreateOffer(nil)
	if err == nil {
		err = l.pc.SetLocalDescription(offer)
	}
	if err != nil {
		return fmt.Errorf("making an offer: %w", err)
	}
	l.signal(rendezvous.Signal{Offer: offer.SDP})
	return nil
}

func (l *link) answer() error {
	answer, err := l.pc.CreateAnswer(nil)
	if err == nil {
		err = l.pc.SetLocalDescription(answer)
	}
	if err != nil {
		return fmt.Errorf("making an answer: %w", err)
	}
	l.signal(rendezvous.Signal{Answer: answer.SDP})
	return nil
}

// negotiate takes the peer's signals in any order and any number of times.
func (l *link) negotiate(s rendezvous.Signal) error {
	offering := l.pc.SignalingState() == webrtc.SignalingStateHaveLocalOffer
	switch {
	case s.Candidate != "":
		l.addCandidate(s.Candidate)
	case s.Answer != "" && s.Answer != l.remote && offering:
		return l.accept(webrtc.SDPTypeAnswer, s.Answer)
	case s.Offer != "" && s.Offer != l.remote && !offering:
		if err := l.accept(webrtc.SDPTypeOffer, s.Offer); err != nil {
			return err
		}
		return l.answer()
	}
	return nil
}

func (l *link) accept(kind webrtc.SDPType, sdp string) error {
	if err := l.pc.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: sdp}); err != nil {
		return fmt.Errorf("reading its %v: %w", kind, err)
	}
	early := l.early
	l.remote, l.early, l.candidates = sdp, nil, 0
	for _, candidate := range early {
		l.addCandidate(candidate)
	}
	return nil
}

func (l *link) addCandidate(candidate string) {
	if l.candidates == maxCandidates {
		return
	}
	l.candidates++
	if l.remote == "" {
		l.early = append(l.early, candidate)
		return
	}
	// One unusable candidate is no failure, since another may work.
	_ = l.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16(0))})
}

// progress says how far a link that has not opened has come.
func (l *link) progress() string {
	switch state := l.pc.ICEConnectionState(); {
	case l.remote == "":
		return "it sent no offer or answer"
	case state == webrtc.ICEConnectionStateConnected || state == webrtc.ICEConnectionStateCompleted:
		return "ICE found a path, but the handshake on it did not finish"
	case l.owner.loopback:
		return "ICE found no path, and with a loopback signal address it tries only this machine"
	case len(l.owner.rtc.ICEServers) == 0:
		return "ICE found no path, and the signal server names no STUN or TURN server"
	}
	return "ICE found no path"
}

func (l *link) isOpen() bool { return l.channel.ReadyState() == webrtc.DataChannelStateOpen }

func (l *link) send(packet []byte) error {
	switch {
	case !l.isOpen():
		return errNotOpen
	case l.channel.BufferedAmount()+uint64(len(packet)) > maxBufferedBytes:
		return errCongested
	}
	return l.channel.Send(packet)
}

// receive makes room by dropping the oldest packet, since a newer one repeats what matters of it.
func (l *link) receive(m webrtc.DataChannelMessage) {
	if len(m.Data) > tandem.MaxPacket {
		l.owner.oversized.Add(1)
		return
	}
	packet := tandem.Packet{From: l.peer, Data: m.Data, At: time.Now()}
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
	deadline := time.Now().Add(flushTimeout)
	for l.isOpen() && l.channel.BufferedAmount() > 0 && time.Now().Before(deadline) {
		time.Sleep(flushCheckInterval)
	}
	_ = closePeerConnection(l.pc) // its errors only say that the peer closed first
}
