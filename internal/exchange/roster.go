package exchange

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// member is one run of a peer that holds, or held, seats.
type member struct {
	number wire.Member
	peer   tandem.PeerID
	run    uint64 // 0 until known
	seats  []tandem.Player
	from   tandem.Frame
	link   *link // nil for this peer, for a lost member, and behind a relay

	// lost is final: nothing more is taken from a lost member.
	lost  bool
	cause wire.Cause

	trustedFrom tandem.Frame  // its hashes from here on should equal ours
	mayAskAt    time.Duration // for a state
}

func firstRoster(match tandem.Match) wire.Roster {
	var roster wire.Roster
	for _, peer := range match.Seats {
		place := wire.Seat{Peer: peer, Member: roster.Known, Vacant: peer == tandem.NoPeer}
		if earlier := slices.Index(match.Seats, peer); earlier < len(roster.Seats) {
			place.Member = roster.Seats[earlier].Member
		} else if !place.Vacant {
			roster.Known++
		}
		roster.Seats = append(roster.Seats, place)
	}
	return roster
}

// memberFor returns the holder of a place in the roster, adding it if it is new.
func (e *Engine) memberFor(place wire.Seat) *member {
	i, found := slices.BinarySearchFunc(e.members, place.Member, func(m *member, number wire.Member) int {
		return cmp.Compare(m.number, number)
	})
	if !found {
		e.members = slices.Insert(e.members, i, &member{number: place.Member, peer: place.Peer, run: place.Run})
	}
	return e.members[i]
}

// memberAt returns the other member that runs on a peer and is not lost, or nil.
func (e *Engine) memberAt(peer tandem.PeerID) *member {
	for _, m := range e.members {
		if m.peer == peer && !m.lost && m != e.self {
			return m
		}
	}
	return nil
}

// identify writes what a hello told of a first member into both rosters.
func (e *Engine) identify(m *member, run uint64, key wire.PublicKey) {
	m.run = run
	for _, roster := range []*wire.Roster{&e.roster, &e.ledger.roster} {
		for _, p := range m.seats {
			if place := &roster.Seats[p]; place.Member == m.number {
				place.Run, place.Key = run, key
			}
		}
	}
}

// amend applies frame f's entries to a roster, and calls changed with each event
// that results. It depends on nothing else, so all peers get the same roster.
// A Joined event is for a member's first seat, and comes before it is present.
func (e *Engine) amend(roster *wire.Roster, f tandem.Frame, changed func(tandem.Event)) {
	for p := range e.seats {
		if entry, place := e.seats[p].log.At(f), &roster.Seats[p]; entry.Absent && len(entry.Extra) > 0 {
			place.Vacant, place.Reason = true, tandem.Reason(entry.Extra[0])
			changed(tandem.Event{Kind: tandem.Left, Frame: f, Peer: place.Peer, Player: tandem.Player(p), Reason: place.Reason})
		}
	}
	for p := range e.seats {
		entry := e.seats[p].log.At(f)
		if entry.Absent || len(entry.Extra) == 0 {
			continue
		}
		extra := wire.ReadExtra(entry.Extra)
		event := tandem.Event{Frame: f, Peer: roster.Seats[p].Peer, Player: tandem.Player(p)}
		if paused := steer(roster.Paused, extra.Controls); paused != roster.Paused {
			roster.Paused, event.Kind = paused, tandem.Resumed
			if paused {
				event.Kind = tandem.Paused
			}
			changed(event)
		}
		if extra.HasJoin && seatIn(roster, extra.Join, f) {
			changed(tandem.Event{Kind: tandem.Joined, Frame: f, Player: tandem.Player(bits.TrailingZeros64(extra.Join.Seats))})
		}
	}
}

func steer(paused bool, controls wire.Controls) bool {
	return (paused || controls&wire.Pause != 0) && controls&wire.Resume == 0
}

