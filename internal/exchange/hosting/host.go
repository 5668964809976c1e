// Package hosting serves spectators and joiners: it admits them, gives them a frame
// to start from, and gets joiners their seats. Any role can be a host.
package hosting

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// MaxDelay is the most by which a spectator's stream is held back.
	MaxDelay = 10 * time.Minute
	// MaxJoinTime is the most time that a joiner waits for its snapshot to advance, or, once it
	// has caught up, for a seat.
	MaxJoinTime = 5 * time.Minute

	snapshotLasts = 2 * time.Second
	// maxJoinDelay bounds how long a joiner waits for a lull in large commands.
	maxJoinDelay = 20 * time.Second
	proposalWait = 3 * time.Second
)

// Config is a Host's settings, and the parts that it builds on.
type Config struct {
	Rate pace.Rate
	// Options give Admit, MaxSpectators and SpectatorDelay.
	Options *tandem.Options

	Time    *link.Uptime
	Life    *lifecycle.State
	Logs    *seatlog.Set
	Members *agree.Members
	Peers   *peers.Table
	Mail    *peers.Mail
	Greeter *greet.Greeter
	Chain   *desync.Chain
	Journal *journal.Journal
}

// Source does for a host what takes a game or a seat. A relay has neither, and asks a player.
type Source interface {
	// TakeSnapshot returns no bytes if the snapshot will come later, by [Host.Offer].
	TakeSnapshot() (tandem.Frame, []byte)
	// Vouched reports whether the others bear out the state after so many frames, and Odd
	// whether they contradict ours.
	Vouched(tandem.Frame) bool
	Odd() bool
	// Propose gets a Join into a log.
	Propose(wire.Join)
}

// Host bounds what followers can cost: their number, the signatures checked in an
// Update, the snapshots taken, and how far behind they may fall. It hands on only a
// state that the others vouch for, and proposes one Join at a time.
type Host struct {
	cfg    Config
	proofs int // checked in this Update

	// The latest snapshot is shared, so that no follower can order one at will.
	snapshot      []byte
	snapshotFrame tandem.Frame
	snapshotAt    time.Duration
	vouched       bool
	orders        []order

	proposed   wire.Member // 1 + the member that the last proposal would make
	proposedAt time.Duration
}

// New returns a host without followers.
func New(cfg Config) *Host { return &Host{cfg: cfg} }

// Begin starts an Update.
func (h *Host) Begin() { h.proofs = 0 }

// Serve moves each follower on a step, and drops any peer that is too far behind.
func (h *Host) Serve(source Source) {
	h.tendSnapshot(source)
	for _, p := range h.cfg.Peers.All() {
		if p.Kind() != peers.Upstream && !p.NeedsSnapshot() && h.tooFarBehind(p) {
			h.cfg.Peers.Drop(p, wire.CauseExpelled)
		}
		if p.Kind() != peers.Follower {
			continue
		}
		if p.NeedsSnapshot() && source.Odd() { // it will find another host
			h.cfg.Peers.SayGoodbye(p)
			h.cfg.Peers.Close(p)
			continue
		}
		if p.NeedsSnapshot() && h.hasSnapshot(source) {
			p.Place(h.snapshotFrame, h.snapshot)
			p.NoteAdvance(h.cfg.Time.Now())
		}
		h.cfg.Mail.ReleaseSnapshot(p, h.cfg.Greeter.Terms().Start)
		if p.Ready() && !p.Interrupted() && !h.downloading(p) {
			h.propose(p, source)
		}
	}
}

// tooFarBehind reports whether keeping frames for p has come to cost too much. Frames that
// pass while a follower's snapshot is on its way do not count, as long as that advances.
func (h *Host) tooFarBehind(p *peers.Peer) bool {
	behind := h.cfg.Logs.Complete() - p.Complete()
	loading := !p.Placed() && h.cfg.Time.Now()-max(p.AdvancedAt(), p.OpenedAt()) < seatlog.SpareTime
	if p.Excused = min(p.Excused, behind); loading {
		p.Excused = behind
	}
	if behind <= seatlog.MinSpare {
		return false
	}
	allowed := p.Request().Delay + p.Excused + h.cfg.Rate.Frames(seatlog.SpareTime) + seatlog.MaxAhead
	return behind > allowed || p.Kind() == peers.Follower && h.cfg.Logs.Overfull()
}

// downloading reports whether a joiner has large commands to take in yet. With a seat it
// would hold up the match meanwhile.
func (h *Host) downloading(p *peers.Peer) bool {
	const large = 4 << 10
	size := h.cfg.Logs.ExtraBytes(p.Complete())
	for seat := range h.cfg.Logs.Seats() {
		for _, batch := range h.cfg.Logs.PendingBatches(seat) {
			if !h.cfg.Logs.Closed(seat) {
				size += len(batch.List)
			}
		}
	}
	return size > large && h.cfg.Time.Now()-p.ReadyAt() < maxJoinDelay || p.Queued() > large
}

// propose gets a Join for p into a log, once its seats are vacant.
func (h *Host) propose(p *peers.Peer, source Source) {
	roster, request, now := h.cfg.Logs.Roster(), p.Request(), h.cfg.Time.Now()
	pending := h.proposed > roster.Known && now-h.proposedAt < proposalWait
	if pending || h.cfg.Members.Unsettled() || h.cfg.Life.Leaving() {
		return
	}
	join := wire.Join{Member: roster.Known, Peer: p.ID(), Run: p.Run(), Key: request.Key, Seats: h.seatsFor(p.ID(), *request)}
	switch {
	case join.Seats == 0: // someone else was quicker
		h.cfg.Peers.SayGoodbye(p)
		h.cfg.Peers.Close(p)
	case seatlog.Fits(roster, join):
		join.Lead = h.leadFor(p)
		h.proposed, h.proposedAt = join.Member+1, now
		source.Propose(join)
	}
}

// leadFor allows four round trips: the Join must reach everyone and be acknowledged,
// the joiner must hear of it and greet the members, and its first inputs must reach them.
func (h *Host) leadFor(joiner *peers.Peer) int {
	var trip time.Duration
	for _, p := range h.cfg.Peers.All() {
		if p.Kind() == peers.Member || p == joiner {
			trip = max(trip, p.RoundTrip()+2*p.Jitter())
		}
	}
	return int(min(h.cfg.Rate.Frames(4*trip+300*time.Millisecond)+6, wire.MaxLead))
}
