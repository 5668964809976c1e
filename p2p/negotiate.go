package p2p

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const maxCandidates = 64 // from one peer for one description

var (
	iceUser        = regexp.MustCompile(`a=ice-ufrag:\S+`) // differs between two runs of ICE
	candidateLine  = regexp.MustCompile(`candidate:[^\r\n]+`)
	relatedAddress = regexp.MustCompile(`raddr \S+ rport \d+`) // the address behind a TURN candidate

	// A path's number ends the text of each of its signals, as an attribute that WebRTC
	// skips. So every release of the server passes it on, and every release of a peer can read the rest.
	pathNumber = regexp.MustCompile(`(?:a=tandem-path:| tandem-path )(\d{1,9})(?:\r\n)?$`)
)

// takeNumber removes a signal's path number and returns it, or 0 and false if it has none.
func takeNumber(s *rendezvous.Signal) (number int, found bool) {
	for _, text := range []*string{&s.Offer, &s.Answer, &s.Candidate} {
		if match := pathNumber.FindStringSubmatch(*text); match != nil {
			*text = strings.TrimSuffix(*text, match[0])
			number, err := strconv.Atoi(match[1])
			return number, err == nil
		}
	}
	return 0, false
}

func hideRelatedAddress(sdp string) string {
	return relatedAddress.ReplaceAllString(sdp, "raddr 0.0.0.0 rport 0")
}

func (p *path) signal(s rendezvous.Signal) {
	s.Peer, s.Visit = p.link.peer, p.link.visit
	text, tag := &s.Candidate, " tandem-path %d"
	if s.Offer != "" {
		text, tag = &s.Offer, "a=tandem-path:%d\r\n"
	} else if s.Answer != "" {
		text, tag = &s.Answer, "a=tandem-path:%d\r\n"
	}
	if p.hidden() {
		*text = hideRelatedAddress(*text)
	}
	*text += fmt.Sprintf(tag, p.number)
	// The server would cut this client off. Only a repeat on a machine with very many addresses is so large.
	if len(*text) <= rendezvous.MaxDescription {
		p.link.owner.server.send(rendezvous.Message{Signal: &s})
	}
}

// gathering is this end's candidates on their way to the peer.
type gathering struct {
	mu      sync.Mutex
	holding bool
	held    []string
}

func (p *path) found(c *webrtc.ICECandidate) {
	if c == nil {
		return
	}
	g, candidate := &p.local, c.ToJSON().Candidate
	g.mu.Lock()
	holding := g.holding
	if holding {
		g.held = append(g.held, candidate)
	}
	g.mu.Unlock()
	if !holding {
		p.signal(rendezvous.Signal{Candidate: candidate})
	}
}

// holdCandidates keeps new candidates behind the description that they belong to.
// A peer that got them first would have no path to give them to.
func (p *path) holdCandidates() (release func()) {
	g := &p.local
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holding = true
	return func() {
		g.mu.Lock()
		held := g.held
		g.holding, g.held = false, nil
		g.mu.Unlock()
		for _, candidate := range held {
			p.signal(rendezvous.Signal{Candidate: candidate})
		}
	}
}

func (p *path) offer() error {
	defer p.holdCandidates()()
	offer, err := p.pc.CreateOffer(nil)
	if err == nil {
		err = p.pc.SetLocalDescription(offer)
	}
	if err != nil {
		return fmt.Errorf("making an offer: %w", err)
	}
	p.signal(rendezvous.Signal{Offer: offer.SDP})
	return nil
}

func (p *path) answer(offer string) error {
	defer p.holdCandidates()()
	if err := p.accept(webrtc.SDPTypeOffer, offer); err != nil {
		return err
	}
	answer, err := p.pc.CreateAnswer(nil)
	if err == nil {
		err = p.pc.SetLocalDescription(answer)
	}
	if err != nil {
		return fmt.Errorf("making an answer: %w", err)
	}
	p.signal(rendezvous.Signal{Answer: answer.SDP})
	return nil
}

// repeat sends this end's description again, which by now holds all its candidates.
func (p *path) repeat() {
	switch description := p.pc.LocalDescription(); {
	case description == nil:
	case p.link.caller:
		p.signal(rendezvous.Signal{Offer: description.SDP})
	default:
		p.signal(rendezvous.Signal{Answer: description.SDP})
	}
}

// negotiate takes the peer's signals in any order and any number of times.
func (p *path) negotiate(s rendezvous.Signal) error {
	switch {
	case s.Candidate != "":
		p.addCandidate(s.Candidate)
	case p.repeats(s.Answer):
		p.addCandidatesIn(s.Answer)
	case p.repeats(s.Offer):
		p.addCandidatesIn(s.Offer)
		if !p.link.caller && !p.openFor(0) { // the answer may have been lost
			p.repeat()
		}
	case s.Answer != "" && p.link.caller && p.remote == "":
		return p.accept(webrtc.SDPTypeAnswer, s.Answer)
	case s.Offer != "" && !p.link.caller:
		return p.answer(s.Offer)
	}
	return nil
}

// repeats reports whether sdp is of the run of ICE that has been applied already.
func (p *path) repeats(sdp string) bool {
	return sdp != "" && p.remote != "" && iceUser.FindString(sdp) == iceUser.FindString(p.remote)
}

func (p *path) addCandidatesIn(sdp string) {
	for _, candidate := range candidateLine.FindAllString(sdp, maxCandidates) {
		p.addCandidate(candidate)
	}
}

func (p *path) accept(kind webrtc.SDPType, sdp string) error {
	if err := p.pc.SetRemoteDescription(webrtc.SessionDescription{Type: kind, SDP: sdp}); err != nil {
		return fmt.Errorf("reading its %v: %w", kind, err)
	}
	var early []string
	if p.remote == "" {
		early = p.candidates
	}
	p.remote, p.candidates = sdp, nil
	for _, candidate := range early {
		p.addCandidate(candidate)
	}
	return nil
}

func (p *path) addCandidate(candidate string) {
	if len(p.candidates) == maxCandidates || slices.Contains(p.candidates, candidate) {
		return
	}
	p.candidates = append(p.candidates, candidate)
	if p.remote == "" {
		return
	}
	// One unusable candidate is no failure, since another may work.
	_ = p.pc.AddICECandidate(webrtc.ICECandidateInit{Candidate: candidate, SDPMLineIndex: new(uint16(0))})
}
