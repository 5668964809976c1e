package greet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/wire"
)

// This is the handshake among players, and between a player and its relay. That of
// a follower is in packages following and hosting.

const mismatchLinger = 750 * time.Millisecond

// Mismatched reports whether the session is about to fail for a difference in terms.
func (g *Greeter) Mismatched() bool { return g.mismatch != nil }

// AllGreeted reports whether every link is.
func (g *Greeter) AllGreeted() bool {
	return !slices.ContainsFunc(g.cfg.Peers.All(), func(p *peers.Peer) bool { return !p.Greeted() })
}

// Repeat sends again the hellos that have no answer yet, and gives up in the end.
func (g *Greeter) Repeat() {
	const longestGap = 100 * time.Millisecond // the other end may have started, and be timing our silence
	life, now := g.cfg.Life, g.cfg.Endpoint.Now()
	relay := life.Role() == lifecycle.Relay
	for _, p := range g.cfg.Peers.All() {
		if !p.Greeted() && (!relay || p.Run() != 0) && p.Hello.Retry.Due(now, p.OpenedAt(), longestGap) { // a relay only answers
			g.SendHello(p, p.Run(), false)
		}
	}
	timedOut := life.Phase() == lifecycle.Connecting && now >= g.cfg.Options.ConnectTimeout
	if timedOut && relay {
		g.passOnMismatch()
	}
	switch {
	case g.mismatch != nil && now-g.mismatchAt >= mismatchLinger:
		life.Fail(g.mismatch)
	case g.mismatch == nil && timedOut && !g.AllGreeted():
		life.Fail(g.timeoutError())
	}
}

func (g *Greeter) timeoutError() error {
	var names []string
	for _, p := range g.cfg.Peers.All() {
		switch {
		case p.Greeted():
		case p.Hello.Refusal != wire.NotRefused:
			return fmt.Errorf("%w by peer %d: %v", tandem.ErrRefused, p.ID(), p.Hello.Refusal)
		default:
			names = append(names, fmt.Sprintf("peer %d", p.ID()))
		}
	}
	return fmt.Errorf("%w after %v: no answer from %s", tandem.ErrTimeout, g.cfg.Options.ConnectTimeout, strings.Join(names, ", "))
}

// passOnMismatch shows a relay's waiting players the terms of one who differs from them.
// It is done late, so that the one who differs may still restart with the right ones.
func (g *Greeter) passOnMismatch() {
	all := g.cfg.Peers.All()
	i := slices.IndexFunc(all, func(p *peers.Peer) bool { return p.Hello.Differs != nil && !p.Greeted() })
	if i < 0 {
		return
	}
	theirs := all[i].Hello.Differs
	g.noteMismatch(Compare(&g.terms, all[i].ID(), theirs, tandem.Playing))
	for _, p := range all {
		if p.Greeted() && theirs.Protocol == wire.Protocol {
			h := g.Hello(p.Run())
			h.Terms, h.Settled = theirs.Terms, true
			g.cfg.Peers.Send(p, h.Append(g.cfg.Endpoint.Buffer()))
		}
	}
}

func (g *Greeter) noteMismatch(mismatch *tandem.MismatchError) {
	if g.mismatch == nil {
		g.mismatch, g.mismatchAt = mismatch, g.cfg.Endpoint.Now()
	}
}

// OnRepeat takes another hello from a run that is greeted already.
func (g *Greeter) OnRepeat(p *peers.Peer, h *wire.Hello) {
	if wantsAnswer(h) {
		g.SendHello(p, h.Run, true)
	}
	// Our relay may be showing us another player's terms; see passOnMismatch.
	if p.Kind() == peers.Upstream && g.cfg.Life.Phase() == lifecycle.Priming && h.Echo == g.run {
		if mismatch := Compare(&g.terms, p.ID(), h, tandem.Playing); mismatch != nil {
			g.cfg.Life.Fail(mismatch)
		}
	}
}

// OnHello takes any other hello of a member, or of our relay.
func (g *Greeter) OnHello(p *peers.Peer, h *wire.Hello, how peers.Arrival) {
	life, echoed := g.cfg.Life, h.Echo == g.run
	connecting := life.Phase() == lifecycle.Connecting
	if h.Refusal != wire.NotRefused {
		if echoed {
			p.Hello.Refusal = h.Refusal
		}
		return
	}
	if !connecting && p.Run() != h.Run {
		if life.AtLimit() {
			g.cfg.Peers.Drop(p, wire.CauseQuit) // it has moved on to a rematch
		}
		if p.Kind() != peers.Upstream { // a new relay would take an answer for that of a new match
			g.TurnAway(p.ID(), h)
		}
		return
	}
	p.Expect(h.Run)
	// A member that enters later had its terms checked by its host.
	var mismatch *tandem.MismatchError
	if connecting {
		mismatch = Compare(&g.terms, p.ID(), h, tandem.Playing)
	}
	switch {
	case !echoed || mismatch == nil && g.withholdsSeats(p, h):
	case mismatch == nil:
		g.open(p, h)
		g.cfg.Peers.Heard(p, how)
	case life.Role() == lifecycle.Relay:
		p.Hello.Differs = h
	default:
		g.noteMismatch(mismatch)
	}
	switch {
	case h.Settled:
	case echoed && !g.knowsTerms: // so that it names the term that differs, and not one that we have yet to learn
		reply := g.Hello(h.Run)
		reply.Terms, reply.Settled = g.termsWith(h), true
		g.cfg.Peers.Send(p, reply.Append(g.cfg.Endpoint.Buffer()))
	default:
		g.SendHello(p, h.Run, echoed && !g.withholdsSeats(p, h))
	}
}

func (g *Greeter) open(p *peers.Peer, h *wire.Hello) {
	m := p.Member()
	if p.Greeted() {
		// The peer restarted while we were waiting. That is fine unless we hold its inputs.
		if m == nil || g.cfg.Logs.Held(m.Seats()[:1]) > g.cfg.Logs.Confirmed() {
			return
		}
		g.cfg.Peers.Restart(p)
	}
	g.cfg.Peers.Greet(p, h.Run, g.run)
	if p.Kind() == peers.Upstream {
		g.deadline = h.Deadline
		g.Seat(h.Seating)
	}
	p.Hello.Owns = h.Owns
	if m != nil && g.cfg.Life.Phase() == lifecycle.Connecting {
		g.cfg.Members.Identify(m, h.Run, h.Key)
	}
}
