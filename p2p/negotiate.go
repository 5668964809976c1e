package p2p

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const maxCandidates = 64 // from one peer for one description

var (
	iceUser        = regexp.MustCompile(`a=ice-ufrag:\S+`) // new with each restart
	candidateLine  = regexp.MustCompile(`candidate:[^\r\n]+`)
	relatedAddress = regexp.MustCompile(`raddr \S+ rport \d+`) // the address behind a TURN candidate
)

func hideRelatedAddress(sdp string) string {
	return relatedAddress.ReplaceAllString(sdp, "raddr 0.0.0.0 rport 0")
}

func isTURN(server webrtc.ICEServer) bool {
	return strings.HasPrefix(strings.ToLower(server.URLs[0]), "turn")
}

func (l *link) hidden() bool { return l.rtc.ICETransportPolicy == webrtc.ICETransportPolicyRelay }

func (l *link) signal(s rendezvous.Signal) {
	s.Peer, s.Visit = l.peer, l.visit
	if l.hidden() {
		s.Offer, s.Answer, s.Candidate = hideRelatedAddress(s.Offer), hideRelatedAddress(s.Answer), hideRelatedAddress(s.Candidate)
	}
	l.owner.server.send(rendezvous.Message{Signal: &s})
}

// gathering is this end's candidates on their way to the peer.
type gathering struct {
	mu        sync.Mutex
	addresses map[string]bool // since ICE last began
	holding   bool
	held      []string
}

// note reports whether address is new.
func (g *gathering) note(address string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	known := g.addresses[address]
	g.addresses[address] = true
	return !known
}

func (l *link) found(c *webrtc.ICECandidate) {
	if c == nil {
		return
	}
	g, candidate := &l.local, c.ToJSON().Candidate
	g.note(c.Address)
	g.mu.Lock()
	holding := g.holding
	if holding {
		g.held = append(g.held, candidate)
	}
	g.mu.Unlock()
	if !holding {
		l.signal(rendezvous.Signal{Candidate: candidate})
	}
}

// holdCandidates keeps new candidates behind the description that they belong to.
// A peer that got them first would forget them when it restarts ICE.
func (l *link) holdCandidates() (release func()) {
	g := &l.local
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holding, g.addresses = true, map[string]bool{}
	return func() {
		g.mu.Lock()
		held := g.held
		g.holding, g.held = false, nil
		g.mu.Unlock()
		for _, candidate := range held {
			l.signal(rendezvous.Signal{Candidate: candidate})
		}
	}
}

// offer begins the link or, if it has begun before, restarts ICE.
func (l *link) offer() error {
	defer l.holdCandidates()()
	offer, err := l.pc.CreateOffer(&webrtc.OfferOptions{ICERestart: l.remote != ""})
	if err == nil {
		err = l.pc.SetLocalDescription(offer)
	}
	if err != nil {
		return fmt.Errorf("making an offer: %w", err)
	}
	l.signal(rendezvous.Signal{Offer: offer.SDP})
	return nil
}

func (l *link) answer(offer string) error {
	defer l.holdCandidates()()
	if err := l.accept(webrtc.SDPTypeOffer, offer); err != nil {
		return err
	}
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

func (l *link) offering() bool { return l.pc.SignalingState() == webrtc.SignalingStateHaveLocalOffer }

// negotiate takes the peer's signals in any order and any number of times.
func (l *link) negotiate(s rendezvous.Signal) error {
	switch {
	case s.Candidate == askRestart:
		return l.restart()
	case s.Candidate != "":
		l.addCandidate(s.Candidate)
	case l.repeats(s.Answer):
		l.addCandidatesIn(s.Answer)
	case l.repeats(s.Offer):
		l.addCandidatesIn(s.Offer)
		if answer := l.pc.LocalDescription(); answer != nil && !l.caller && l.broken() { // it may have been lost
			l.signal(rendezvous.Signal{Answer: answer.SDP})
		}
	case s.Answer != "" && l.offering():
		return l.accept(webrtc.SDPTypeAnswer, s.Answer)
	case s.Offer != "" && !l.caller:
		return l.answer(s.Offer)
	}
	return nil
}

// repeats reports whether sdp is of the run of ICE that has been applied already.
func (l *link) repeats(sdp string) bool {
	return sdp != "" && l.remote != "" && iceUser.FindString(sdp) == iceUser.FindString(l.remote)
}

func (l *link) addCandidatesIn(sdp string) {
	for _, candidate := range candidateLine.FindAllString(sdp, maxCandidates) {
		l.addCandidate(candidate)
	}
}

func (l *link) accept(kind webrtc.SDPType, sdp string) error {
	if err := l.pc.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: sdp}); err != nil {
		return fmt.Errorf("reading its %v: %w", kind, err)
	}
	var early []string
	if l.remote == "" {
		early = l.candidates
	}
	l.remote, l.candidates = sdp, nil
	for _, candidate := range early {
		l.addCandidate(candidate)
	}
	return nil
}

func (l *link) addCandidate(candidate string) {
	if len(l.candidates) == maxCandidates || slices.Contains(l.candidates, candidate) {
		return
	}
	l.candidates = append(l.candidates, candidate)
	if l.remote == "" {
		return
	}
	// One unusable candidate is no failure, since another may work.
	_ = l.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16(0))})
}

// progress says how far a link that has not opened has come.
func (l *link) progress() string {
	switch {
	case l.remote == "":
		return "it sent no offer or answer"
	case l.hasPath():
		return "ICE found a path, but the handshake on it did not finish"
	case l.hidden():
		return "ICE found no path through the TURN server"
	case l.owner.loopback:
		return "ICE found no path, and with a loopback signal address it tries only this machine"
	case len(l.rtc.ICEServers) == 0:
		return "ICE found no path, and the signal server names no STUN or TURN server"
	}
	return "ICE found no path"
}
