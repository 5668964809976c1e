package exchange

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// A peer that loses a member stops listening to it for good, and tells the others,
// who do the same and forward whatever entries of it someone lacks. The match runs
// on until all are stuck on the first frame that nobody has. A peer closes the
// seat on that frame when every member that it still listens to has reported
// being stuck there, listening to exactly the same members.
//
// That is safe: after those reports, the set of them takes entries only from each
// other, and none has the entry, so none ever will. Being stuck on one frame, they
// also have one roster, so no newcomer is left out of the count. If another member
// is lost meanwhile, the sets change, and the reports are simply taken again.
type drops struct {
	unsettled bool // some lost member's seat may be open
	orphaned  bool // the relay is gone

	view       wire.View
	viewUntil  time.Duration
	lastEnd    tandem.Frame // 1 + the latest frame on which a lost member's seat closed
	stuckAt    tandem.Frame
	stuckSince time.Duration
	silenced   int // members that timed out since the sides were last counted
}

const (
	viewLingers  = time.Second
	maxDismissed = tandem.MaxPlayers
)

var reasons = [...]tandem.Reason{
	wire.CauseUnknown: tandem.TimedOut, wire.CauseSilent: tandem.TimedOut, wire.CauseExpelled: tandem.TimedOut,
	wire.CauseQuit: tandem.Quit, wire.CauseKicked: tandem.Kicked,
}

// lose stops listening to m.
func (e *Engine) lose(m *member, cause wire.Cause) {
	m.cause = max(m.cause, cause)
	if m.lost {
		return
	}
	d := &e.drops
	m.lost, d.unsettled, d.viewUntil = true, true, e.now+viewLingers
	if s := &e.seats[m.seats[0]]; s.holder == m && s.closed {
		d.lastEnd = max(d.lastEnd, s.end+1)
	} else if s.holder == m && reasons[cause] == tandem.TimedOut {
		d.silenced++
	}
	if l := m.link; l != nil {
		greeted := l.greeted
		e.greeting.spend(l.run)
		e.removeLink(l)
		if greeted {
			e.dismissed = append(e.dismissed[max(len(e.dismissed)+1-maxDismissed, 0):], l)
		}
	}
	if e.relaying() {
		e.broadcastNews(tandem.Left, m)
	}
}

// loseRelay leaves this peer on its own.
func (e *Engine) loseRelay() {
	e.removeLink(e.upstream)
	if e.phase < running {
		e.Fail(fmt.Errorf("%w: the relay, peer %d, went away before every player had reached it", tandem.ErrTimeout, e.terms.Relay))
	}
	e.drops.orphaned = true
	for _, m := range e.members {
		if m != e.self {
			e.lose(m, wire.CauseSilent)
		}
	}
}

// Kick drops the peer that holds a seat.
func (e *Engine) Kick(p tandem.Player) error {
	if err := e.playing(); err != nil && (!e.relaying() || e.err != nil) {
		return err
	}
	switch {
	case p < 0 || int(p) >= len(e.seats) || e.seats[p].closed:
		return fmt.Errorf("there is no player %d", p)
	case e.seats[p].holder == e.self:
		return fmt.Errorf("player %d is this peer's own; use Leave", p)
	case e.upstream != nil:
		e.post(e.upstream, wire.Message{Topic: wire.TopicKick, Far: tandem.NoPeer, Number: uint64(e.seats[p].holder.number)})
	default:
		e.lose(e.seats[p].holder, wire.CauseKicked)
	}
	return nil
}

// settle closes the lost members' seats on which there is agreement.
func (e *Engine) settle() {
	d := &e.drops
	if e.following() || e.upstream != nil {
		d.unsettled = false // upstream decides
		return
	}
	for progress := true; progress; {
		progress, d.unsettled = false, false
		e.refreshView()
		for p := range e.seats {
			s := &e.seats[p]
			if s.holder == nil || !s.holder.lost {
				continue
			}
			// All entries pass through a relay, so nobody can hold more than it does.
			if !s.closed && (e.relaying() || s.log.Next() == e.complete && e.allStuck(tandem.Player(p))) {
				e.close(s, reasons[s.holder.cause])
				progress = true
			}
			if d.unsettled = d.unsettled || !s.closed; s.closed {
				d.lastEnd = max(d.lastEnd, s.end+1)
			}
		}
		e.extendComplete()
	}
}

func (e *Engine) allStuck(p tandem.Player) bool {
	stuck := func(want wire.Want) bool {
		return want.Seat == p && want.Held == e.complete && reasons[want.Cause] == reasons[e.seats[p].holder.cause]
	}
	for _, m := range e.members {
		if l := m.link; l != nil && (l.viewAt != e.complete || !slices.Equal(l.view.Alive, e.drops.view.Alive) || !slices.ContainsFunc(l.view.Wants, stuck)) {
			return false
		}
	}
	return true
}

func (e *Engine) refreshView() {
	v := &e.drops.view
	v.Known, v.Alive, v.Wants = e.roster.Known, v.Alive[:0], v.Wants[:0]
	for _, m := range e.members {
		if !m.lost {
			v.Alive = append(v.Alive, m.number)
		}
	}
	for p := range e.seats {
		if s := &e.seats[p]; !s.closed && s.holder.lost {
			v.Wants = append(v.Wants, wire.Want{Seat: tandem.Player(p), Held: s.log.Next(), Cause: s.holder.cause})
		}
	}
}

