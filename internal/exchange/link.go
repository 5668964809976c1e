package exchange

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/meter"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/link/stream"
	"github.com/tandem/tandem/internal/wire"
)

// link is the conversation with one run of another peer: a member, a follower
// that this peer serves, or its upstream.
type link struct {
	peer     tandem.PeerID
	member   *member
	follower follower
	// source means that the peer is, or was, our upstream, and may send any seat.
	source bool

	run, ownRun      uint64 // run is 0 until the peer is known
	greeted          bool
	sendKey, recvKey wire.Key
	differs          *wire.Hello  // its last, if the terms were not ours
	refusal          wire.Refusal // the last that it gave

	openedAt, heardAt time.Duration
	calmSince         time.Duration // when its last interruption ended
	interrupted       bool
	excused           bool // its present silence overlaps one of our own
	dismissesUs       bool
	dismissedAt       time.Duration
	detour            detour

	seq        uint8
	complete   tandem.Frame // what it holds of every seat
	ack        tandem.Frame // and of ours
	progressAt time.Duration
	fedUntil   tandem.Frame
	firstSpan  int // where to start when not all that it is owed fits

	meter    meter.Meter
	hasClock bool
	clock    pace.Position // its match clock at clockAt
	clockAt  time.Duration
	lead     int
	strain   int

	view    wire.View // its latest, as of viewAt
	viewAt  tandem.Frame
	wanting bool // the view's wants are not yet answered

	hash    sighting // waiting for our own, or, in a relay, the latest
	agreed  tandem.Frame
	rotated int // in a relay: whose hash it gets next

	out      stream.Sender
	in       stream.Receiver
	batches  []batchProgress // by seat; nil until needed
	receipts []receipt
}

func (e *Engine) linkAt(peer tandem.PeerID) *link {
	for _, l := range e.links {
		if l.peer == peer {
			return l
		}
	}
	return nil
}

// addLink replaces any link to peer.
func (e *Engine) addLink(peer tandem.PeerID, run uint64) *link {
	if old := e.linkAt(peer); old != nil {
		e.removeLink(old)
	}
	e.dismissed = slices.DeleteFunc(e.dismissed, func(l *link) bool { return l.peer == peer })
	l := &link{
		peer: peer, run: run, source: peer == e.terms.Relay,
		openedAt: e.now, heardAt: e.now, progressAt: e.now, detour: detour{directAt: e.now},
		complete: e.complete, ack: e.complete, agreed: e.complete, viewAt: -1,
	}
	e.links = append(e.links, l)
	return l
}

// removeLink leaves the old slice whole, so that loops over e.links may call it.
func (e *Engine) removeLink(l *link) {
	e.links = slices.DeleteFunc(slices.Clone(e.links), func(other *link) bool { return other == l })
	if l.follower.role == tandem.Watching {
		e.notify(tandem.SpectatorLeft, l.peer)
	}
	if l.member != nil {
		l.member.link = nil
	}
	if l == e.upstream {
		e.upstream = nil
	}
	*l = link{peer: l.peer, run: l.run, sendKey: l.sendKey, detour: l.detour, dismissedAt: -time.Hour}
}

// heard notes a valid packet, which came through carrier unless that is nil.
func (e *Engine) heard(l *link, at time.Duration, carrier *link) {
	l.heardAt, l.excused = max(l.heardAt, at), false
	if carrier == nil {
		l.detour.directAt = at
	} else {
		l.detour.carrier, l.detour.carriedAt = carrier, at
	}
	if l.interrupted {
		l.interrupted, l.calmSince = false, e.now
		e.announce(tandem.Restored, l)
	}
}

// watchLinks acts on silences.
func (e *Engine) watchLinks() {
	if e.phase == connecting && !e.following() || e.phase >= parting {
		return
	}
	var silent []*link
	for _, l := range e.links {
		// When we were frozen ourselves, the peer gets a moment to say whether it waited.
		if grace := e.cfg.DropAfter / 5; e.elapsed > e.cfg.DropAfter/2 && !l.excused {
			l.heardAt, l.excused = max(l.heardAt, e.now-e.cfg.DropAfter+grace), true
		}
		if !l.greeted && l.member != nil && e.mayNotKnow(l) {
			l.heardAt = e.now
		}
		patience := e.cfg.DropAfter
		if l == e.upstream && e.cfg.Role == tandem.Watching && e.phase == running {
			patience = min(patience, 2*e.cfg.InterruptAfter) // changing hosts costs nothing
		}
		if silence := e.now - l.heardAt; silence >= patience {
			silent = append(silent, l)
		} else if silence >= e.cfg.InterruptAfter && !l.interrupted && (l.greeted || l.member != nil) {
			l.interrupted = true
			e.announce(tandem.Interrupted, l)
		}
	}
	for _, l := range silent {
		e.part(l, wire.CauseSilent)
	}
	e.countSides()
}

// mayNotKnow reports whether l is a new member that may not have heard of its seat
// yet. Its host tells it only on every member's ack, which a silent one may have sent
// to us alone.
func (e *Engine) mayNotKnow(l *link) bool {
	silent := func(other *link) bool { return other.member != nil && other.greeted && other.interrupted }
	return l.member.from > 0 && (e.heldByAll() < l.fedUntil || slices.ContainsFunc(e.links, silent))
}

// part ends a link because of what its peer did.
func (e *Engine) part(l *link, cause wire.Cause) {
	switch {
	case l.member != nil:
		e.lose(l.member, cause)
	case l != e.upstream:
		e.removeLink(l)
	case e.following():
		e.loseHost(cause == wire.CauseQuit)
	default:
		e.loseRelay()
	}
}
