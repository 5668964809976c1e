package room

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// These keep a long queue that cannot be matched from costing its square.
const (
	maxLookahead = 256
	// Of the groups with one number of seats, maxGroups are pursued, and maxAlike that differ only in who is in them.
	maxGroups, maxAlike = 32, 4
	// Searches that fail may try so many groups in a pass, and from then on so many for each party.
	freeTries, triesPerParty = 100_000, 32
)

// matching is one pass over a queue.
type matching struct {
	rules   Rules
	parties []*party
	relays  Queue // that are still free
	tries   int   // of groups
}

// group is some parties that could play together, as a list from the last to the first.
type group struct {
	party    *party
	rest     *group
	accepted float64       // the least spread that one of them accepts
	waited   time.Duration // the longest
	regions  regions
	sizes    []int // of those with several seats, falling, if there are teams
}

// fill sends parties to a running room's vacant seats, whose ticket is then spent.
// Its sessions give out any free seat, so with teams only those who come alone can go.
func (m *matching) fill(room *Ticket) {
	vacant, mark := room.Seats, MarkOf(room.Running)
	for _, p := range m.parties {
		if vacant == 0 {
			return
		}
		_, near := p.regions.and(room.Regions)
		fits := p.seats <= vacant && (m.rules.Teams == 0 || p.seats == 1) && math.Abs(p.rating-float64(room.Rating)) <= p.accepted
		if near && fits && !p.placed() && !slices.Contains(p.shuns, mark) {
			p.send(rendezvous.Place{Room: room.Running})
			vacant, room.Room = vacant-p.seats, room.Running
		}
	}
}

// groups yields those with at least so many seats. Once too much has been tried in vain, a costly
// search excuses some of the parties that follow from theirs: others in each pass.
func (m *matching) groups(least int, now time.Time) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		chance, inVain := rand.New(rand.NewPCG(uint64(now.UnixNano()), 0)), 0
		for first := 0; first < len(m.parties); first++ {
			m.tries = 0
			if g := m.groupFrom(first, least); g != nil {
				if !yield(g) {
					return
				}
			} else if inVain += m.tries; inVain > freeTries {
				first += chance.IntN(1 + 2*m.tries/triesPerParty)
			}
		}
	}
}

// near returns the parties above one whose ratings it accepts.
func (m *matching) near(first int) []*party {
	lowest, above := m.parties[first], m.parties[first+1:min(len(m.parties), first+maxLookahead)]
	return above[:sort.Search(len(above), func(i int) bool { return above[i].rating-lowest.rating > lowest.accepted })]
}

// addUp reports whether some of the parties that wait have from least to most seats between them.
func addUp(parties []*party, least, most int) bool {
	sums, wanted := uint64(1), uint64(1)<<(most+1)-uint64(1)<<max(least, 0) // a bit for each number of seats
	for i := 0; i < len(parties) && sums&wanted == 0; i++ {
		if !parties[i].placed() {
			sums |= sums << parties[i].seats
		}
	}
	return sums&wanted != 0
}

// groupFrom fills the seats with a party and those above it, at the least spread of ratings.
// Failing that it fills the most, if those are enough, or returns nil. Parties differ in their
// seats, so this is a subset sum.
func (m *matching) groupFrom(first, least int) *group {
	lowest, seats := m.parties[first], m.rules.Seats
	if lowest.placed() || lowest.seats > seats || m.rules.Relayed && len(m.relays) == 0 {
		return nil
	}
	near := m.near(first)
	if !addUp(near, least-lowest.seats, seats-lowest.seats) {
		return nil
	}
	alone := m.add(&group{accepted: math.Inf(1), regions: m.served()}, lowest)
	if alone == nil {
		return nil
	}
	bySeats := make([][]*group, seats+1)
	bySeats[lowest.seats], alone.rest = []*group{alone}, nil
	for _, p := range near {
		spread := p.rating - lowest.rating
		if bySeats[seats] != nil {
			break
		}
		for taken := seats - p.seats; taken > 0 && !p.placed(); taken-- {
			for _, rest := range bySeats[taken] {
				if spread <= min(rest.accepted, p.accepted) {
					bySeats[taken+p.seats] = keep(bySeats[taken+p.seats], m.add(rest, p))
				}
			}
		}
	}
	for taken := seats; taken >= least; taken-- {
		for _, g := range bySeats[taken] {
			if taken == seats || g.waited >= cmp.Or(m.rules.FillAfter, fillWait) {
				return g
			}
		}
	}
	return nil
}

