// Package peers holds a session's links: to the other members, to its upstream, and
// to the followers that it serves.
package peers

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire"
)

// Config is a Table's settings, and the parts that it builds on.
type Config struct {
	Relay          tandem.PeerID // NoPeer in a mesh
	InterruptAfter time.Duration
	DropAfter      time.Duration

	Endpoint *link.Endpoint
	Cadence  *timing.Cadence
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Members  *agree.Members
	Journal  *journal.Journal
}

// Table has at most one link to each peer id, and none to a lost member: members are
// lost through the table, which cuts the link in the same step.
type Table struct {
	cfg      Config
	all      List
	upstream *Peer
	orphaned bool

	turnLimit   time.Duration
	timeUpUntil time.Duration

	finishers  []*agree.Member
	dismissed  []dismissed
	spent      [64]uint64 // a ring of runs that have had their link
	spentCount int

	watcher  Watcher
	envelope []byte
}

// Watcher hears at once what the table learns of a member: Left when it is lost, and
// the kinds that Announce is given.
type Watcher interface {
	OnNews(kind tandem.EventKind, about *agree.Member)
}

// NewTable returns one without links.
func NewTable(cfg Config) *Table {
	return &Table{cfg: cfg, envelope: make([]byte, 0, tandem.MaxPacket)}
}

// Watch sets the table's one watcher.
func (t *Table) Watch(watcher Watcher) { t.watcher = watcher }

func (t *Table) now() time.Duration { return t.cfg.Endpoint.Now() }

// All returns the links. A loop over them may close any.
func (t *Table) All() List { return t.all }

// At returns the link to a peer id, or nil.
func (t *Table) At(id tandem.PeerID) *Peer {
	for _, p := range t.all {
		if p.ID() == id {
			return p
		}
	}
	return nil
}

// Of returns a member's link. It is nil for this peer, for a lost member, and behind a relay.
func (t *Table) Of(m *agree.Member) *Peer {
	if p := t.At(m.Peer()); p != nil && p.member == m {
		return p
	}
	return nil
}

// Upstream is the link to our relay or our host, or nil.
func (t *Table) Upstream() *Peer { return t.upstream }

// UpstreamID is NoPeer if there is none.
func (t *Table) UpstreamID() tandem.PeerID {
	if t.upstream == nil {
		return tandem.NoPeer
	}
	return t.upstream.ID()
}

// Meshed reports whether the match has no relay.
func (t *Table) Meshed() bool { return t.cfg.Relay == tandem.NoPeer }

// Orphaned reports whether this player's relay has gone.
func (t *Table) Orphaned() bool { return t.orphaned }

// add replaces any link to the same id.
func (t *Table) add(kind Kind, id tandem.PeerID, run uint64) *Peer {
	if old := t.At(id); old != nil {
		t.Close(old)
	}
	t.dismissed = slices.DeleteFunc(t.dismissed, func(d dismissed) bool { return d.ID() == id })
	now, complete := t.now(), t.cfg.Logs.Complete()
	p := &Peer{
		kind: kind, sendsAllSeats: id == t.cfg.Relay, openedAt: now, progressAt: now, detour: detour{directAt: now},
		complete: complete, ack: complete, Hashes: desync.NewTrack(complete),
	}
	p.Address = link.Unkeyed(id, run)
	p.Heard(now)
	t.all = append(t.all, p)
	return p
}

// AddUpstream opens the link to a relay or a host. run is 0 if it is not known.
func (t *Table) AddUpstream(id tandem.PeerID, run uint64) { t.upstream = t.add(Upstream, id, run) }

// AddMember gives a member its link: the one on which it has been following, or a new one.
func (t *Table) AddMember(m *agree.Member) *Peer {
	p := t.At(m.Peer())
	if p == nil || p.Run() != m.Run() {
		p = t.add(Member, m.Peer(), m.Run())
	}
	// Its host feeds it the frames up to the Join. After that, all do.
	complete := t.cfg.Logs.Complete()
	p.kind, p.member, p.follower, p.fedUntil, p.ack = Member, m, follower{}, complete, complete
	p.Hashes.Skip(complete)
	return p
}

// AddReturning opens a new relay's link to a player that holds so many complete frames.
func (t *Table) AddReturning(id tandem.PeerID, complete tandem.Frame) *Peer {
	p := t.add(Returning, id, 0)
	p.complete = complete
	return p
}

// ReplaceRelay links a player to another run of its relay, which holds acked of its entries.
func (t *Table) ReplaceRelay(run, ownRun uint64, acked tandem.Frame, how Arrival) {
	old := *t.upstream
	t.Spend(old.Run())
	t.AddUpstream(old.ID(), run)
	t.Greet(t.upstream, run, ownRun)
	t.upstream.ack, t.upstream.Hashes = acked, old.Hashes
	t.upstream.SetInterrupted(old.Interrupted())
	t.Heard(t.upstream, how)
}

