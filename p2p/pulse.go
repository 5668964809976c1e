package p2p

import (
	"sync/atomic"
	"time"
)

// Text on a data channel is the link's own talk, which the game never sees. A question gets
// one of two answers. But for a gauge's, any other text shows only that the path works.
const (
	question     = "?"
	answerLinked = "+" // the sender has all the links that it needs to begin
	answerNotYet = "-"
)

// A browser's ICE takes 5 s and more to report a loss, and tells nothing of what the peer has
// acknowledged. So a page asks a silent peer, at each tick, and counts.
const (
	askAfter      = 300 * time.Millisecond
	maxUnanswered = 4
)

const falterAfter = 500 * time.Millisecond

// pulse is what has been heard on a path.
type pulse struct {
	unanswered atomic.Int32 // questions since anything was heard; only a page counts them
	awaited    atomic.Bool  // the last question has had no answer
}

// say reports whether the text was sent.
func (p *path) say(text string) bool {
	return p.isOpen() && p.channel.BufferedAmount() < maxBufferedBytes && p.channel.SendText(text) == nil
}

func (p *path) ask() bool {
	p.pulse.awaited.Store(true)
	p.pulse.unanswered.Add(1)
	return p.say(question)
}

func (p *path) hear(text string) {
	switch {
	case text == question && p.link.owner.linked.Load():
		p.say(answerLinked)
	case text == question:
		p.say(answerNotYet)
	case text == answerLinked || text == answerNotYet:
		p.pulse.awaited.Store(false)
		if text == answerLinked && !p.link.peerLinked.Swap(true) {
			p.link.owner.wake()
		}
	default:
		p.hearGauge(text)
	}
}

// takePulse is called at each tick.
func (p *path) takePulse() {
	if inBrowser && p.link.heals.Load() && p.flow.silence(time.Now()) >= askAfter {
		p.ask()
	}
}

// works reports whether an open path is hearing its peer.
func (p *path) works() bool {
	return p.isOpen() && p.routed() && p.pulse.unanswered.Load() <= maxUnanswered
}

// faltering reports whether the peer has owed an acknowledgement or an answer for a while.
func (p *path) faltering() bool {
	owed := p.channel.BufferedAmount() > 0
	if inBrowser {
		owed = p.pulse.unanswered.Load() > 1
	}
	return owed && p.flow.silence(time.Now()) >= falterAfter
}
