package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// party is the tickets that are matched as one: a machine by itself, or friends who have all come.
type party struct {
	tickets      []*Ticket
	seats        int
	rating       float64       // the mean of its seats
	waited       time.Duration // by the last to come
	accepted     float64       // spread of ratings
	regions      regions
	marks, shuns []Mark
}

// parties lists those that are complete, by rating. If more show a code than it has seats,
// those who came first have them.
func (q Queue) parties(window Window, now time.Time) (all []*party) {
	friends := map[string][]*Ticket{}
	var codes []string
	for i := range q {
		switch t := &q[i]; {
		case t.Room != "" || t.Running != "":
		case t.Party == "":
			all = append(all, newParty([]*Ticket{t}, t.Seats, window, now))
		default:
			if friends[t.Party] == nil {
				codes = append(codes, t.Party)
			}
			friends[t.Party] = append(friends[t.Party], t)
		}
	}
	for _, code := range codes {
		tickets := friends[code]
		slices.SortStableFunc(tickets, func(a, b *Ticket) int { return a.Since.Compare(b.Since) })
		all = append(all, newParty(tickets, tickets[0].PartySeats, window, now))
	}
	all = slices.DeleteFunc(all, func(p *party) bool { return p == nil })
	slices.SortStableFunc(all, func(a, b *party) int { return cmp.Or(cmp.Compare(a.rating, b.rating), cmp.Compare(b.waited, a.waited)) })
	return all
}

// newParty returns nil if the tickets do not fill the seats, or have no region in common.
func newParty(tickets []*Ticket, seats int, window Window, now time.Time) *party {
	p := &party{}
	for _, t := range tickets {
		shared, ok := p.regions.and(t.Regions)
		if !ok || p.seats+t.Seats > seats {
			continue
		}
		p.tickets, p.seats, p.regions, p.waited = append(p.tickets, t), p.seats+t.Seats, shared, now.Sub(t.Since)
		p.rating += float64(t.Rating) * float64(t.Seats)
		p.marks, p.shuns = append(p.marks, t.Mark), append(p.shuns, t.Blocked...)
		if now.Sub(t.Arrived) < rendezvous.DeclinedFor {
			p.shuns = append(p.shuns, t.Declined...)
		}
	}
	if p.seats < seats {
		return nil
	}
	p.rating, p.accepted = p.rating/float64(seats), window.after(p.waited)
	return p
}

func (p *party) placed() bool { return p.tickets[0].Room != "" }

func (p *party) avoids(other *party) bool {
	return slices.ContainsFunc(other.marks, func(m Mark) bool { return slices.Contains(p.shuns, m) })
}

// send gives the party its place. Its machines sit next to each other.
func (p *party) send(to rendezvous.Place) {
	for _, t := range p.tickets {
		t.Place = to
		if to.Seat != nil {
			to.Seat = new(*to.Seat + t.Seats)
		}
	}
}

// regions are those that will do, the best first. None means any.
type regions []string

// and returns the regions of r that will do for others too, and whether there is one.
func (r regions) and(others regions) (regions, bool) {
	if len(r) == 0 {
		return others, true
	}
	lacking := func(region string) bool { return len(others) > 0 && !slices.Contains(others, region) }
	if slices.ContainsFunc(r, lacking) {
		r = slices.DeleteFunc(slices.Clone(r), lacking)
	}
	return r, len(r) > 0
}