// add returns a group with one more party, or nil if they do not go together.
func (m *matching) add(rest *group, p *party) *group {
	m.tries++
	shared, ok := p.regions.and(rest.regions)
	for g := rest; ok && g != nil && g.party != nil; g = g.rest {
		ok = !p.avoids(g.party) && !g.party.avoids(p)
	}
	sizes := rest.sizes
	if ok && m.rules.Teams > 0 && p.seats > 1 {
		sizes = append(slices.Clone(sizes), p.seats)
		slices.SortFunc(sizes, func(a, b int) int { return b - a })
		ok = m.rules.split(sizes) != nil
	}
	if !ok {
		return nil
	}
	return &group{party: p, rest: rest, accepted: min(rest.accepted, p.accepted), waited: max(rest.waited, p.waited), regions: shared, sizes: sizes}
}

// keep adds g, if any, to those that are pursued. Of alike ones the most tolerant stay.
func keep(groups []*group, g *group) []*group {
	if g == nil {
		return groups
	}
	alike, worst := 0, -1
	for i, other := range groups {
		if slices.Equal(other.regions, g.regions) && slices.Equal(other.sizes, g.sizes) {
			if alike++; worst < 0 || other.accepted <= groups[worst].accepted {
				worst = i
			}
		}
	}
	if alike < maxAlike && len(groups) < maxGroups {
		return append(groups, g)
	}
	if worst >= 0 && g.accepted > groups[worst].accepted {
		groups[worst] = g
	}
	return groups
}

// served returns the regions that have a free relay, if one is needed.
func (m *matching) served() (all regions) {
	for _, relay := range m.relays {
		if len(relay.Regions) == 0 {
			return nil
		}
		for _, region := range relay.Regions {
			if !slices.Contains(all, region) {
				all = append(all, region)
			}
		}
	}
	return all
}

// place sends a group to a new room, and returns the relay that it takes, if any.
func (m *matching) place(g *group, code string) (relay Queue) {
	if m.rules.Relayed {
		relay = Queue{m.takeRelay(g.regions)}
		relay[0].Room = code
		g.regions, _ = g.regions.and(relay[0].Regions) // a latecomer must be near this one
	}
	to := rendezvous.Place{Room: code}
	var parties []*party
	for each := g; each != nil; each = each.rest {
		parties, to.Gather = append(parties, each.party), to.Gather+each.party.seats
	}
	seats := m.rules.seat(parties)
	for i, p := range parties {
		if seats != nil {
			to.Seat = &seats[i]
		}
		p.send(to)
		for _, t := range p.tickets {
			t.Regions = g.regions
		}
	}
	return relay
}

// takeRelay returns the one of the best region, and among equals the one that has waited longest.
func (m *matching) takeRelay(near regions) Ticket {
	distance := func(relay Ticket) int {
		if i := slices.IndexFunc(near, func(region string) bool { return slices.Contains(relay.Regions, region) }); i >= 0 {
			return i
		} else if _, serves := near.and(relay.Regions); serves {
			return len(near)
		}
		return math.MaxInt
	}
	best := slices.MinFunc(m.relays, func(a, b Ticket) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), a.Since.Compare(b.Since)) })
	m.relays = slices.DeleteFunc(m.relays, func(t Ticket) bool { return t.ID == best.ID })
	return best
}
