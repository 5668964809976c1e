package exchange

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// A link is greeted once a hello arrives that echoes our run. Only such a hello
// is believed, so one that is left over from an earlier match can do no harm.
type greeting struct {
	// After a mismatch, hellos go on for a moment so that the other side sees it too.
	mismatch   *tandem.MismatchError
	mismatchAt time.Duration
	hasTerms   bool       // a relay has learnt the players' mode and start
	spent      [64]uint64 // runs that have had their link; their late hellos are ignored
	spentCount int
}

const mismatchLinger = 750 * time.Millisecond

// newRun picks an id from the caller's time, so that a seed still fixes every packet.
func (e *Engine) newRun() {
	seed := (&wire.Hello{Run: uint64(e.wall.UnixNano()), Echo: e.run ^ e.cfg.Nonce, Terms: e.terms, Role: e.cfg.Role}).Append(nil)
	e.run = digest.Chain(digest.State(seed), uint64(e.local)) | 1
	if e.self != nil {
		e.identify(e.self, e.run, e.publicKey())
	}
}

func (g *greeting) spend(run uint64) {
	g.spent[g.spentCount%len(g.spent)] = run
	g.spentCount++
}

func (e *Engine) ungreeted() (links []*link) {
	for _, l := range e.links {
		if !l.greeted {
			links = append(links, l)
		}
	}
	return links
}

// greet repeats the hellos that have no answer yet, and gives up in the end.
func (e *Engine) greet() {
	if e.following() || e.phase >= parting {
		return
	}
	missing := e.ungreeted()
	for _, l := range missing {
		if !e.relaying() || l.run != 0 {
			e.sendHello(l, l.run, false)
		}
	}
	if e.relaying() && e.phase == connecting && e.now >= e.cfg.ConnectTimeout {
		e.passOnMismatch()
	}
	if g := &e.greeting; g.mismatch != nil {
		if e.now-g.mismatchAt >= mismatchLinger {
			e.Fail(g.mismatch)
		}
	} else if e.phase == connecting && e.now >= e.cfg.ConnectTimeout && len(missing) > 0 {
		var names []string
		for _, l := range missing {
			if l.refusal != wire.NotRefused {
				e.Fail(fmt.Errorf("%w by peer %d: %v", tandem.ErrRefused, l.peer, l.refusal))
			}
			names = append(names, fmt.Sprintf("peer %d", l.peer))
		}
		e.Fail(fmt.Errorf("%w after %v: no answer from %s", tandem.ErrTimeout, e.cfg.ConnectTimeout, strings.Join(names, ", ")))
	}
}

func (e *Engine) hello(echo uint64) *wire.Hello {
	return &wire.Hello{Protocol: wire.Protocol, Run: e.run, Echo: echo, Terms: e.terms, Key: e.publicKey()}
}

func (e *Engine) sendHello(l *link, echo uint64, settled bool) {
	h := e.hello(echo)
	h.Settled, h.UsesSnapshot = settled, l.follower.bySnapshot
	if l.greeted {
		h.Run = l.ownRun
	}
	if e.relaying() && !e.greeting.hasTerms && !settled {
		h.Echo = 0 // it has no terms yet that should be believed
	}
	e.send(l, h.Append(e.outbox.packet[:0]))
}

// answer replies to a peer that has no link.
func (e *Engine) answer(to tandem.PeerID, h *wire.Hello, refusal wire.Refusal) {
	if !h.Settled && h.Refusal == wire.NotRefused {
		reply := e.hello(h.Run)
		// Two strangers must not answer each other for ever.
		reply.Refusal, reply.Settled = refusal, h.Role == tandem.Playing
		e.sendTo(to, reply.Append(e.outbox.packet[:0]))
	}
}

func (e *Engine) onHello(from tandem.PeerID, packet []byte, at time.Duration, carrier *link) bool {
	h, err := wire.ParseHello(packet)
	if err != nil {
		return false
	}
	l := e.linkAt(from)
	if l != nil && carrier != nil {
		l.detour.carrier, l.detour.carriedAt, l.detour.askedAt = carrier, at, at
	}
	switch {
	case l != nil && l.greeted && l.run == h.Run:
		if !h.Settled && h.Refusal == wire.NotRefused {
			e.sendHello(l, h.Run, true)
		}
		if l == e.upstream && e.phase == priming && h.Echo == e.run {
			if mismatch := e.compareTerms(from, h, tandem.Playing); mismatch != nil {
				e.Fail(mismatch) // with another player; see passOnMismatch
			}
		}
	case slices.Contains(e.greeting.spent[:], h.Run):
		return false
	case h.Role != tandem.Playing && (l == nil || l.member == nil || l.run != h.Run):
		e.onFollowerHello(from, h)
	case e.following():
		e.onHostHello(from, h)
	case l == nil || l.follower.role != tandem.Playing:
		e.answer(from, h, e.busyRefusal())
		return false
	default:
		e.onPlayerHello(l, h, at, carrier)
	}
	return true
}

