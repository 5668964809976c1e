package nav_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

func randomTerrain(r *rng.Rand) (grid *nav.Grid, goals []nav.Cell) {
	grid = randomGrid(r)
	width, height := grid.Size()
	for range r.IntN(2) * width * height / 2 {
		grid.SetCost(randomCell(r, grid), uint8(r.IntN(256)>>r.IntN(8)))
	}
	for range 1 + r.IntN(3) {
		goals = append(goals, randomCell(r, grid))
	}
	return grid, goals
}

// Costs are least exactly if each cell's is that of its best step, and 0 at the goals.
func TestAFieldIsTheCheapestWayFromEveryCell(t *testing.T) {
	var field nav.Field
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid, goals := randomTerrain(&r)
		field.Build(grid, goals...)
		costVia := func(from, to nav.Cell) float64 {
			rest, ok := field.Cost(to)
			if !ok || from == to || grid.Blocked(from) || grid.Blocked(nav.Cell{X: from.X, Y: to.Y}) || grid.Blocked(nav.Cell{X: to.X, Y: from.Y}) {
				return math.Inf(1)
			} else if from.X != to.X && from.Y != to.Y {
				return rest.Float64() + float64(grid.Cost(to))*99/70
			}
			return rest.Float64() + float64(grid.Cost(to))
		}
		width, height := grid.Size()
		for i := range width * height {
			at, best := cell(i%width, i/width), math.Inf(1)
			for around := range 9 {
				best = min(best, costVia(at, cell(i%width+around%3-1, i/width+around/3-1)))
			}
			for _, goal := range goals {
				if goal == at && !grid.Blocked(at) {
					best = 0
				}
			}
			cost, known := field.Cost(at)
			next, leads := field.Next(at)
			right := math.Abs(cost.Float64()-best) < 1e-4 && (best == 0 && next == at || math.Abs(costVia(at, next)-best) < 1e-4)
			if known != leads || known == math.IsInf(best, 1) || known && !right {
				t.Fatalf("%v costs %v by %v, and the best is %v", at, cost, next, best)
			}
		}
	})
}

func TestAFieldGrowsThroughSavesToTheSameEnd(t *testing.T) {
	codec, err := state.NewCodec[nav.Field]()
	require.NoError(t, err)
	r := rng.New(3)
	for range 30 {
		grid, goals := randomTerrain(&r)
		var whole, growing nav.Field
		whole.Build(grid, goals...)
		growing.Start(grid, goals...)
		width, height := grid.Size()
		spent, settled := 0, 0
		for complete := false; !complete; {
			given := r.IntN(width*height/8 + 2)
			budget := given
			complete = growing.Grow(grid, &budget)
			require.True(t, complete || budget == 0)
			spent += given - budget
			require.NoError(t, codec.Load(&growing, codec.Append(nil, &growing)))
		}
		for i := range width * height {
			want, known := whole.Next(cell(i%width, i/width))
			if got, _ := growing.Next(cell(i%width, i/width)); got != want {
				t.Fatalf("cell %d leads to %v, and not %v", i, got, want)
			} else if known {
				settled++
			}
		}
		require.Equal(t, settled, spent)
	}
}

func TestAFieldEndsWhereItsCostsDo(t *testing.T) {
	const side = 720 // of a snake of over 240,000 cells
	grid, _ := nav.NewGrid(side, side)
	for i := range side * side {
		x, y := i%side, i/side
		grid.SetBlocked(cell(x, y), y%2 == 1 && x != y/2%2*(side-1))
		grid.SetCost(cell(x, y), 255)
	}
	var field nav.Field
	field.Build(grid, cell(side-1, 0))
	cost, _ := field.Cost(cell(0, 600))
	assert.EqualValues(t, (300*(side+1)+side-1)*255, cost.Int())
	_, known := field.Cost(cell(0, side-2))
	assert.False(t, known)
}

func TestAUnitThatFollowsAFieldArrives(t *testing.T) {
	var field nav.Field
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid, goals := randomTerrain(&r)
		field.Build(grid, goals...)
		for range 20 {
			start := randomCell(&r, grid)
			cost, known := field.Cost(start)
			at := start.Center().Add(fixed.Vec2{X: r.Fixed() - fixed.Half, Y: r.Fixed() - fixed.Half})
			speed := r.FixedRange(fixed.One/8, fixed.One)
			for frames := 16 * (cost.Int() + 2); frames > 0 && field.Direction(at) != (fixed.Vec2{}); frames-- {
				at = grid.Slide(at, field.Direction(at).Scale(speed))
			}
			if known {
				require.Contains(t, goals, nav.CellAt(at))
			}
		}
	})
}

