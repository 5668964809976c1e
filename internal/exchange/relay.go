package exchange

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// A relay is an engine without a game. It holds every log and the roster, settles
// drops by itself, and turns to a player for what needs a game or a log of its own:
// snapshots, hashes and Joins.

// adoptTerms takes from a player's hello what only a game can know.
func (e *Engine) adoptTerms(h *wire.Hello) {
	own, t := e.terms, &e.terms
	t.Mode, t.HashEvery, t.Start, t.StartHash = h.Terms.Mode, h.Terms.HashEvery, h.Terms.Start, h.Terms.StartHash
	if e.compareTerms(tandem.NoPeer, h, tandem.Playing) != nil {
		e.terms = own
		return
	}
	e.greeting.hasTerms, e.links = true, nil
	e.open(t.Start, t.StartHash, firstRoster(e.cfg.Match), nil)
	e.linkMembers()
}

// passOnMismatch shows the waiting players the terms of one who differs from them.
// It is done late, so that the one who differs may still restart with the right ones.
func (e *Engine) passOnMismatch() {
	i := slices.IndexFunc(e.links, func(l *link) bool { return l.differs != nil && !l.greeted })
	if i < 0 {
		return
	}
	odd, g := e.links[i], &e.greeting
	if g.mismatch == nil {
		g.mismatch, g.mismatchAt = e.compareTerms(odd.peer, odd.differs, tandem.Playing), e.now
	}
	for _, l := range e.links {
		if h := e.hello(l.run); l.greeted && odd.differs.Protocol == wire.Protocol {
			h.Terms, h.Settled = odd.differs.Terms, true
			e.send(l, h.Append(e.outbox.packet[:0]))
		}
	}
}

// anyPlayer returns the nearest member that is in good standing, or nil.
func (e *Engine) anyPlayer() *member {
	var nearest *link
	for _, l := range e.links {
		m := l.member
		if m == nil || l.interrupted || !l.hash.valid || e.seats[m.seats[0]].closed || m.from > e.complete {
			continue
		}
		if nearest == nil || l.meter.RoundTrip < nearest.meter.RoundTrip {
			nearest = l
		}
	}
	if nearest == nil {
		return nil
	}
	return nearest.member
}

func (e *Engine) orderSnapshot() {
	h := &e.hosting
	if h.asked != nil && h.asked.link != nil && !h.asked.link.interrupted {
		return
	}
	if h.asked = e.anyPlayer(); h.asked != nil {
		e.tell(h.asked, wire.Message{Topic: wire.TopicAskSnapshot})
	}
}

func (e *Engine) tendRelay() {
	alone := e.phase == running
	for p := range e.seats {
		if s := &e.seats[p]; len(s.batches) > 0 && !s.closed {
			e.spread(tandem.Player(p))
		}
	}
	for _, l := range e.links {
		alone = alone && l.member == nil
	}
	if alone {
		e.Leave()
	}
}

// route handles a message that reaches a relay.
func (e *Engine) route(from *link, m *wire.Message) bool {
	if from.member == nil {
		player := e.anyPlayer()
		if m.Topic == wire.TopicAskMarks && player != nil && e.now-from.follower.askedAt > time.Second/2 {
			from.follower.askedAt = e.now
			e.reply(address{player.link, from.peer}, *m)
		}
		return m.Topic == wire.TopicAskMarks
	}
	if m.Far == tandem.NoPeer {
		return e.onPlayerMessage(from.member, m)
	}
	if m.Topic < wire.TopicAskMarks || m.Topic > wire.TopicRepaired {
		return false
	}
	if to := e.linkAt(m.Far); to != nil && (to.member != nil || m.Topic == wire.TopicMarks) {
		e.reply(address{to, from.peer}, *m)
	} else if m.Topic == wire.TopicAskMarks {
		e.reply(address{from, m.Far}, wire.Message{Topic: wire.TopicMarks, Number: m.Number})
	}
	return true
}

func (e *Engine) onPlayerMessage(from *member, m *wire.Message) bool {
	switch h := &e.hosting; m.Topic {
	case wire.TopicKick:
		if target := e.memberNumbered(m.Number); target != nil {
			e.lose(target, wire.CauseKicked)
		}
		return true
	case wire.TopicSnapshot:
		s, err := wire.ParseSnapshot(m.Body)
		if err == nil && from == h.asked {
			if h.asked = nil; e.holds(s.Frame) && s.Frame <= e.complete+maxAhead {
				h.snapshot = &snapshot{frame: s.Frame, body: m.Body, takenAt: e.now}
			}
		}
		return err == nil
	}
	return false
}

func (e *Engine) memberNumbered(number uint64) *member {
	for _, m := range e.members {
		if uint64(m.number) == number {
			return m
		}
	}
	return nil
}

// announce emits an event about the peer of a link that the match depends on.
func (e *Engine) announce(kind tandem.EventKind, l *link) {
	if l.follower.role == tandem.Playing {
		e.spreadNews(kind, l.peer)
	}
}

// spreadNews emits an event, and in a relay passes it on to the players.
func (e *Engine) spreadNews(kind tandem.EventKind, peer tandem.PeerID) {
	e.notify(kind, peer)
	if m := e.memberAt(peer); m != nil && e.relaying() {
		e.broadcastNews(kind, m)
	}
}

func (e *Engine) broadcastNews(kind tandem.EventKind, about *member) {
	for _, l := range e.links {
		if l.follower.role != tandem.Watching {
			e.reply(address{l, tandem.NoPeer}, wire.Message{Topic: wire.TopicNews, Seat: tandem.Player(kind), Number: uint64(about.number)})
		}
	}
}

// onRelayMessage handles what a relay itself says to a player.
func (e *Engine) onRelayMessage(m *wire.Message) bool {
	switch m.Topic {
	case wire.TopicBatchHeld:
		if int(m.Seat) < len(e.seats) {
			e.seats[m.Seat].heldByAll, e.outbox.deliveredAt = wire.BatchID(m.Number), e.now
			return true
		}
	case wire.TopicAdmit:
		if join, err := wire.ParseJoin(m.Body); err == nil {
			e.sampler.join = &join
			return true
		}
	case wire.TopicNews:
		switch about, kind := e.memberNumbered(m.Number), tandem.EventKind(m.Seat); {
		case about == nil:
		case kind == tandem.Left && about != e.self:
			e.lose(about, wire.CauseQuit)
		case kind == tandem.Slowed || kind == tandem.Recovered,
			about != e.self && (kind == tandem.Interrupted || kind == tandem.Restored):
			e.notify(kind, about.peer)
		}
		return true
	}
	return false
}
