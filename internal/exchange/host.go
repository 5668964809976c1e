package exchange

import (
	"crypto/ed25519"
	"math/bits"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// follower is a host's record of a spectator or a joiner. Nothing in the match
// waits for one. On any other link it is the zero value.
type follower struct {
	role  tandem.Role
	delay tandem.Frame

	bySnapshot bool
	unplaced   bool      // its snapshot's frame is not chosen yet
	snapshot   *snapshot // chosen, but still withheld
	ticket     uint64    // of the snapshot, once posted

	key   wire.PublicKey
	seats int
	ready bool

	askedAt time.Duration // when a relay last passed on its question
}

type hosting struct {
	snapshot *snapshot // the latest, shared so that no follower can order one at will
	asked    *member   // in a relay: whom a snapshot is expected from
	proposed time.Duration
	pending  wire.Member // 1 + the member that the last proposal would make
}

type snapshot struct {
	frame   tandem.Frame
	body    []byte
	takenAt time.Duration
}

const (
	snapshotKeeps = 2 * time.Second
	// A new spectator that is less far behind gets every frame from the start.
	streamFromStart = 5 * time.Second
	maxProofs       = 4 // in one Update
	proposalWait    = 3 * time.Second
)

// placed reports whether the follower has the frame at which its stream starts.
func (l *link) placed() bool {
	f := &l.follower
	return !f.unplaced && f.snapshot == nil && l.out.Delivered(f.ticket)
}

func (e *Engine) onFollowerHello(from tandem.PeerID, h *wire.Hello) {
	// Until these hold there is nothing to say, and the follower will ask again.
	if e.relaying() && !e.greeting.hasTerms || e.phase < running && (h.Role == tandem.Joining || e.following()) {
		return
	}
	if e.compareTerms(from, h, h.Role) != nil {
		e.answer(from, h, wire.NotRefused)
		return
	}
	streams := e.canStream(h)
	if !streams && !h.UsesSnapshot && h.Have > e.confirmed {
		return
	}
	refusal := e.vet(from, h, streams)
	if refusal == wire.NotRefused && h.Echo == e.run {
		if e.inbox.proofs++; e.inbox.proofs > maxProofs {
			return
		}
		if refusal = e.verify(from, h); refusal == wire.NotRefused {
			e.accept(from, h, streams)
			return
		}
	}
	e.answer(from, h, refusal)
}

// canStream reports whether a follower can go on from its own state.
func (e *Engine) canStream(h *wire.Hello) bool {
	if h.UsesSnapshot && (h.Role == tandem.Joining || e.complete-h.Have > e.frames(streamFromStart)+e.delayFor(h)) || !e.holds(h.Have) {
		return false
	}
	if e.relaying() {
		return h.Have <= e.complete && (h.Have != e.terms.Start || h.Lineage == e.lineage(h.Have, e.terms.StartHash))
	}
	chain, known := e.ledger.chains.get(h.Have)
	return known && h.Lineage == e.lineage(h.Have, chain)
}

func (e *Engine) delayFor(h *wire.Hello) tandem.Frame {
	if h.Role == tandem.Joining {
		return 0
	}
	if e.cfg.Role == tandem.Watching {
		return min(tandem.Frame(h.Delay), e.frames(maxSpectatorDelay)) // our own delay was our host's work
	}
	return min(max(tandem.Frame(h.Delay), e.frames(e.cfg.SpectatorDelay)), e.frames(maxSpectatorDelay))
}

// vet makes the checks that cost nothing and trust nothing.
func (e *Engine) vet(from tandem.PeerID, h *wire.Hello, streams bool) wire.Refusal {
	served, room := 0, e.cfg.MaxSpectators
	for _, l := range e.links {
		if l.follower.role == h.Role && l.peer != from {
			served++
		}
	}
	if h.Role == tandem.Joining {
		room = len(e.seats)
	}
	user := e.memberAt(from)
	switch {
	case e.exit.begun:
		return wire.RefusedEnding
	case served >= room || e.following() && h.Role == tandem.Joining || e.self != nil && !e.meshed():
		return wire.RefusedFull
	case e.upstream != nil && e.upstream.peer == from:
		return wire.RefusedPeerInUse
	case user != nil && user.link != nil && (h.Role == tandem.Watching || !e.owns(h.Key, user.seats[0])):
		return wire.RefusedPeerInUse
	case !streams && !h.UsesSnapshot || e.checks.odd:
		return wire.RefusedHistory
	case h.Role == tandem.Joining && e.seatsFor(from, h.Key, h.Seats) == 0:
		return wire.RefusedNoSeat
	}
	return wire.NotRefused
}

func (e *Engine) verify(from tandem.PeerID, h *wire.Hello) wire.Refusal {
	owner := false
	if h.Role == tandem.Joining && h.Key != (wire.PublicKey{}) {
		if !ed25519.Verify(h.Key[:], wire.Claim(from, h.Run, h.Echo), h.Proof[:]) {
			return wire.RefusedProof
		}
		owner = e.owns(h.Key, tandem.Player(bits.TrailingZeros64(e.seatsFor(from, h.Key, h.Seats))))
	}
	if !owner && e.cfg.Admit != nil && !e.cfg.Admit(from, h.Role) {
		return wire.RefusedByGame
	}
	return wire.NotRefused
}

func (e *Engine) accept(from tandem.PeerID, h *wire.Hello, streams bool) {
	for p := range tandem.Player(len(e.seats)) {
		// The owner is here, so its earlier run is dead, and nobody need wait for a timeout.
		if holder := e.seats[p].holder; h.Role == tandem.Joining && e.owns(h.Key, p) && holder != nil {
			e.lose(holder, wire.CauseQuit)
		}
	}
	l := e.addLink(from, 0)
	l.follower = follower{role: h.Role, delay: e.delayFor(h), bySnapshot: !streams, unplaced: !streams, key: h.Key, seats: max(h.Seats, 1)}
	if streams {
		l.complete = h.Have
	}
	e.ledger.chains.reserve(int(l.follower.delay + e.spare()))
	e.greeting.spend(h.Run)
	e.greeted(l, h)
	e.sendHello(l, h.Run, true)
	if h.Role == tandem.Watching {
		e.notify(tandem.SpectatorJoined, from)
	}
}

// owns reports whether a seat is held by, or kept for, the owner of key.
func (e *Engine) owns(key wire.PublicKey, p tandem.Player) bool {
	place := &e.roster.Seats[p]
	return key != wire.PublicKey{} && place.Key == key && !free(place) && (e.self == nil || e.seats[p].holder != e.self)
}

func free(place *wire.Seat) bool {
	return place.Vacant && place.Reason != tandem.Quit && place.Reason != tandem.TimedOut
}

// seatsFor returns, as bits, a joiner's own seats, or else as many free ones as it
// wants, or else 0.
func (e *Engine) seatsFor(peer tandem.PeerID, key wire.PublicKey, wanted int) uint64 {
	var own, vacant uint64
	for p := range e.roster.Seats {
		switch place := &e.roster.Seats[p]; {
		case e.owns(key, tandem.Player(p)):
			own |= 1 << p
		case place.Reason == tandem.Kicked && (place.Peer == peer || place.Key == key && key != wire.PublicKey{}):
			return 0
		case free(place) && bits.OnesCount64(vacant) < max(wanted, 1):
			vacant |= 1 << p
		}
	}
	if own != 0 || bits.OnesCount64(vacant) < wanted {
		return own
	}
	return vacant
}

// heldByAll is the number of frames that every member holds, and no drop can change.
func (e *Engine) heldByAll() tandem.Frame {
	held := e.complete
	for _, l := range e.links {
		if l.member != nil {
			held = min(held, max(l.complete, l.fedUntil))
		}
	}
	return held
}

// horizonFor is how many frames a follower may be given.
func (e *Engine) horizonFor(l *link) tandem.Frame {
	if e.exit.finished || e.relaying() && e.exit.begun {
		return e.heldByAll() // there is nothing left to give away
	}
	return e.heldByAll() - l.follower.delay
}

func (e *Engine) serveFollowers() {
	h := &e.hosting
	if h.snapshot != nil && e.now-h.snapshot.takenAt > snapshotKeeps {
		h.snapshot = nil
	}
	for _, l := range e.links {
		f := &l.follower
		if l != e.upstream && !f.unplaced && e.hopeless(l) {
			e.part(l, wire.CauseExpelled)
			continue
		}
		if f.unplaced {
			if f.snapshot = e.sharedSnapshot(); f.snapshot != nil {
				f.unplaced, l.complete = false, f.snapshot.frame
			}
		}
		if f.snapshot != nil && f.snapshot.frame <= max(e.horizonFor(l), e.terms.Start) {
			f.ticket = e.post(l, wire.Message{Topic: wire.TopicSnapshot, Far: tandem.NoPeer, Body: f.snapshot.body})
			f.snapshot = nil
		}
		if f.ready && !l.interrupted {
			e.propose(l)
		}
	}
	if e.relaying() {
		e.tendRelay()
	}
}

// hopeless reports whether keeping frames for l has come to cost too much.
func (e *Engine) hopeless(l *link) bool {
	patience := spareTime
	if !l.placed() {
		patience = joinPatience
	}
	if e.complete-l.complete > l.follower.delay+e.frames(patience)+maxAhead {
		return true
	}
	for i := 0; i < len(e.seats) && l.member == nil && l.complete < e.complete-leastSpare; i++ {
		if e.seats[i].log.Size() > maxLogBytes {
			return true
		}
	}
	return false
}

// sharedSnapshot returns a recent snapshot. A relay may have to wait for one.
func (e *Engine) sharedSnapshot() *snapshot {
	h := &e.hosting
	if h.snapshot != nil {
		return h.snapshot
	}
	if e.relaying() {
		e.orderSnapshot()
		return nil
	}
	s := wire.Snapshot{Frame: e.confirmed, Chain: e.ledger.chain, Roster: e.ledger.roster, Packed: wire.Pack(e.mode.ConfirmedState())}
	if e.referee != nil {
		s.Ruling = e.referee.AppendRuling(nil)
	}
	for i := range e.seats {
		s.Last = append(s.Last, e.seats[i].log.At(e.confirmed-1).Data)
	}
	h.snapshot = &snapshot{frame: e.confirmed, body: s.Append(nil), takenAt: e.now}
	return h.snapshot
}

// propose puts a Join for l into a log, once its seats are vacant.
func (e *Engine) propose(l *link) {
	h, f := &e.hosting, &l.follower
	if h.pending > e.roster.Known && e.now-h.proposed < proposalWait || e.drops.unsettled || e.exit.begun {
		return
	}
	join := wire.Join{Member: e.roster.Known, Peer: l.peer, Run: l.run, Key: f.key, Seats: e.seatsFor(l.peer, f.key, f.seats)}
	if join.Seats == 0 {
		e.sendSealed(l, append(e.outbox.packet[:0], byte(wire.KindGoodbye)))
		e.removeLink(l)
		return
	}
	for p, place := range e.roster.Seats {
		if !place.Vacant && (join.Seats>>p&1 != 0 || place.Peer == l.peer) {
			return
		}
	}
	// The Join must reach everyone and be acknowledged, the joiner must hear of it and
	// greet the members, and its first inputs must reach them.
	var trip time.Duration
	for _, other := range e.links {
		if other.member != nil || other == l {
			trip = max(trip, other.meter.RoundTrip+2*other.meter.Jitter)
		}
	}
	join.Lead = int(min(e.frames(4*trip+300*time.Millisecond)+6, wire.MaxLead))
	h.pending, h.proposed = join.Member+1, e.now
	if !e.relaying() {
		e.sampler.join = &join
	} else if sponsor := e.anyPlayer(); sponsor != nil {
		e.tell(sponsor, wire.Message{Topic: wire.TopicAdmit, Body: join.Append(nil)})
	}
}
