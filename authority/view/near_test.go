package view_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/view"
)

func place(near *view.Near, places ...[3]float64) {
	near.Place(len(places), func(i int) ([3]float64, bool) { return places[i], true })
}

func TestAnEntityOnTheEdgeDoesNotFlicker(t *testing.T) {
	near := must(view.NewNear(10, 12))
	var seen []bool
	for _, x := range []float64{11, 10, 11, 12, 12.01, 11, 9, 11} {
		place(near, [3]float64{0, 0, x})
		seen = append(seen, len(near.See(0, [3]float64{})) == 1)
	}
	assert.Equal(t, []bool{false, true, true, true, false, false, true, true}, seen)
	assert.Empty(t, near.See(1, [3]float64{}), "each viewer has its own set")
	near.Forget(0)
	assert.Empty(t, near.See(0, [3]float64{}))
}

func TestWhatIsNowhereIsNotSeen(t *testing.T) {
	near := must(view.NewNear(10, 12))
	assert.Empty(t, near.See(0, [3]float64{}), "before any Place")
	place(near, [3]float64{nan}, [3]float64{0, inf}, [3]float64{1e308, -1e308}, [3]float64{-1e308, 1e308}, [3]float64{1})
	assert.Equal(t, []int{4}, near.See(0, [3]float64{}))
	assert.Equal(t, []int{2}, near.See(1, [3]float64{1e308, -1e308}))
	assert.Empty(t, near.See(0, [3]float64{0, inf}))
}

func TestNearAgreesWithMeasuringEveryDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		unit := rapid.SampledFrom([]float64{0x1p-20, 1, 0x1p30}).Draw(t, "unit")
		origin := rapid.SampledFrom([]float64{0, -1000, 0x1p29 * 5 / 252, 1e12}).Draw(t, "origin")
		size := rapid.SliceOfN(rapid.SampledFrom([]int{1, 8, 40}), 3, 3).Draw(t, "size")
		somewhere := func() (p [3]float64) { // on a lattice, so that many are just on a radius
			for axis := range p {
				p[axis] = (float64(int(origin)) + float64(random.IntN(size[axis])-size[axis]/2)) * unit
			}
			return p
		}
		near := must(view.NewNear(3*unit, 5*unit))
		var before [3][]int
		for range 20 {
			places, exists := make([][3]float64, 300+random.IntN(50)), map[int]bool{}
			for i := range places {
				places[i], exists[i] = somewhere(), random.IntN(8) > 0
			}
			near.Place(len(places), func(i int) ([3]float64, bool) { return places[i], exists[i] })
			for viewer := range before {
				eye, want := somewhere(), []int{}
				for i, p := range places {
					x, y, z := (p[0]-eye[0])/unit, (p[1]-eye[1])/unit, (p[2]-eye[2])/unit
					if squared := x*x + y*y + z*z; exists[i] && (squared <= 9 || squared <= 25 && slices.Contains(before[viewer], i)) {
						want = append(want, i)
					}
				}
				require.Equal(t, want, append([]int{}, near.See(tandem.Player(viewer), eye)...))
				before[viewer] = want
			}
		}
	})
}

func TestSlotsAndListShowOnlyWhatIsSeen(t *testing.T) {
	all, seen := []int{10, 11, 12, 13}, []int{-1, 1, 3, 4}
	assert.Equal(t, []int{0, 11, 0, 13}, view.Slots([]int{7, 7, 7, 7, 7}, all, seen))
	assert.Equal(t, []int{11, 13}, view.List([]int{7}, all, seen))
	assert.Equal(t, []int{0, 11, 0, 13}, view.Slots(all, all, seen))
	assert.Equal(t, []int{11, 13}, view.List(all[:0], all, seen))
	assert.Equal(t, []int{10, 11, 12, 13}, all, "the world is never written")
}

// crowd returns one snapshot's work for 64 viewers of 10,000 ships, on a map 1,000 across.
func crowd(radius float64, write func(dst, all []Ship, seen []int) []Ship) func() {
	random, ships := rand.New(rand.NewPCG(1, 2)), make([]Ship, 10_000)
	for i := range ships {
		ships[i] = Ship{X: 1000 * random.Float32(), Y: 1000 * random.Float32(), Alive: true}
	}
	near := must(view.NewNear(radius, 1.2*radius))
	var shown []Ship
	return func() {
		near.Place(len(ships), func(i int) ([3]float64, bool) { return ships[i].Place(), ships[i].Alive })
		for p := range tandem.Player(64) {
			shown = write(shown, ships, near.See(p, ships[p].Place()))
		}
	}
}

func TestNearDoesNotAllocateOnceWarm(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(5, crowd(50, view.Slots)))
	assert.Zero(t, testing.AllocsPerRun(5, crowd(2000, view.List)))
}

func BenchmarkNear(b *testing.B) {
	run := func(name string, snapshot func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			snapshot()
			for b.Loop() {
				snapshot()
			}
		})
	}
	run("radius 50, List", crowd(50, view.List))
	run("radius 50, Slots", crowd(50, view.Slots))
	run("all in sight, Slots", crowd(2000, view.Slots))
}
