package rules

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
)

// newBattle strews squads of eight sides over a map of four square tiles a unit,
// each advancing on a random place. Like a long match's, their rows are shuffled.
func newBattle(t testing.TB, units int) *table {
	const squad = 25
	g := newTable(t, MaxPlayers, 1, Setup{Army: 1, Size: 2 * ranks(units)})
	anywhere := func() fixed.Vec2 { return fixed.Vec2{X: g.rand.FixedRange(0, g.Size), Y: g.rand.FixedRange(0, g.Size)} }
	routes := make([][2]fixed.Vec2, units/squad)
	for i := range routes {
		routes[i] = [2]fixed.Vec2{anywhere(), anywhere()}
	}
	recruits := make([]int, units-g.Units.Len())
	for i := range recruits {
		recruits[i] = i
	}
	g.rand.Shuffle(len(recruits), func(i, j int) { recruits[i], recruits[j] = recruits[j], recruits[i] })
	for _, i := range recruits {
		route, offset := routes[i/squad], place(i%squad, squad)
		u := g.Units.Get(g.spawn(uint8(i/squad%MaxPlayers), Soldier+Kind(i%3/2), route[0].Add(offset)))
		u.Order, u.Goal, u.Health = Advancing, g.onMap(route[1].Add(offset)), u.Health*4
	}
	return g
}

// replayer steps a battle's second and third seconds over and over, so that it
// stays at nearly full strength.
type replayer struct {
	*table
	units int
	saved []byte
	spent time.Duration
}

func newReplayer(b *testing.B, units int) *replayer {
	r := &replayer{table: newBattle(b, units), units: units}
	r.run(Rate)
	r.saved = r.game.AppendState(nil)
	for range 2 * 2 * Rate {
		r.step(b)
	}
	r.spent = 0
	return r
}

func (r *replayer) step(b *testing.B) {
	start := time.Now()
	r.run(1)
	r.spent += time.Since(start)
	if r.tick.Frame == 3*Rate {
		b.StopTimer()
		require.Greater(b, r.Units.Len(), r.units*95/100)
		require.NoError(b, r.game.LoadState(r.saved))
		r.tick.Frame = Rate
		b.StartTimer()
	}
}

func BenchmarkStep(b *testing.B) {
	var smallest time.Duration
	for _, units := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(units), func(b *testing.B) {
			r := newReplayer(b, units)
			b.ReportAllocs()
			for b.Loop() {
				r.step(b)
			}
			each := r.spent / time.Duration(b.N)
			if units == 10_000 {
				smallest = each
			} else if smallest > 0 {
				b.ReportMetric(float64(each)/float64(smallest), "x10000")
			}
			b.ReportMetric(100*each.Seconds()*Rate, "%frame")
		})
	}
}