// Clear forgets every link, before a match has begun.
func (t *Table) Clear() { t.all = nil }

// LinkMembers starts afresh, with a link to each of a new match's other members.
func (t *Table) LinkMembers() {
	t.Clear()
	for _, m := range t.cfg.Members.All() {
		if m != t.cfg.Members.Self() {
			t.AddMember(m)
		}
	}
}

// EnterMatch turns a joiner's links into a player's, now that it is a member. In a
// mesh its host becomes one member among the others.
func (t *Table) EnterMatch() {
	self, host := t.cfg.Members.Self(), t.upstream
	if host != nil {
		host.ack = self.From()
	}
	if !t.Meshed() {
		return
	}
	t.upstream = nil
	for _, m := range t.cfg.Members.All() {
		switch {
		case m == self:
		case m.Lost() || m.Peer() == self.Peer():
			t.Lose(m, wire.CauseUnknown)
		case host != nil && m.Peer() == host.ID() && m.Run() == host.Run():
			host.kind, host.member, host.complete = Member, m, max(host.complete, t.cfg.Logs.Complete())
		default:
			t.AddMember(m).ack = self.From()
		}
	}
	if host != nil && host.kind != Member {
		t.Close(host)
	}
	t.cfg.Members.Resettle()
}

// Greet gives a link the keys between the peer's run and ours.
func (t *Table) Greet(p *Peer, run, ownRun uint64) {
	p.Address, p.ownRun, p.greeted, p.calmSince = link.NewAddress(p.ID(), run, ownRun), ownRun, true, t.now()
	p.Capacity().StartAt(t.startRate())
}

// startRate is a new link's share of this machine's uplink, as far as that is known.
func (t *Table) startRate() int {
	if t.cfg.Life.Role() == lifecycle.Relay { // its own uplink is not the bottleneck
		return capacity.HomeRate
	}
	rate := capacity.HomeRate / len(t.all)
	for _, p := range t.all {
		if estimate := p.Capacity(); estimate.Tight(t.now()) {
			rate = min(rate, estimate.Rate())
		}
	}
	return rate
}

// uplinkQueue is the wait that our packets to the other players have in common.
// What a silent link last showed does not count.
func (t *Table) uplinkQueue() (wait time.Duration) {
	first := true
	for _, p := range t.all {
		if p.kind != Follower && p.Silence(t.now()) < time.Second && (first || p.Queue() < wait) {
			wait, first = p.Queue(), false
		}
	}
	return wait
}

// GreetHost is Greet for a follower's upstream, whose entries count from now on.
func (t *Table) GreetHost(run, ownRun uint64) {
	t.Greet(t.upstream, run, ownRun)
	t.upstream.sendsAllSeats = true
	t.upstream.Heard(t.now())
}

// Restart forgets all of a member's earlier run, before the match has begun.
func (t *Table) Restart(p *Peer) {
	t.Spend(p.Run())
	t.cfg.Members.Restarted(p.member)
	id, complete := p.ID(), t.cfg.Logs.Complete()
	*p = Peer{kind: Member, member: p.member, complete: complete, ack: complete, Hashes: desync.NewTrack(complete)}
	p.Address = link.Unkeyed(id, 0)
}

// AppendStats appends each link's figures. written is the length of a player's own logs.
func (t *Table) AppendStats(dst []tandem.PeerStats, written tandem.Frame, keeper *timing.Keeper) []tandem.PeerStats {
	for _, p := range t.all {
		stats := p.Stats()
		stats.Delay, stats.Detoured = p.reading.Delay(), t.hasThirdMember() && t.detouring(p)
		switch role := t.cfg.Life.Role(); {
		case p.kind == Follower || role == lifecycle.Relay:
			stats.UnackedFrames = int(max(t.cfg.Logs.Complete()-p.complete, 0))
		case role == lifecycle.Player:
			stats.UnackedFrames = int(max(written-p.ack, 0))
			stats.FrameAdvantage = keeper.Advantage(&p.reading, t.now(), p.RoundTrip())
		}
		dst = append(dst, stats)
	}
	return dst
}

// Close removes a link. For a member's, use Lose.
func (t *Table) Close(p *Peer) {
	t.all = slices.DeleteFunc(slices.Clone(t.all), func(other *Peer) bool { return other == p })
	if p.follower.Role == tandem.Watching {
		t.cfg.Journal.Notify(tandem.SpectatorLeft, p.ID())
	}
	if p == t.upstream {
		t.upstream = nil
	}
	*p = Peer{Link: link.Link{Address: p.Address}}
}

// Spend notes that a run has had its link, so that its late hellos open no other.
func (t *Table) Spend(run uint64) {
	t.spent[t.spentCount%len(t.spent)] = run
	t.spentCount++
}

// Spent reports whether a run is among the last that Spend was given.
func (t *Table) Spent(run uint64) bool { return slices.Contains(t.spent[:], run) }