// seatIn applies a Join that frame f carries, unless it has lost a race.
func seatIn(roster *wire.Roster, join wire.Join, f tandem.Frame) bool {
	if join.Member != roster.Known || bits.Len64(join.Seats) > len(roster.Seats) {
		return false
	}
	for p, place := range roster.Seats {
		if !place.Vacant && (join.Seats>>p&1 != 0 || place.Peer == join.Peer) {
			return false
		}
	}
	for p := range roster.Seats {
		if join.Seats>>p&1 != 0 {
			roster.Seats[p] = wire.Seat{Peer: join.Peer, Member: join.Member, Run: join.Run, Key: join.Key, From: f + tandem.Frame(join.Lead)}
		}
	}
	roster.Known++
	return true
}

// enter acts on a change of the roster as soon as its frame is complete.
func (e *Engine) enter(event tandem.Event) {
	if e.relaying() { // it confirms nothing, so this is its only chance to tell
		event.Peer = e.roster.Seats[event.Player].Peer
		e.emit(event)
	}
	if event.Kind == tandem.Left && event.Reason != tandem.Departed {
		if m := e.seats[event.Player].holder; m != e.self {
			e.lose(m, wire.CauseUnknown)
		}
	}
	if event.Kind != tandem.Joined {
		return
	}
	place := e.roster.Seats[event.Player]
	if earlier := e.memberAt(place.Peer); earlier != nil {
		e.lose(earlier, wire.CauseQuit)
	}
	m := e.memberFor(place)
	for p, other := range e.roster.Seats {
		if !other.Vacant && other.Member == m.number {
			e.give(tandem.Player(p), m)
		}
	}
	e.pruneMembers()
	switch {
	case e.following():
		if e.cfg.Role == tandem.Joining && m.peer == e.local && m.run == e.run {
			e.takeSeats(m)
		}
	case e.drops.orphaned || m.peer == e.local:
		e.lose(m, wire.CauseQuit)
	case e.meshed() || e.relaying():
		e.linkTo(m)
	}
}

// pruneMembers forgets those that nothing refers to any more. A follower hears
// of no goodbyes, so it forgets whoever has no seat.
func (e *Engine) pruneMembers() {
	e.members = slices.DeleteFunc(e.members, func(m *member) bool {
		return (m.lost || e.following()) && !slices.ContainsFunc(m.seats, func(p tandem.Player) bool { return e.seats[p].holder == m })
	})
}

// takeFirstSeats seats this peer in a new match.
func (e *Engine) takeFirstSeats() {
	if e.cfg.Transport == nil {
		e.self = e.members[0]
		for _, m := range e.members[1:] {
			for _, p := range m.seats {
				e.give(p, e.self)
			}
		}
		slices.Sort(e.self.seats)
		e.members = e.members[:1]
	} else {
		e.self = e.memberAt(e.local)
	}
	e.sampler.next = e.confirmed
	if e.meshed() {
		e.linkMembers()
	} else {
		e.upstream = e.addLink(e.terms.Relay, 0)
	}
}

// takeSeats turns a joiner into the member m.
func (e *Engine) takeSeats(m *member) {
	e.self, e.sampler.next, e.pacing.catchingUp = m, m.from, true
	e.checks.trustedFrom = e.confirmed
	host := e.upstream
	if host != nil {
		host.ack = m.from
	}
	if !e.meshed() {
		return
	}
	e.upstream = nil
	for _, other := range e.members {
		switch {
		case other == m:
		case other.lost || other.peer == e.local:
			e.lose(other, wire.CauseUnknown)
		case host != nil && other.peer == host.peer && other.run == host.run:
			host.member, other.link, host.complete = other, host, max(host.complete, e.complete)
		default:
			e.linkTo(other)
			other.link.ack = m.from
		}
	}
	if host != nil && host.member == nil {
		e.removeLink(host)
	}
	e.drops.unsettled = true
}

func (e *Engine) linkMembers() {
	for _, m := range e.members {
		if m != e.self {
			e.linkTo(m)
		}
	}
}

// linkTo gives a member its link: the one on which it has been following, or a new one.
func (e *Engine) linkTo(m *member) {
	l := e.linkAt(m.peer)
	if l == nil || l.run != m.run {
		l = e.addLink(m.peer, m.run)
	}
	// Its host feeds it the frames up to the Join. After that, all do.
	l.member, m.link, l.fedUntil, l.ack, l.agreed = m, l, e.complete, e.complete, e.complete
	l.follower = follower{}
}
