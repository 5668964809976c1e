package rules

import (
	"cmp"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/internal/testkit/stopwatch"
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

// replayer steps one second of a battle over and over, so that it stays at
// nearly full strength.
type replayer struct {
	*table
	units int
	saved []byte
	best  [Rate]time.Duration // of each frame
}

func newReplayer(b *testing.B, units int) *replayer {
	r := &replayer{table: newBattle(b, units), units: units}
	r.run(Rate)
	r.saved = r.game.AppendState(nil)
	return r
}

// play returns the mean, over the frames, of the best time that each has had.
func (r *replayer) play(b *testing.B) time.Duration {
	require.NoError(b, r.game.LoadState(r.saved))
	r.tick.Frame = Rate
	var sum time.Duration
	for frame, best := range r.best {
		took := stopwatch.CPUTime(func() { r.run(1) })
		r.best[frame] = min(took, cmp.Or(best, took))
		sum += r.best[frame]
	}
	require.Greater(b, r.Units.Len(), r.units*95/100)
	return sum / Rate
}

// BenchmarkStep plays a small and a big battle in turn, so that load falls on both,
// and on one core, so that it measures work and not how well that is shared.
func BenchmarkStep(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	small, big := newReplayer(b, 10_000), newReplayer(b, 100_000)
	var smallStep, bigStep time.Duration
	for b.Loop() {
		smallStep, bigStep = small.play(b), big.play(b)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(smallStep.Seconds()*1000, "small-ms")
	b.ReportMetric(bigStep.Seconds()*1000, "big-ms")
	b.ReportMetric(float64(bigStep)/float64(smallStep), "ratio")
}
