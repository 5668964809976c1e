package room

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func placed(q Queue) int {
	return len(slices.DeleteFunc(slices.Clone(q), func(t Ticket) bool { return t.Room == "" }))
}

func TestAHopelessCrowdCostsLittleAndHidesNoGroupForLong(t *testing.T) {
	rules, pairs := Rules{Seats: 10, Teams: 2}, slices.Repeat(Queue{{Seats: 2}}, 1000)
	allocations := testing.AllocsPerRun(1, func() { require.Zero(t, placed(match(pairs, rules, noon))) })
	assert.Less(t, allocations, 10e6, "a search from every party takes 75 million")

	q, pass := append(pairs, Ticket{Seats: 1, Since: noon}, Ticket{Seats: 1, Since: noon}), time.Duration(0)
	for ; placed(match(q, rules, noon.Add(pass*time.Second))) == 0; pass++ {
		require.Less(t, int(pass), 5)
	}
}

func TestSeatsThatCannotAddUpNeedNoSearch(t *testing.T) {
	threes := slices.Repeat(Queue{{Seats: 3}}, 100)
	assert.Less(t, testing.AllocsPerRun(1, func() { match(threes, Rules{Seats: 64}, noon) }), 2000.0)
	assert.Equal(t, 22, placed(match(append(Queue{{Seats: 1}}, threes...), Rules{Seats: 64}, noon)))
}

func BenchmarkAPassOver3000Tickets(b *testing.B) {
	for _, c := range []struct {
		name    string
		rules   Rules
		ticket  func(i int, t *Ticket)
		matched int
	}{
		{"duels", Rules{Seats: 2}, func(int, *Ticket) {}, 3000},
		{"teams of five with pairs", Rules{Seats: 10, Teams: 2}, func(i int, t *Ticket) { t.Seats += i % 3 / 2 }, 3000},
		{"60 seats", Rules{Seats: 60}, func(int, *Ticket) {}, 3000},
		{"none near in rating", Rules{Seats: 2}, func(i int, t *Ticket) { t.Rating = int32(1000 * i) }, 0},
		{"none in one region", Rules{Seats: 2}, func(i int, t *Ticket) { t.Regions = []string{fmt.Sprint(i)} }, 0},
		{"no relay", Rules{Seats: 2, Relayed: true}, func(int, *Ticket) {}, 0},
		{"all blocked", Rules{Seats: 2}, func(_ int, t *Ticket) { t.Blocked = []Mark{0} }, 0},
		{"only pairs for teams of five", Rules{Seats: 10, Teams: 2}, func(_ int, t *Ticket) { t.Seats = 2 }, 0},
		{"too few near for 64 seats", Rules{Seats: 64}, func(i int, t *Ticket) { t.Rating = int32(2 * i) }, 0},
		{"only threes for 64 seats", Rules{Seats: 64}, func(_ int, t *Ticket) { t.Seats = 3 }, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			q := slices.Repeat(Queue{{Seats: 1, Since: noon}}, 3000)
			for i := range q {
				c.ticket(i, &q[i])
			}
			c.rules.Window.Start = 100
			var matched Queue
			for b.Loop() {
				matched = match(q, c.rules, noon)
			}
			require.InDelta(b, c.matched, placed(matched), 10)
		})
	}
}
