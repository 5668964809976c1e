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
	ID     MemberID
	Owner  string // the same on each of a client's connections
	Seats  int
	Rating int32
	Since  time.Time
	Seen   time.Time // when its server last renewed it
	Room   string    `json:",omitempty"` // set once it is matched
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

// groupFrom fills the seats from q[first] upwards, or returns nil.
func (q Queue) groupFrom(first, seats int, window Window, now time.Time) (group []int) {
	const maxLookahead = 256 // keeps a long queue that cannot be matched from costing its square
	if q[first].Room != "" {
		return nil
	}
	accepted := window.of(q[first], now)
	for i := first; i < min(len(q), first+maxLookahead); i++ {
		spread, own := float64(q[i].Rating)-float64(q[first].Rating), window.of(q[i], now)
		if spread > accepted {
			break
		}
		if q[i].Room != "" || q[i].Seats > seats || spread > own {
			continue
		}
		group, accepted = append(group, i), min(accepted, own)
		if seats -= q[i].Seats; seats == 0 {
			return group
		}
	}
	return nil
}
