package peers

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/wire"
)

// Arrival is when and how a packet came.
type Arrival struct {
	At      time.Duration
	Untimed bool  // it may be far older than At
	Carrier *Peer // through which it made a detour, or nil
}

// Heard notes a valid packet.
func (t *Table) Heard(p *Peer, how Arrival) {
	p.Heard(how.At)
	p.excused = false
	if how.Carrier == nil {
		p.detour.directAt = how.At
	} else {
		p.detour.carrier, p.detour.carriedAt = how.Carrier, how.At
	}
	if p.SetInterrupted(false) {
		p.calmSince = t.now()
		t.announceLink(tandem.Restored, p)
	}
}

// OnHeader takes what a valid frame packet says of its sender and of the link.
func (t *Table) OnHeader(p *Peer, frame *wire.Frame, how Arrival) {
	t.Heard(p, how)
	p.CountSeq(frame.Seq)
	if frame.NeedsDetour {
		p.detour.askedAt = how.At
	}
	complete := frame.Complete
	if p.kind == Follower {
		complete = min(complete, t.cfg.Logs.Complete()) // it may have got more from an earlier host
	}
	if complete > p.complete {
		p.complete, p.progressAt = complete, t.now()
	}
	p.ack = max(p.ack, frame.Ack)
	if frame.HasTiming && !how.Untimed {
		var knownQueue time.Duration
		if p.kind == Follower {
			knownQueue = t.uplinkQueue()
		}
		// A follower has no say in the match's time.
		if sentAt, known := p.Observe(&frame.Timing, how.At, knownQueue); known && p.kind != Follower {
			p.reading.Update(&frame.Timing, sentAt)
		}
	}
}

// Silent tells the game of the links that have gone quiet, and returns those that
// have been so for too long. The caller must drop them.
func (t *Table) Silent() (silent []*Peer) {
	now, dropAfter := t.now(), t.cfg.DropAfter
	weFroze := t.cfg.Endpoint.Elapsed() > dropAfter/2
	for _, p := range t.all {
		// When we were frozen ourselves, the peer gets a moment to say whether it waited.
		if grace := dropAfter / 5; weFroze && !p.excused {
			p.Heard(now - dropAfter + grace)
			p.excused = true
		}
		if !p.greeted && p.kind == Member && t.mayNotKnowItsSeat(p) {
			p.Heard(now)
		}
		switch silence := p.Silence(now); {
		case silence >= t.patienceWith(p):
			silent = append(silent, p)
		case silence < t.cfg.InterruptAfter || !p.greeted && p.kind != Member:
		case p.SetInterrupted(true):
			t.announceLink(tandem.Interrupted, p)
		}
	}
	return silent
}

// SetSilences replaces the Config's InterruptAfter and DropAfter.
func (t *Table) SetSilences(interruptAfter, dropAfter time.Duration) {
	t.cfg.InterruptAfter, t.cfg.DropAfter = interruptAfter, dropAfter
}

func (t *Table) patienceWith(p *Peer) time.Duration {
	life := t.cfg.Life
	if p.kind == Upstream && life.Role() == lifecycle.Spectator && life.Phase() == lifecycle.Running {
		return min(t.cfg.DropAfter, 2*t.cfg.InterruptAfter) // changing hosts costs nothing
	}
	if t.Keeps(p) {
		return t.cfg.DropAfter + t.turnLimit
	}
	return t.cfg.DropAfter
}

// Missed reports whether p has been silent for longer than a few losses explain.
func (t *Table) Missed(p *Peer) bool {
	return p.Silence(t.now()) >= min(max(250*time.Millisecond, 2*t.gap(p)), t.cfg.DropAfter/2)
}

// Patience is how long a silent player is waited for at present.
func (t *Table) Patience() time.Duration {
	if t.now() < t.timeUpUntil {
		return t.cfg.DropAfter
	}
	return t.cfg.DropAfter + t.turnLimit
}

// KeepThroughTurns is for a match whose turns have a time limit. A silent peer on which
// the match depends is then kept for that much longer, or until [Table.TimeIsUp].
func (t *Table) KeepThroughTurns(limit time.Duration) { t.turnLimit = limit }

// TurnLimit is what KeepThroughTurns was given, or 0.
func (t *Table) TurnLimit() time.Duration { return t.turnLimit }

// TimeIsUp says that a turn's time, and then DropAfter, have passed. It holds for a moment.
func (t *Table) TimeIsUp() { t.timeUpUntil = t.now() + 250*time.Millisecond }

// Keeps reports whether a turn's time protects p at present.
func (t *Table) Keeps(p *Peer) bool {
	life := t.cfg.Life
	playing := p.kind != Follower && !t.Unmet(p) && !life.Role().Follows() && life.Phase() == lifecycle.Running
	return t.turnLimit > 0 && playing && t.now() >= t.timeUpUntil
}

// Unmet reports whether p is a member that joined after us, and has never been heard.
func (t *Table) Unmet(p *Peer) bool {
	self := t.cfg.Members.Self()
	return !p.greeted && p.kind == Member && (self == nil || p.member.Number() > self.Number())
}

// KeepsSilentPeer reports whether the match waits for a peer that Keeps protects.
func (t *Table) KeepsSilentPeer() bool {
	return t.turnLimit > 0 && slices.ContainsFunc(t.all, func(p *Peer) bool { return p.Interrupted() && t.Keeps(p) })
}

// mayNotKnowItsSeat reports whether p is a new member with good cause to be silent.
// Its host tells it of its seat only once every member has acknowledged the Join, and
// a member that has gone silent may have sent that ack to us alone.
func (t *Table) mayNotKnowItsSeat(p *Peer) bool {
	silentMember := func(other *Peer) bool { return other.kind == Member && other.greeted && other.Interrupted() }
	return p.member.From() > 0 && (t.heldByAll() < p.fedUntil || slices.ContainsFunc(t.all, silentMember))
}

// Contact implements [agree.Network].
func (t *Table) Contact(m *agree.Member) agree.Contact {
	p := t.Of(m)
	if p == nil {
		return agree.Contact{}
	}
	unbroken := t.now()-p.calmSince >= t.cfg.DropAfter
	justHeard := p.Silence(t.now()) <= 3*t.gap(p)+3*t.cfg.Cadence.MaxGap()+2*p.Jitter()
	return agree.Contact{Linked: true, Interrupted: p.Interrupted(), Steady: p.greeted && unbroken && justHeard}
}

// announceLink leaves out followers, as the match does not depend on them.
func (t *Table) announceLink(kind tandem.EventKind, p *Peer) {
	if p.kind != Follower {
		t.Announce(kind, p.ID())
	}
}

// Announce emits an event about a peer.
func (t *Table) Announce(kind tandem.EventKind, id tandem.PeerID) {
	t.cfg.Journal.Notify(kind, id)
	if m := t.cfg.Members.At(id); m != nil {
		t.tellWatcher(kind, m)
	}
}
