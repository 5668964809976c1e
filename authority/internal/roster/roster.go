// Package roster decides who has which seat of a server. It is pure.
package roster

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/seating"
)

// Seat is one player's place.
type Seat struct {
	// Player is the peer that Step's input comes from, or NoPeer while it is absent. Client is
	// the one that has the seat. They differ while that loads, and in turns while it is away.
	Player, Client tandem.PeerID
	Local, Bot     bool
	Identity       string // of the last client's ticket

	reserved  tandem.PeerID
	owner     []byte        // the mark of whoever can reclaim it
	keptUntil time.Duration // when newcomers may have it although it has an owner
	vacated   int           // orders the seats by when their players went
}

// Owned reports whether someone can reclaim it.
func (s *Seat) Owned() bool { return s.owner != nil }

// Away reports whether it is present for an owner without a link.
func (s *Seat) Away() bool {
	return s.Player != tandem.NoPeer && s.Client == tandem.NoPeer && !s.Local && !s.Bot
}

// Awaits reports whether it is kept for an owner without a link, who is away or is known by a ticket.
func (s *Seat) Awaits() bool {
	return s.Away() || s.Client == tandem.NoPeer && s.Owned() && s.Identity != ""
}

// Taken reports whether a person has it, here or away.
func (s *Seat) Taken() bool { return s.Client != tandem.NoPeer || s.Away() }

// Claim is what a client asks for.
type Claim struct {
	Peer     tandem.PeerID
	Owner    []byte // from [seating.Owner]
	Identity string
	Assigned []tandem.Player // by a ticket
	Count    int             // if none are
}

// Table gives a seat to one client at a time, and an owner's seat to nobody else while it is kept,
// unless a ticket assigns it.
type Table struct {
	Seats   []Seat
	leavers int
}

// New takes a Match's Seats. Those of the server, or all if it is offline, are local.
func New(seats []tandem.PeerID, server tandem.PeerID, offline bool) *Table {
	t := &Table{}
	for _, peer := range seats {
		t.Seats = append(t.Seats, Seat{Player: tandem.NoPeer, Client: tandem.NoPeer, Local: offline || peer == server, reserved: peer})
	}
	return t
}

// Owners are the marks for a saved match, or nil if there is none.
func (t *Table) Owners() [][]byte {
	if !slices.ContainsFunc(t.Seats, func(s Seat) bool { return s.Owned() }) {
		return nil
	}
	owners := make([][]byte, len(t.Seats))
	for p := range t.Seats {
		owners[p] = slices.Clone(t.Seats[p].owner)
	}
	return owners
}

// Restore keeps a seat of a saved match for its owner, until the given time.
func (t *Table) Restore(p tandem.Player, owner []byte, identity string, until time.Duration) {
	if s := &t.Seats[p]; len(owner) > 0 && !s.Local {
		s.owner, s.Identity, s.keptUntil = slices.Clone(owner), identity, until
	}
}

// OwnedBy returns the seats that a mark can reclaim.
func (t *Table) OwnedBy(owner []byte) (players []tandem.Player) {
	for p := range t.Seats {
		if seating.Owned([][]byte{t.Seats[p].owner}, owner) != 0 {
			players = append(players, tandem.Player(p))
		}
	}
	return players
}

// Find returns a claim's seats, or nil if there is no room: those that are assigned, else those
// that it owns, else the best of the free ones. The peer's own earlier run is in nobody's way.
func (t *Table) Find(c Claim, now time.Duration) []tandem.Player {
	owned := t.OwnedBy(c.Owner)
	if len(c.Assigned) > 0 {
		for _, p := range c.Assigned {
			if s := &t.Seats[p]; s.Client != tandem.NoPeer && s.Client != c.Peer && !slices.Contains(owned, p) {
				return nil
			}
		}
		return c.Assigned
	}
	if owned != nil {
		return owned
	}
	var free []tandem.Player
	for p := range t.Seats {
		if t.Seats[p].rank(c.Peer, now) > 0 {
			free = append(free, tandem.Player(p))
		}
	}
	if len(free) < c.Count {
		return nil
	}
	slices.SortStableFunc(free, func(a, b tandem.Player) int { return t.Seats[b].rank(c.Peer, now) - t.Seats[a].rank(c.Peer, now) })
	return slices.Sorted(slices.Values(free[:c.Count]))
}

// rank is how well a seat suits a newcomer, or 0 if not at all.
func (s *Seat) rank(peer tandem.PeerID, now time.Duration) int {
	const abandoned, open, bots, reserved = 1, 2, 3, 4
	switch {
	case s.Local || s.Away() || s.Client != tandem.NoPeer:
		return 0
	case s.reserved == peer:
		return reserved
	case s.reserved != tandem.NoPeer, s.Owned() && now < s.keptUntil:
		return 0
	case s.Owned():
		return abandoned
	case s.Bot:
		return bots
	}
	return open
}

// Give hands a client the seats that Find named. It owns no others from now on.
func (t *Table) Give(players []tandem.Player, c Claim) {
	for _, p := range t.OwnedBy(c.Owner) {
		t.Seats[p].owner = nil
	}
	for _, p := range players {
		s := &t.Seats[p]
		s.Client, s.owner, s.Identity = c.Peer, c.Owner, c.Identity
	}
}

// Release takes a seat from its client, and keeps it for its owner until the given time.
func (t *Table) Release(p tandem.Player, until time.Duration) {
	t.leavers++
	s := &t.Seats[p]
	s.Client, s.keptUntil, s.vacated = tandem.NoPeer, until, t.leavers
}

// Disown frees a seat for any newcomer.
func (t *Table) Disown(p tandem.Player) { t.Seats[p].owner = nil }

// NextBot returns the seat that a bot should take or give up, so that so many are present, or -1.
// A bot stands in for whoever left last, and stays there longest.
func (t *Table) NextBot(present int) (p tandem.Player, takes bool) {
	vacant, bot := -1, -1
	for i := range t.Seats {
		switch s := &t.Seats[i]; {
		case s.Player != tandem.NoPeer:
			if present--; s.Bot && (bot < 0 || s.vacated <= t.Seats[bot].vacated) {
				bot = i
			}
		case vacant < 0 || s.vacated > t.Seats[vacant].vacated:
			vacant = i
		}
	}
	switch {
	case present > 0:
		return tandem.Player(vacant), true
	case present < 0:
		return tandem.Player(bot), false
	}
	return -1, false
}

// Players are the peers that play the seats.
func (t *Table) Players() (peers []tandem.PeerID) {
	for p := range t.Seats {
		peers = append(peers, t.Seats[p].Player)
	}
	return peers
}
