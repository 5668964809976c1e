package room

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// scene is a queue and all that matching it depends on. It judges groups without the search's help.
type scene struct {
	rules         Rules
	queue, relays Queue
}

var allRegions = []string{"eu", "us", "as"}

// scenes have up to so many parties, some of which lack a friend.
func scenes(parties int) *rapid.Generator[scene] {
	return rapid.Custom(func(t *rapid.T) (s scene) {
		between := func(least, most int, what string) int { return rapid.IntRange(least, most).Draw(t, what) }
		someRegions := rapid.SliceOfNDistinct(rapid.SampledFrom(allRegions), 0, 3, rapid.ID)
		s.rules = Rules{Teams: rapid.SampledFrom([]int{0, 2, 3}).Draw(t, "teams"), Window: Window{Start: 100, PerSecond: 25}}
		teamSize := between(2, 3, "size of a team")
		s.rules.Seats = teamSize * cmp.Or(s.rules.Teams, between(1, 2, "size of the match"))
		s.rules.StartWith, s.rules.Relayed = between(0, s.rules.Seats, "start with"), rapid.Bool().Draw(t, "relayed")
		for i := range between(0, 3, "relays") {
			if s.rules.Relayed {
				s.relays = append(s.relays, Ticket{ID: MemberID(fmt.Sprint("relay ", i)), Regions: someRegions.Draw(t, "regions")})
			}
		}
		for party := range parties - between(0, parties, "parties less") {
			seats := rapid.SampledFrom([]int{1, 1, 2, teamSize}).Draw(t, "party's seats")
			machines := between(1, seats, "machines")
			for i := range machines - between(0, 9, "one is missing")/9 {
				ticket := Ticket{
					ID: MemberID(fmt.Sprint(party, ".", i)), Seats: 1, Mark: Mark(len(s.queue) + 1), Regions: someRegions.Draw(t, "regions"),
					Rating: int32(between(0, 250, "rating")), Since: noon.Add(-time.Duration(between(0, 4, "wait")) * time.Second),
					Arrived: noon.Add(-time.Duration(between(0, 1, "minutes connected")) * time.Minute),
					Blocked: []Mark{Mark(between(0, 3*parties, "blocked"))}, Declined: []Mark{Mark(between(0, 3*parties, "declined"))},
				}
				if i == 0 {
					ticket.Seats = seats - machines + 1
				}
				if machines > 1 {
					ticket.Party, ticket.PartySeats = fmt.Sprint(party), seats
				}
				s.queue = append(s.queue, ticket)
			}
		}
		if between(0, 2, "running rooms") == 2 {
			s.queue = append(s.queue, Ticket{ID: "vacancy", Running: "running", Seats: between(1, 3, "vacant"), Regions: someRegions.Draw(t, "regions")})
		}
		return s
	})
}

func splitBy(q Queue, key func(Ticket) string) (parts []Queue) {
	for _, t := range q {
		if i := slices.IndexFunc(parts, func(part Queue) bool { return key(part[0]) == key(t) }); i >= 0 {
			parts[i] = append(parts[i], t)
		} else {
			parts = append(parts, Queue{t})
		}
	}
	return parts
}

func partyOf(t Ticket) string { return cmp.Or(t.Party, string(t.ID)) }

// sum returns a party's seats, mean rating and the wait of its last member.
func sum(party Queue) (seats int, rating float64, waited time.Duration) {
	waited = math.MaxInt64
	for _, t := range party {
		seats, rating, waited = seats+t.Seats, rating+float64(t.Seats)*float64(t.Rating), min(waited, noon.Sub(t.Since))
	}
	return seats, rating / float64(seats), waited
}

func serves(t Ticket, region string) bool {
	return len(t.Regions) == 0 || slices.Contains(t.Regions, region)
}

func commonRegions(q Queue) []string {
	return slices.DeleteFunc(slices.Clone(allRegions), func(region string) bool {
		return slices.ContainsFunc(q, func(t Ticket) bool { return !serves(t, region) })
	})
}

func packs(sizes, free []int) bool {
	for team := range free {
		if len(sizes) > 0 && free[team] >= sizes[0] {
			rest := slices.Clone(free)
			if rest[team] -= sizes[0]; packs(sizes[1:], rest) {
				return true
			}
		}
	}
	return len(sizes) == 0
}

// objection returns the rule that keeps some tickets from a new room with one of some relays, or "".
func (s scene) objection(group, relays Queue) string {
	lowest, highest, accepted, longest, taken := math.Inf(1), math.Inf(-1), math.Inf(1), time.Duration(0), 0
	var sizes []int
	for _, party := range splitBy(group, partyOf) {
		seats, rating, waited := sum(party)
		if seats < party[0].PartySeats {
			return "a party is not whole"
		}
		lowest, highest, accepted = min(lowest, rating), max(highest, rating), min(accepted, s.rules.Window.after(waited))
		longest, taken, sizes = max(longest, waited), taken+seats, append(sizes, seats)
	}
	shuns := func(a Ticket) bool {
		return slices.ContainsFunc(group, func(b Ticket) bool {
			return partyOf(a) != partyOf(b) && (slices.Contains(a.Blocked, b.Mark) || a.Arrived.Equal(noon) && slices.Contains(a.Declined, b.Mark))
		})
	}
	near := func(relay Ticket) bool { return len(commonRegions(append(Queue{relay}, group...))) > 0 }
	switch teams := max(s.rules.Teams, 1); {
	case taken < cmp.Or(s.rules.StartWith, s.rules.Seats) || taken < s.rules.Seats && longest < fillWait:
		return "too few"
	case highest-lowest > accepted:
		return "ratings"
	case slices.ContainsFunc(group, shuns):
		return "a block list"
	case !near(Ticket{}) || s.rules.Relayed && !slices.ContainsFunc(relays, near):
		return "regions"
	case !packs(sizes, slices.Repeat([]int{s.rules.Seats / teams}, teams)):
		return "the seats or the teams"
	}
	return ""
}

