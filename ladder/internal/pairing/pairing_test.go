package pairing

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func mode(seats, teams int) *modes.Mode {
	return &modes.Mode{Rules: modes.Rules{Seats: seats, Teams: teams}, RatingWindow: new(100), RatingGrowth: new(25)}
}

type pings = map[string]int

func ticket(id string, rating int, pings pings) Ticket {
	return Ticket{Player: match.Player{Ticket: id, Account: id, Rating: rating, Pings: pings}, Since: noon}
}

func TestWindowsWidenWithTheWait(t *testing.T) {
	for name, c := range map[string]struct {
		a, b    Ticket
		served  []string
		seconds time.Duration
	}{
		"ratings":                     {ticket("a", 1500, nil), ticket("b", 1700, nil), nil, 4},
		"regions":                     {ticket("a", 0, pings{"eu": 20, "us": 100}), ticket("b", 0, pings{"eu": 140, "us": 10}), nil, 12},
		"no region in common":         {ticket("a", 0, pings{"eu": 80}), ticket("b", 0, pings{"us": 10}), nil, 100},
		"only one region has servers": {ticket("a", 0, pings{"eu": 20, "us": 100}), ticket("b", 0, pings{"eu": 140, "us": 10}), []string{"eu"}, 0},
	} {
		pass := func(after time.Duration) []Group {
			return Pass(mode(2, 0), []Ticket{c.a, c.b}, nil, c.served, noon.Add(after))
		}
		assert.Len(t, pass(c.seconds*time.Second), 1, name)
		assert.True(t, c.seconds == 0 || len(pass(c.seconds*time.Second-time.Second)) == 0, name)
	}
}

func TestTeamsAreBalancedAndKeepAPartyWhole(t *testing.T) {
	seating := func(queue ...Ticket) (order [4]string) {
		groups := Pass(mode(4, 2), queue, nil, nil, noon)
		require.Len(t, groups, 1)
		for _, p := range groups[0].Players {
			order[p.Seat] = p.Ticket
		}
		return order
	}
	a, b, c, d := ticket("a", 1590, nil), ticket("b", 1560, nil), ticket("c", 1530, nil), ticket("d", 1500, nil)
	assert.Equal(t, [4]string{"a", "d", "b", "c"}, seating(a, b, c, d))
	a.Party, a.PartySize, b.Party, b.PartySize = "p", 2, "p", 2
	assert.Equal(t, [4]string{"b", "a", "c", "d"}, seating(a, b, c, d))
	assert.Empty(t, Pass(mode(4, 2), []Ticket{a, c, d, ticket("e", 1500, nil)}, nil, nil, noon), "a party waits for its last")
}

func TestTheBestRegionIsTheOneThatItsFurthestPlayerIsNearest(t *testing.T) {
	m := &match.Match{Since: noon, Players: []match.Player{{Pings: pings{"eu": 10, "mid": 70, "us": 120}}, {Pings: pings{"eu": 110, "mid": 60, "us": 10, "asia": 5}}, {}}}
	all := []string{"asia", "eu", "mid", "us"}
	assert.Equal(t, []string{"mid"}, Regions(m, all, noon))
	assert.Equal(t, []string{"mid", "eu", "us"}, Regions(m, all, noon.Add(10*time.Second)))
	assert.Equal(t, []string{"eu", "us"}, Regions(m, []string{"us", "eu"}, noon))
}

// BenchmarkPass has a queue in which nearly all find a match, and one in which none does.
func BenchmarkPass(b *testing.B) {
	queue := func(size int) (all []Ticket) {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range size {
			t := ticket(fmt.Sprint(i), 1500+int(300*random.NormFloat64()), pings{"eu": random.IntN(200), "us": random.IntN(200), "asia": random.IntN(200)})
			if t.Since = noon.Add(-time.Duration(random.IntN(10_000)) * time.Millisecond); i%10 < 2 {
				t.Party, t.PartySize, t.Pings = fmt.Sprint(i/2), 2, pings{"eu": 30}
			}
			all = append(all, t)
		}
		return all
	}
	apart := func(size int) (all []Ticket) {
		for i := range size {
			all = append(all, ticket(fmt.Sprint(i), 200*i, nil))
		}
		return all
	}
	for _, c := range []struct {
		name  string
		mode  *modes.Mode
		queue func(int) []Ticket
	}{{"1v1", mode(2, 0), queue}, {"5v5", mode(10, 2), queue}, {"unmatchable", mode(2, 0), apart}} {
		b.Run(c.name, func(b *testing.B) {
			small, large, groups := c.queue(1000), c.queue(10_000), 0
			var spent [2]time.Duration
			for b.Loop() {
				began := time.Now()
				for range 10 {
					Pass(c.mode, small, nil, nil, noon)
				}
				spent[0] += time.Since(began) / 10
				began = time.Now()
				groups = len(Pass(c.mode, large, nil, nil, noon))
				spent[1] += time.Since(began)
			}
			b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/1k")
			b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms/10k")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
			b.ReportMetric(float64(groups*c.mode.Seats), "matched")
		})
	}
}
