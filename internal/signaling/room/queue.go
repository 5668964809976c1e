package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// fillWait is how long a group that could start early waits for more, unless its Rules say.
const fillWait = 2 * time.Second

// Queue holds those who wait for one kind of match, or the relays that wait for a room.
// Like a Room, it is a value.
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

	Regions    []string `json:",omitempty"`
	Party      string   `json:",omitempty"`
	PartySeats int      `json:",omitempty"`
	Mark       Mark     `json:",omitempty"`
	Blocked    []Mark   `json:",omitempty"`
	Declined   []Mark   `json:",omitempty"` // until DeclinedFor after Arrived

	Running string `json:",omitempty"` // a room that offers its vacant Seats
	Game    string `json:",omitempty"` // a digest of the only one that a relay may serve

	rendezvous.Place // set once it is matched
}

// Size bounds the ticket's JSON, once it is matched.
func (t Ticket) Size() int {
	const plain, perMark, perRegion = 349, 11, 6*rendezvous.MaxRegion + 3
	size := plain + perMark*(len(t.Blocked)+len(t.Declined)) + perRegion*len(t.Regions)
	if t.Regions != nil || t.Party != "" || t.Blocked != nil || t.Declined != nil || t.Running != "" || t.Game != "" {
		size += 200
	}
	return size
}

// Window is the difference in rating that a ticket accepts.
type Window struct {
	Start     int // at once
	PerSecond int // more for each second of waiting
}

func (w Window) after(wait time.Duration) float64 {
	return float64(w.Start) + float64(w.PerSecond)*max(wait.Seconds(), 0)
}

// Rules are what the tickets of one Queue have in common.
type Rules struct {
	Seats     int
	StartWith int           // the least that will do; 0 means Seats
	FillAfter time.Duration // the wait after which they do; 0 means 2 s
	Teams     int           // of equal size, each on seats that follow each other; 0 means none
	Relayed   bool
	Window    Window
}

// Match gives a place to each party that fits a running room, and a new room to each group of
// parties that fills the seats or, after a short wait, enough of them. Within a group nobody
// shuns another, all share a region, and ratings spread no further than each accepts.
//
// If the rules ask for relays, each new room takes one of those given, which is then in the second
// result. The first is q in order of rating, and among equals of who has waited longest.
func (q Queue) Match(rules Rules, relays Queue, now time.Time, newCode func() string) (matched, taken Queue) {
	q = q.sorted()
	m := matching{rules: rules, parties: q.parties(rules.Window, now), relays: slices.Clone(relays)}
	for i := range q {
		if q[i].Running != "" && q[i].Room == "" {
			m.fill(&q[i])
		}
	}
	for _, least := range slices.Compact([]int{rules.Seats, cmp.Or(rules.StartWith, rules.Seats)}) {
		for g := range m.groups(least, now) {
			taken = append(taken, m.place(g, newCode())...)
		}
	}
	return q, taken
}

// sorted returns a copy in the order of Match. Tickets are large, so it sorts their keys.
func (q Queue) sorted() Queue {
	type key struct{ rating, index int32 }
	keys, sorted := make([]key, len(q)), slices.Clone(q)
	for i := range q {
		keys[i] = key{q[i].Rating, int32(i)}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.rating != b.rating {
			return cmp.Compare(a.rating, b.rating)
		}
		return cmp.Or(q[a.index].Since.Compare(q[b.index].Since), cmp.Compare(a.index, b.index))
	})
	for i, k := range keys {
		sorted[i] = q[k.index]
	}
	return sorted
}

// Waiting returns the seats of all who wait, and of those in each party.
func (q Queue) Waiting() (all int, parties map[string]int) {
	parties = map[string]int{}
	for _, t := range q {
		if t.Room == "" && t.Running == "" {
			all += t.Seats
			parties[t.Party] += t.Seats
		}
	}
	delete(parties, "")
	return all, parties
}
