package room

import (
	"cmp"
	"slices"
	"time"
)

// Queue holds those who wait for one kind of match. Like a Room, it is a value.
type Queue []Ticket

// Ticket is one client's place in a Queue.
type Ticket struct {
	ID      MemberID
	Owner   string // a token's subject, or else the client
	Client  string `json:",omitempty"` // the same on each of a client's connections
	Seats   int
	Rating  int32
	Since   time.Time // when its search began
	Arrived time.Time // when its connection began
	Seen    time.Time // when its server last renewed it
	Room    string    `json:",omitempty"` // set once it is matched
}

// Window is the difference in rating that a ticket accepts.
type Window struct {
	Start     int // at once
	PerSecond int // more for each second of waiting
}

func (w Window) of(t Ticket, now time.Time) float64 {
	return float64(w.Start) + float64(w.PerSecond)*max(now.Sub(t.Since).Seconds(), 0)
}

// Match gives a new room to each group of tickets that fills the seats, and whose
// ratings spread no further than every one of them accepts. It orders q by rating,
// and among equals by who has waited longest.
func (q Queue) Match(seats int, window Window, now time.Time, newCode func() string) Queue {
	q = slices.Clone(q)
	slices.SortStableFunc(q, func(a, b Ticket) int { return cmp.Or(cmp.Compare(a.Rating, b.Rating), a.Since.Compare(b.Since)) })
	for first := range q {
		if group := q.groupFrom(first, seats, window, now); group != nil {
			code := newCode()
			for _, i := range group {
				q[i].Room = code
			}
		}
	}
	return q
}

// partial is some tickets that could be part of a group, as a list from the last to the first.
type partial struct {
	ticket   int
	rest     *partial
	accepted float64 // the least spread that one of them accepts
}

// groupFrom fills the seats with q[first] and tickets above it, at the least spread of
// ratings, or returns nil. Tickets differ in their seats, so this is a subset sum.
func (q Queue) groupFrom(first, seats int, window Window, now time.Time) []int {
	const maxLookahead = 256 // keeps a long queue that cannot be matched from costing its square
	if q[first].Room != "" || q[first].Seats > seats {
		return nil
	}
	accepted := window.of(q[first], now)
	filling := make([]*partial, seats+1) // for each number of seats, the most tolerant way to take them
	filling[q[first].Seats] = &partial{ticket: first, accepted: accepted}
	for i := first + 1; i < min(len(q), first+maxLookahead) && filling[seats] == nil; i++ {
		spread, own := float64(q[i].Rating)-float64(q[first].Rating), window.of(q[i], now)
		if spread > accepted {
			break
		}
		for taken := seats - q[i].Seats; taken > 0 && q[i].Room == ""; taken-- {
			rest, known := filling[taken], filling[taken+q[i].Seats]
			if rest == nil {
				continue
			}
			if all := min(rest.accepted, own); spread <= all && (known == nil || all > known.accepted) {
				filling[taken+q[i].Seats] = &partial{ticket: i, rest: rest, accepted: all}
			}
		}
	}
	var group []int
	for p := filling[seats]; p != nil; p = p.rest {
		group = append(group, p.ticket)
	}
	return group
}
