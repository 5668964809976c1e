package peers

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
)

// dismissed is a lost member, who is told so if it speaks.
type dismissed struct {
	link.Address
	member *agree.Member
	tellAt time.Duration // not before
}

const maxDismissed = tandem.MaxPlayers

// Drop ends a link because of what its peer did. For a follower's host, use Close.
func (t *Table) Drop(p *Peer, cause wire.Cause) {
	switch p.kind {
	case Member:
		t.Lose(p.member, cause)
	case Follower, Returning:
		t.Close(p)
	case Upstream:
		t.loseRelay()
	}
}

// Lose stops listening to a member, for good.
func (t *Table) Lose(m *agree.Member, cause wire.Cause) {
	if t.cfg.Members.Lose(m, cause, t.now()) {
		t.cut(m)
	}
}

// OnView adopts the losses of p, which sent v when it was complete up to at.
func (t *Table) OnView(p *Peer, v *wire.View, at tandem.Frame) {
	if !p.greeted {
		return
	}
	for _, m := range t.cfg.Members.OnView(p.member, v, at, t.now(), t) {
		t.cut(m)
	}
}

func (t *Table) cut(m *agree.Member) {
	if p := t.Of(m); p != nil {
		m.NoteHeld(p.complete)
		if p.greeted {
			kept := t.dismissed[max(len(t.dismissed)+1-maxDismissed, 0):]
			t.dismissed = append(kept, dismissed{Address: p.Address, member: m})
		}
		t.Spend(p.Run())
		t.Close(p)
	}
	t.tellWatcher(tandem.Left, m)
}

// loseRelay leaves this player on its own.
func (t *Table) loseRelay() {
	t.Close(t.upstream)
	if t.cfg.Life.Phase() < lifecycle.Running {
		t.cfg.Life.Fail(fmt.Errorf("%w: the relay, peer %d, went away before every player had reached it", tandem.ErrTimeout, t.cfg.Relay))
	}
	t.orphaned = true
	t.cfg.Members.Resettle() // the losses that the relay had yet to settle
	for _, m := range t.cfg.Members.All() {
		if m != t.cfg.Members.Self() {
			t.Lose(m, wire.CauseSilent)
		}
	}
}

// Finished says that the match is over, and which other members played its last frame.
func (t *Table) Finished(finishers []*agree.Member) { t.finishers = finishers }

// Dismiss tells a lost member that still speaks that it was dropped. A peer that has
// left its own seats before the finish ends nobody's match, and says goodbye instead.
func (t *Table) Dismiss(id tandem.PeerID, carrier *Peer, leftOwnSeats bool) {
	for i := range t.dismissed {
		if d := &t.dismissed[i]; d.ID() == id {
			t.dismiss(d, carrier, leftOwnSeats && !t.cfg.Life.Finished())
		}
	}
}

// dismiss says nothing to a member that was lost only after it had played the last
// frame. It was not dropped, and a goodbye would pass for our consent.
func (t *Table) dismiss(d *dismissed, carrier *Peer, goodbye bool) {
	if t.now() < d.tellAt || d.member.TimedOut() && slices.Contains(t.finishers, d.member) {
		return
	}
	d.tellAt = t.now() + t.cfg.Cadence.Period()
	packet := append(t.cfg.Endpoint.Buffer(), byte(wire.KindGoodbye))
	if !goodbye {
		packet = t.cfg.Members.View().Alive.Append(append(packet[:0], byte(wire.KindDismissal)))
	}
	packet = d.SendKey().Seal(packet)
	t.cfg.Endpoint.Send(d.ID(), packet)
	if carrier != nil {
		t.enclose(carrier, wire.KindDetour, d.ID(), packet)
	}
}

// SayGoodbye tells a greeted peer that this end of the link is done.
func (t *Table) SayGoodbye(p *Peer) {
	if p.greeted {
		t.Send(p, p.SendKey().Seal(append(t.cfg.Endpoint.Buffer(), byte(wire.KindGoodbye))))
	}
}

// SayGoodbyeToAll does so on every link. After a finish it also tells those who timed out,
// who may only be frozen, and would find nobody left to ask.
func (t *Table) SayGoodbyeToAll() {
	over := t.cfg.Life.Finished() || t.cfg.Life.Role() == lifecycle.Relay
	for i := range t.dismissed {
		if d := &t.dismissed[i]; over && d.member.TimedOut() {
			t.dismiss(d, nil, false)
		}
	}
	for _, p := range t.all {
		t.SayGoodbye(p)
	}
}

func (t *Table) tellWatcher(kind tandem.EventKind, about *agree.Member) {
	if t.watcher != nil {
		t.watcher.OnNews(kind, about)
	}
}