// asQueued returns some tickets as they were before matching.
func (s scene) asQueued(q Queue) Queue {
	return slices.DeleteFunc(slices.Clone(s.queue), func(t Ticket) bool {
		return t.Running != "" || !slices.ContainsFunc(q, func(other Ticket) bool { return other.ID == t.ID })
	})
}

func TestEveryGroupObeysEveryRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 { // most scenes have few groups
			s := scenes(16).Draw(t, "scene")
			before := fmt.Sprint(s)
			matched, taken := s.queue.Match(s.rules, s.relays, noon, counter())
			require.Equal(t, before, fmt.Sprint(s), "the old values are untouched")
			require.Len(t, matched, len(s.queue))
			require.Len(t, splitBy(taken, partyOf), len(taken), "no relay is taken twice")
			for _, group := range splitBy(matched, func(t Ticket) string { return t.Room }) {
				switch code := group[0].Room; code {
				case "":
				case "running":
					s.checkLatecomers(t, s.asQueued(group))
				default:
					relay := slices.DeleteFunc(slices.Clone(taken), func(t Ticket) bool { return t.Room != code })
					require.Equal(t, s.rules.Relayed, len(relay) == 1)
					require.Empty(t, s.objection(s.asQueued(group), relay))
					require.Subset(t, commonRegions(append(s.asQueued(group), relay...)), commonRegions(group), "where latecomers may come from")
					s.checkSeats(t, group)
				}
			}
		}
	})
}

func (s scene) checkLatecomers(t *rapid.T, sent Queue) {
	vacancy := s.queue[len(s.queue)-1]
	taken, _, _ := sum(sent)
	require.True(t, taken > 0 && taken <= vacancy.Seats)
	for _, party := range splitBy(sent, partyOf) {
		seats, rating, waited := sum(party)
		require.Equal(t, cmp.Or(party[0].PartySeats, seats), seats)
		require.True(t, s.rules.Teams == 0 || seats == 1)
		require.LessOrEqual(t, math.Abs(rating-float64(vacancy.Rating)), s.rules.Window.after(waited))
		require.NotEmpty(t, commonRegions(append(party, vacancy)))
	}
}

func (s scene) checkSeats(t *rapid.T, group Queue) {
	all, _, _ := sum(group)
	taken, teams := map[int]bool{}, map[string]int{}
	for _, ticket := range group {
		require.Equal(t, all, ticket.Gather)
		require.Equal(t, s.rules.Teams > 0, ticket.Seat != nil)
		for i := 0; ticket.Seat != nil && i < ticket.Seats; i++ {
			seat := *ticket.Seat + i
			team := 1 + seat/(s.rules.Seats/s.rules.Teams)
			require.False(t, taken[seat] || seat < 0 || seat >= s.rules.Seats, "seat %d", seat)
			require.Equal(t, cmp.Or(teams[partyOf(ticket)], team), team, "a party has one team")
			taken[seat], teams[partyOf(ticket)] = true, team
		}
	}
}

// missed tries every subset of the parties that a pass leaves, and returns one that could have played.
func (s scene) missed() Queue {
	matched, taken := s.queue.Match(s.rules, s.relays, noon, counter())
	left := splitBy(s.asQueued(slices.DeleteFunc(matched, func(t Ticket) bool { return t.Room != "" })), partyOf)
	free := slices.DeleteFunc(slices.Clone(s.relays), func(relay Ticket) bool {
		return slices.ContainsFunc(taken, func(t Ticket) bool { return t.ID == relay.ID })
	})
	for subset := 1; subset < 1<<len(left); subset++ {
		var group Queue
		for i, party := range left {
			if subset>>i&1 == 1 {
				group = append(group, party...)
			}
		}
		if s.objection(group, free) == "" {
			return group
		}
	}
	return nil
}

// With five parties the search's bounds cannot cost it a group.
func TestNoGroupOfASmallQueueIsLeftWaiting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			require.Nil(t, scenes(5).Draw(t, "scene").missed())
		}
	})
}

func TestTheBoundedSearchSeldomMissesAGroup(t *testing.T) {
	const tries = 200
	misses := 0
	for seed := range tries {
		if scenes(10).Example(seed).missed() != nil {
			misses++
		}
	}
	t.Logf("%d of %d passes left a group waiting", misses, tries)
	assert.LessOrEqual(t, misses, tries/100)
}