func (e *Engine) busyRefusal() wire.Refusal {
	switch {
	case e.exit.begun:
		return wire.RefusedEnding
	case e.phase > connecting:
		return wire.RefusedRunning
	}
	return wire.NotRefused
}

// onPlayerHello greets a member, or the relay.
func (e *Engine) onPlayerHello(l *link, h *wire.Hello, at time.Duration, carrier *link) {
	if h.Refusal != wire.NotRefused {
		if h.Echo == e.run {
			l.refusal = h.Refusal
		}
		return
	}
	if e.phase > connecting && l.run != h.Run {
		if e.exit.reached {
			e.part(l, wire.CauseQuit) // it has moved on to a rematch
		}
		e.answer(l.peer, h, e.busyRefusal())
		return
	}
	if e.relaying() && !e.greeting.hasTerms && h.Echo == e.run {
		e.adoptTerms(h)
		l = e.linkAt(l.peer)
	}
	if !l.greeted {
		l.run = h.Run
	}
	// A member that enters later had its terms checked by its host.
	var mismatch *tandem.MismatchError
	if e.phase == connecting {
		mismatch = e.compareTerms(l.peer, h, tandem.Playing)
	}
	if h.Echo == e.run && mismatch == nil {
		e.greeted(l, h)
		e.heard(l, at, carrier)
	} else if h.Echo == e.run && !e.relaying() && e.greeting.mismatch == nil {
		e.greeting.mismatch, e.greeting.mismatchAt = mismatch, e.now
	}
	if h.Echo == e.run && mismatch != nil {
		l.differs = h
	}
	if !h.Settled {
		e.sendHello(l, h.Run, h.Echo == e.run)
	}
}

func (e *Engine) greeted(l *link, h *wire.Hello) {
	if l.greeted {
		// The peer restarted while we were waiting. That is fine unless we hold its inputs.
		if l.member == nil || e.seats[l.member.seats[0]].log.Next() > e.confirmed {
			return
		}
		e.greeting.spend(l.run)
		*l = link{peer: l.peer, member: l.member, complete: e.complete, ack: e.complete, agreed: e.complete, viewAt: -1}
	}
	l.run, l.ownRun, l.greeted, l.calmSince = h.Run, e.run, true, e.now
	l.sendKey, l.recvKey = wire.NewKey(e.run, h.Run), wire.NewKey(h.Run, e.run)
	if l.member != nil && e.phase == connecting {
		e.identify(l.member, h.Run, h.Key)
	}
}

// compareTerms returns the first difference that matters to a peer in this role.
func (e *Engine) compareTerms(peer tandem.PeerID, h *wire.Hello, role tandem.Role) *tandem.MismatchError {
	if h.Protocol != wire.Protocol {
		return &tandem.MismatchError{Peer: peer, Field: "protocol", Local: strconv.Itoa(wire.Protocol), Remote: strconv.Itoa(h.Protocol)}
	}
	theirs := describe(&h.Terms, role)
	for i, ours := range describe(&e.terms, role) {
		if ours != theirs[i] {
			return &tandem.MismatchError{Peer: peer, Field: ours.name, Local: ours.value, Remote: theirs[i].value}
		}
	}
	return nil
}

type term struct{ name, value string }

func describe(t *wire.Terms, role tandem.Role) []term {
	terms := []term{
		{"game", strconv.Quote(t.Game)},
		{"version", strconv.Quote(t.Version)},
		{"rate", strconv.Itoa(t.Rate)},
		{"seats", fmt.Sprint(t.Seats)},
		{"seed", strconv.FormatUint(t.Seed, 10)},
		{"setup", fmt.Sprintf("%d bytes with hash %016x", t.SetupSize, t.SetupHash)},
		{"hash interval", strconv.Itoa(t.HashEvery)},
	}
	if mode := t.Mode; role == tandem.Watching {
		if !takesTurns(mode) {
			mode = "real time" // rollback and lockstep confirm the same frames
		}
		terms = append(terms, term{"mode", strconv.Quote(mode)})
	} else {
		relay := "none"
		if t.Relay != tandem.NoPeer {
			relay = fmt.Sprintf("peer %d", t.Relay)
		}
		terms = append(terms, term{"mode", strconv.Quote(t.Mode)}, term{"relay", relay})
	}
	if role == tandem.Playing {
		terms = append(terms, term{"starting frame", fmt.Sprint(t.Start)}, term{"starting state", fmt.Sprintf("hash %016x", t.StartHash)})
	}
	return terms
}