// showsView reports whether l's next packet carries our view, and if so puts it there.
//
// A joiner always gets it. Frames that its host's side alone has agreed on then
// come with the news of who is not on that side.
func (e *Engine) showsView(l *link) bool {
	d := &e.drops
	due := l.member != nil && (d.unsettled || e.now < d.viewUntil || l.complete < max(d.lastEnd, l.fedUntil)) || l.follower.role == tandem.Joining
	if !due || !e.meshed() || e.self == nil {
		return false
	}
	if !e.outbox.viewReady {
		e.refreshView()
		e.outbox.frame.View, e.outbox.viewReady = d.view, true
	}
	return true
}

// onView adopts the losses of l, which sent v when it was complete up to at.
func (e *Engine) onView(l *link, v *wire.View, at tandem.Frame) {
	if !l.greeted {
		return
	}
	dropped := func(m *member) bool { return m != e.self && m.number < v.Known && !slices.Contains(v.Alive, m.number) }
	causeOf := func(m *member) (cause wire.Cause) {
		for _, want := range v.Wants {
			if slices.Contains(m.seats, want.Seat) && e.seats[want.Seat].holder == m {
				cause = max(cause, want.Cause)
			}
		}
		return cause
	}
	for _, m := range e.members {
		// One of the two must go, and the fault is with the one that cannot hear.
		if l.member != nil && dropped(m) && causeOf(m) == wire.CauseSilent && e.hearsWell(m) {
			e.lose(l.member, wire.CauseExpelled)
			return
		}
	}
	for _, m := range e.members {
		if dropped(m) {
			if cause := causeOf(m); cause != wire.CauseSilent {
				e.lose(m, cause)
			} else {
				e.lose(m, wire.CauseExpelled) // now that two agree, nobody may object
			}
		}
	}
	if l.member != nil && at >= l.viewAt {
		l.view = wire.View{Known: v.Known, Alive: append(l.view.Alive[:0], v.Alive...), Wants: append(l.view.Wants[:0], v.Wants...)}
		l.viewAt, l.wanting = at, len(v.Wants) > 0
	}
}

func (e *Engine) hearsWell(m *member) bool {
	l := m.link
	return l != nil && l.greeted && e.now-l.calmSince >= e.cfg.DropAfter && e.now-l.heardAt <= 6*e.quietest()+2*l.meter.Jitter
}

// dismiss tells a lost member that still speaks that it was dropped.
func (e *Engine) dismiss(peer tandem.PeerID, carrier *link) {
	for _, l := range e.dismissed {
		if l.peer != peer || e.now-l.dismissedAt < e.outbox.period {
			continue
		}
		l.dismissedAt = e.now
		e.refreshView()
		packet := e.drops.view.Alive.Append(append(e.outbox.packet[:0], byte(wire.KindDismissal)))
		if e.sampler.closed {
			packet = append(packet[:0], byte(wire.KindGoodbye)) // one who is leaving ends nobody's match
		}
		packet = l.sendKey.Seal(packet)
		if e.sendTo(peer, packet); carrier != nil {
			e.enclose(carrier, wire.KindDetour, peer, packet)
		}
	}
}

func (e *Engine) onDismissal(l *link, body []byte) bool {
	theirs, err := wire.ParseMembers(body)
	if err != nil || l.follower.role != tandem.Playing {
		return false
	}
	l.dismissesUs = true
	ours, undecided := 1, false
	for _, m := range e.members {
		if m.link == nil || m.link.dismissesUs || m.link.interrupted {
			continue
		}
		if slices.Contains(theirs, m.number) {
			undecided = true
		} else {
			ours++
		}
	}
	switch {
	case e.exit.reached || e.phase == parting:
		e.part(l, wire.CauseQuit)
	case l.member != nil && (ours > len(theirs) || e.relaying()):
		e.lose(l.member, wire.CauseExpelled) // a smaller side cannot end a larger one's match
	case undecided: // one that l counts on its side still talks to us, and may object
	case e.exit.begun && !e.exit.finished:
		e.Fail(tandem.ErrEnded)
	default:
		e.Fail(fmt.Errorf("%w by peer %d", tandem.ErrDropped, l.peer))
	}
	return true
}

// breakDeadlock drops the members that go on talking but have held up the match for
// longer than any timeout explains.
func (e *Engine) breakDeadlock() {
	d := &e.drops
	if d.stuckAt != e.complete || e.upstream != nil || e.following() || e.exit.reached || e.inbox.hitched {
		d.stuckAt, d.stuckSince = e.complete, e.now
	}
	if e.now-d.stuckSince < 4*e.cfg.DropAfter+e.cfg.ConnectTimeout {
		return
	}
	d.stuckSince = e.now
	for _, l := range e.links {
		if m := l.member; m != nil && (e.ackFor(l) == e.complete && !e.seats[m.seats[0]].closed || d.unsettled && l.viewAt != e.complete) {
			e.lose(m, wire.CauseExpelled)
		}
	}
}

// countSides says so if the members that timed out were at least half of the match.
func (e *Engine) countSides() {
	d := &e.drops
	if d.silenced == 0 || d.unsettled {
		return
	}
	side := 0
	for _, m := range e.members {
		if m.link != nil && m.link.interrupted {
			return // it may be about to follow them
		}
		if !m.lost && !e.seats[m.seats[0]].closed {
			side++
		}
	}
	if side <= d.silenced && e.self != nil && !e.exit.begun && e.upstream == nil {
		e.notify(tandem.Minority, tandem.NoPeer)
	}
	d.silenced = 0
}