func TestACrowdSpreadsOut(t *testing.T) {
	var crowd nav.Crowd
	at := func(x, y fixed.Num) fixed.Vec2 { return fixed.Vec2{X: x * fixed.One / 10, Y: y * fixed.One / 10} }
	assert.Equal(t, []fixed.Vec2{{X: 1}, at(-15, -20), at(15, 20), {}},
		crowd.AppendPushes([]fixed.Vec2{{X: 1}}, []fixed.Vec2{at(0, 0), at(30, 40), at(130, 40)}, 10*fixed.One))

	units, pushes := make([]fixed.Vec2, 300), []fixed.Vec2(nil)
	for range 700 {
		pushes = crowd.AppendPushes(pushes[:0], units, fixed.One)
		for i, push := range pushes {
			require.LessOrEqual(t, push.Len(), fixed.Half+fixed.Epsilon)
			units[i] = units[i].Add(push)
		}
	}
	for i, unit := range units {
		require.Less(t, pushes[i].Len(), fixed.One/100, "it has come to rest")
		for _, other := range units[:i] {
			require.Greater(t, unit.Dist(other), fixed.Ratio(9, 10))
		}
	}
}

// world has all that a game might keep of the package.
type world struct {
	Grid   nav.Grid
	Field  nav.Field
	Search nav.Search
	Units  [3]fixed.Vec2

	finder nav.Finder // which leave themselves out
	crowd  nav.Crowd
	path   []nav.Cell   `state:"-"`
	pushes []fixed.Vec2 `state:"-"`
}

func newWorld(t *testing.T) *world {
	w := &world{Grid: *gridOf(t, "..#..", ".##..", "....."), Search: nav.Search{To: cell(4, 0)}}
	w.Grid.SetCost(cell(0, 1), 3)
	w.Field.Start(&w.Grid, cell(4, 0), cell(0, 2))
	return w
}

func (w *world) useAll() {
	budget, door := 1000, cell(2, 2)
	w.Grid.SetBlocked(cell(3, 2), !w.Grid.Blocked(cell(3, 2)))
	w.Grid.SetCost(door, w.Grid.Cost(door)+1)
	w.Field.Grow(&w.Grid, &budget)
	w.Field.Next(w.Search.From)
	w.Field.Cost(w.Search.From)
	w.path, _ = w.finder.Resume(w.path[:0], &w.Grid, &w.Search, &budget)
	w.path = w.Grid.Smooth(append(w.path, w.Search.From, door, w.Search.To))
	w.pushes = w.crowd.AppendPushes(w.pushes[:0], w.Units[:], w.Units[0].X+fixed.One)
	w.Units[0] = w.Grid.Slide(w.Units[0], w.Field.Direction(w.Units[0]).Add(w.Units[1]))
	w.Grid.Sees(w.Units[0], w.Units[2])
	w.Field.Build(&w.Grid, w.Search.To)
}

func TestNothingAllocatesOnceWarm(t *testing.T) {
	w := newWorld(t)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 1000 {
			w.useAll()
		}
	}))
}

func TestNoForgedStatePanics(t *testing.T) {
	codec, err := state.NewCodec[world]()
	require.NoError(t, err)
	w, r, loaded := newWorld(t), rng.New(1), 0
	honest := codec.Append(nil, w)
	for range 30_000 {
		forged := append([]byte(nil), honest...)
		for range 1 + r.IntN(10) {
			forged[r.IntN(len(forged))] = [...]byte{0, 1, 3, 4, 0x7f, 0x80, 0xff, byte(r.Uint64())}[r.IntN(8)]
		}
		if codec.Load(w, forged) == nil {
			require.NotPanics(t, w.useAll, "%x", forged)
			loaded++
		}
	}
	assert.Greater(t, loaded, 5000)
}

// BenchmarkUnits is a frame of units that follow a field through rooms, a unit to four cells:
// alone, and while they keep apart.
func BenchmarkUnits(b *testing.B) {
	for _, apart := range []bool{false, true} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("apart=%v/%d", apart, n), func(b *testing.B) {
				side, r := 2*int(math.Sqrt(float64(n))), rng.New(1)
				grid, _ := nav.NewGrid(side, side)
				for i := range side * side {
					x, y := i%side%16, i/side%16
					grid.SetBlocked(cell(i%side, i/side), x == 0 && y < 10 || y == 0 && x < 10)
				}
				var field nav.Field
				field.Build(grid, cell(side/32*16+5, side/32*16+5))
				start, units, pushes := make([]fixed.Vec2, n), make([]fixed.Vec2, n), make([]fixed.Vec2, n)
				for i := range start {
					for grid.Blocked(nav.CellAt(start[i])) {
						start[i] = fixed.Vec2{X: r.FixedRange(0, fixed.FromInt(side)), Y: r.FixedRange(0, fixed.FromInt(side))}
					}
				}
				var crowd nav.Crowd
				for frame := 0; b.Loop(); frame++ {
					if frame%20 == 0 { // before they bunch up
						copy(units, start)
					}
					if apart {
						pushes = crowd.AppendPushes(pushes[:0], units, fixed.One)
					}
					for i, at := range units {
						units[i] = grid.Slide(at, field.Direction(at).Scale(fixed.One/5).Add(pushes[i]))
					}
				}
			})
		}
	}
}

func BenchmarkField(b *testing.B) {
	grid, journeys := rooms(b)
	var field nav.Field
	for b.Loop() {
		field.Build(grid, nav.Cell{X: journeys[0].ToX, Y: journeys[0].ToY})
	}
}
