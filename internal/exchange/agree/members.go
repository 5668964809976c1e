// Package agree keeps track of who is in a match, and agrees with the other members
// on the frame at which one that crashed has left. It sends nothing itself.
package agree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// Member is one run of a peer that holds, or held, seats.
type Member struct {
	number wire.Member
	peer   tandem.PeerID
	run    uint64
	seats  []tandem.Player
	from   tandem.Frame

	lost      bool
	lostAt    tandem.Frame
	knownFrom tandem.Frame // how many complete frames show its Join
	held      tandem.Frame // how many it was known to hold when it was lost
	cause     wire.Cause
	report    report

	// Interrupted is package relaying's: the relay has said that it does not hear the member.
	Interrupted bool
}

// Number is the member's place in the order of entry.
func (m *Member) Number() wire.Member { return m.number }

// Peer is where it runs.
func (m *Member) Peer() tandem.PeerID { return m.peer }

// Run is 0 until known.
func (m *Member) Run() uint64 { return m.run }

// Seats rise, and are for reading only. There is at least one.
func (m *Member) Seats() []tandem.Player { return m.seats }

// From is its first frame.
func (m *Member) From() tandem.Frame { return m.from }

// Lost reports whether this peer has stopped listening to it.
func (m *Member) Lost() bool { return m.lost }

// NoteHeld says how many complete frames it had when its link was cut.
func (m *Member) NoteHeld(frames tandem.Frame) { m.held = frames }

// JoinedWithin reports whether its Join is on one of the first so many frames.
func (m *Member) JoinedWithin(frames tandem.Frame) bool { return m.knownFrom <= frames }

// KnownTo reports whether all of some lost members had heard of it. If not, they may have
// a newcomer of their own that we know nothing of, so it must not tip the count of sides.
func (m *Member) KnownTo(rivals []*Member) bool {
	return !slices.ContainsFunc(rivals, func(rival *Member) bool { return rival.held < m.knownFrom })
}

// Shares reports whether it must have had our inputs on so many complete frames. After
// its loss, it may have run others.
func (m *Member) Shares(frames tandem.Frame) bool { return !m.lost || frames <= m.lostAt }

// TimedOut reports whether it was lost without a word, and so may be playing on apart.
func (m *Member) TimedOut() bool { return m.lost && reasons[m.cause] == tandem.TimedOut }

// Members is the membership as one peer sees it. Lost is final, and a lost member's
// seat closes only on matching views; see [Members.Settle].
type Members struct {
	logs    *seatlog.Set
	all     []*Member // by number
	holders []*Member // the latest of each seat; nil if there never was one
	self    *Member

	unsettled bool // some lost member's seat may be open
	view      wire.View
	viewUntil time.Duration
	lastEnd   tandem.Frame // 1 + the latest frame on which a lost member's seat closed

	stuckAt    tandem.Frame
	stuckSince time.Duration
	timedOut   []*Member // since the sides were last counted
}

// New returns the members of a set of logs. Call Open whenever that is opened.
func New(logs *seatlog.Set) *Members { return &Members{logs: logs} }

// Open takes the members from the logs' roster, and gives them their seats.
func (ms *Members) Open() {
	ms.all = nil
	ms.Reopen()
}

// Reopen is Open for a roster that has the same members on other seats.
func (ms *Members) Reopen() {
	ms.holders = make([]*Member, ms.logs.Seats())
	for _, m := range ms.all {
		m.seats = nil
	}
	for p, place := range ms.logs.Roster().Seats {
		if !place.Vacant {
			ms.give(tandem.Player(p), ms.memberFor(place))
		}
	}
}

// Admit adds the member whom a Join has just put into seat p, with all its seats.
func (ms *Members) Admit(p tandem.Player) *Member {
	roster := ms.logs.Roster()
	m := ms.memberFor(roster.Seats[p])
	m.knownFrom = ms.logs.Complete()
	for q, place := range roster.Seats {
		if !place.Vacant && place.Member == m.number {
			ms.give(tandem.Player(q), m)
		}
	}
	return m
}

func (ms *Members) memberFor(place wire.Seat) *Member {
	i, found := slices.BinarySearchFunc(ms.all, place.Member, func(m *Member, number wire.Member) int {
		return cmp.Compare(m.number, number)
	})
	if !found {
		ms.all = slices.Insert(ms.all, i, &Member{number: place.Member, peer: place.Peer, run: place.Run, report: noReport})
	}
	return ms.all[i]
}

func (ms *Members) give(p tandem.Player, m *Member) {
	m.seats, m.from = append(m.seats, p), ms.logs.Roster().Seats[p].From
	ms.holders[p] = m
	ms.logs.Give(p, m.number)
}

// Prune forgets the lost members whose seats have all gone to others. With evenLive
// it does not wait for them to be lost, for a follower hears no goodbyes.
func (ms *Members) Prune(evenLive bool) {
	ms.all = slices.DeleteFunc(ms.all, func(m *Member) bool { return (m.lost || evenLive) && !slices.Contains(ms.holders, m) })
}

// Become says which member this peer is.
func (ms *Members) Become(m *Member) { ms.self = m }

// BecomeAll makes this peer the only member, with all the occupied seats, for offline play.
func (ms *Members) BecomeAll() {
	ms.self = ms.all[0]
	for _, m := range ms.all[1:] {
		for _, p := range m.seats {
			ms.give(p, ms.self)
		}
	}
	slices.Sort(ms.self.seats)
	ms.all = ms.all[:1]
}

// Identify notes what a hello told of one of the first members.
func (ms *Members) Identify(m *Member, run uint64, key wire.PublicKey) {
	m.run = run
	for _, p := range m.seats {
		ms.logs.Identify(p, m.number, run, key)
	}
}

// All are in order of number, and for reading only.
func (ms *Members) All() []*Member { return ms.all }

// Self is this peer, if it is a player, and otherwise nil.
func (ms *Members) Self() *Member { return ms.self }

// Holder is a seat's latest, or nil if there never was one.
func (ms *Members) Holder(p tandem.Player) *Member { return ms.holders[p] }

// Own reports whether this peer is a seat's latest holder.
func (ms *Members) Own(p tandem.Player) bool { return ms.self != nil && ms.holders[p] == ms.self }

// At returns the other member that runs on a peer and is not lost, or nil.
func (ms *Members) At(peer tandem.PeerID) *Member {
	for _, m := range ms.all {
		if m.peer == peer && !m.lost && m != ms.self {
			return m
		}
	}
	return nil
}

// Numbered returns the member that a message names, or nil.
func (ms *Members) Numbered(number uint64) *Member {
	for _, m := range ms.all {
		if uint64(m.number) == number {
			return m
		}
	}
	return nil
}

// Seated reports whether the log of a member's first seat is open.
func (ms *Members) Seated(m *Member) bool { return !ms.logs.Closed(m.seats[0]) }

// Holds reports whether m is Seated, and not somebody in its place.
func (ms *Members) Holds(m *Member) bool { return ms.holders[m.seats[0]] == m && ms.Seated(m) }
