package nav_test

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

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
)

func ends(j traces.Journey) (from, to nav.Cell) {
	return nav.Cell{X: j.FromX, Y: j.FromY}, nav.Cell{X: j.ToX, Y: j.ToY}
}

func TestEveryJourneyHasItsPublishedLength(t *testing.T) {
	grid, journeys := rooms(t)
	require.Len(t, journeys, 1940)
	if !traces.Real() {
		journeys = journeys[:100]
	}
	var finder nav.Finder
	reference := newTextbook(grid)
	for _, j := range journeys {
		from, to := ends(j)
		if !traces.Real() {
			j.Length = reference.length(from, to)
		}
		path, found := finder.Path(nil, grid, from, to)
		if require.Equal(t, j.Length >= 0, found); found {
			require.Equal(t, []nav.Cell{from, to}, []nav.Cell{path[0], path[len(path)-1]})
			require.InEpsilon(t, j.Length, lengthOf(t, grid, path), 6e-6, "%+v", j)
		}
	}
}

func TestPathsAreShortestAndOweNothingToThePast(t *testing.T) {
	var used nav.Finder
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid := randomGrid(&r)
		for range 4 {
			reference := newTextbook(grid)
			from, to := randomCell(&r, grid), randomCell(&r, grid)
			for i := range 12 {
				if i > 0 {
					from, to = randomCell(&r, grid), randomCell(&r, grid)
				}
				if i%3 == 1 {
					for range 1 << r.IntN(9) >> r.IntN(9) {
						grid.SetBlocked(randomCell(&r, grid), r.IntN(3) == 0)
					}
					reference = newTextbook(grid)
				}
				path, found := used.Path([]nav.Cell{{X: -7}}, grid, from, to)
				fresh, _ := new(nav.Finder).Path([]nav.Cell{{X: -7}}, grid, from, to)
				require.True(t, slices.Equal(fresh, path))
				want := reference.length(from, to)
				require.Equal(t, want >= 0, found)
				if !found {
					require.Len(t, path, 1)
					continue
				}
				require.Equal(t, []nav.Cell{{X: -7}, from, to}, []nav.Cell{path[0], path[1], path[len(path)-1]})
				require.InDelta(t, want, lengthOf(t, grid, path[1:]), 1e-7)

				if i == 11 { // the same search again, with its way changed
					grid.SetBlocked(path[(len(path)+1)/2], true)
					path, _ = used.Path(nil, grid, from, to)
					fresh, _ = new(nav.Finder).Path(nil, grid, from, to)
					require.Equal(t, fresh, path)
				}
			}
			grid.SetBlocked(randomCell(&r, grid), false)
		}
	})
}

func TestABudgetedSearchIsTheSameAfterAnyRollback(t *testing.T) {
	type frame struct {
		search nav.Search
		wall   nav.Cell // changed on this frame alone
		budget int
	}
	var used nav.Finder
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		grid := randomGrid(&r)
		history := []frame{{search: nav.Search{From: randomCell(&r, grid), To: randomCell(&r, grid)}, wall: cell(-1, -1), budget: 1}}
		for ended := 0; ended < 5; {
			now := history[max(len(history)-1-r.IntN(2)*r.IntN(3), 0)]
			was := grid.Blocked(now.wall)
			grid.SetBlocked(now.wall, !was)
			search, budget, freshSearch, freshBudget := now.search, now.budget, now.search, now.budget
			path, status := used.Resume(nil, grid, &search, &budget)
			freshPath, freshStatus := new(nav.Finder).Resume(nil, grid.Clone(), &freshSearch, &freshBudget)
			require.Equal(t, []any{freshPath, freshStatus, freshSearch, freshBudget}, []any{path, status, search, budget})
			require.Equal(t, now.budget-budget, int(search.Steps-now.search.Steps))
			if status != nav.Searching {
				whole, found := new(nav.Finder).Path(nil, grid, search.From, search.To)
				require.Equal(t, []any{whole, found}, []any{path, status == nav.Found})
			}
			if grid.SetBlocked(now.wall, was); status != nav.Searching {
				ended++
				continue
			}
			require.Zero(t, budget)
			if r.IntN(2) == 0 {
				now.wall = randomCell(&r, grid)
			}
			history = append(history, frame{search, now.wall, r.IntN(2 + len(history))})
		}
	})
}

func TestASearchOutlivesOnlyChangesThatDoNotMatterToIt(t *testing.T) {
	r := rng.New(7)
	var used, fresh nav.Finder
	for range 20_000 {
		grid, _ := nav.NewGrid(2+r.IntN(48), 2+r.IntN(32))
		width, height := grid.Size()
		for range r.IntN(width*height>>(1+r.IntN(6)) + 1) {
			grid.SetBlocked(randomCell(&r, grid), true)
		}
		search, budget := nav.Search{From: randomCell(&r, grid), To: randomCell(&r, grid)}, 1+r.IntN(8)
		door := search.To // beside the goal, and often on the direct way
		door.X -= int32(cmp.Compare(search.To.X, search.From.X))
		grid.SetBlocked(door, true)
		used.Resume(nil, grid, &search, &budget)
		for range 1 << (r.IntN(4) * r.IntN(4)) {
			changed := [...]nav.Cell{search.To, door, randomCell(&r, grid), randomCell(&r, grid)}[r.IntN(4)]
			grid.SetBlocked(changed, !grid.Blocked(changed))
		}
		finish := func(finder *nav.Finder, search nav.Search) string {
			budget := 1000
			path, status := finder.Resume(nil, grid, &search, &budget)
			return fmt.Sprint(path, status, search)
		}
		fresh = nav.Finder{}
		require.Equal(t, finish(&fresh, search), finish(&used, search))
	}
}

func TestEdges(t *testing.T) {
	var finder nav.Finder
	grid := gridOf(t, ".#", "#.")
	for _, to := range []nav.Cell{cell(1, 1), cell(1, 0), cell(-1, 0), cell(2, 0), cell(math.MinInt32, math.MaxInt32)} {
		_, there := finder.Path(nil, grid, cell(0, 0), to)
		_, back := finder.Path(nil, grid, to, cell(0, 0))
		assert.False(t, there || back, to)
	}
	path, _ := finder.Path(nil, grid, cell(0, 0), cell(0, 0))
	assert.Equal(t, []nav.Cell{{}}, path)
	_, found := new(nav.Finder).Path(nil, &nav.Grid{}, nav.Cell{}, nav.Cell{})
	assert.False(t, found)

	for _, size := range [][2]int{{nav.MaxSide, 3}, {3, nav.MaxSide}} {
		long, err := nav.NewGrid(size[0], size[1])
		require.NoError(t, err)
		long.SetBlocked(cell(1, 1), true)
		path, _ = finder.Path(nil, long, cell(0, 0), cell(size[0]-1, size[1]-1))
		assert.InDelta(t, nav.MaxSide-3+2*math.Sqrt2, lengthOf(t, long, path), 1e-6)
	}
	for _, size := range [][2]int{{0, 1}, {1, -1}, {nav.MaxSide + 1, 1}, {4097, 4096}, {math.MaxInt, math.MaxInt}} {
		_, err := nav.NewGrid(size[0], size[1])
		var limit *tandem.LimitError
		assert.ErrorAs(t, err, &limit)
	}
}

// BenchmarkPaths runs every journey by both methods, and reports how many times as fast a Finder is:
// on a grid that stays, on one in which two cells change before each journey, and with a new Finder for each.
func BenchmarkPaths(b *testing.B) {
	grid, journeys := rooms(b)
	b.Run("rooms", func(b *testing.B) { benchmarkPaths(b, grid, journeys) })
	for _, oneIn := range []int{100, 5} {
		b.Run(fmt.Sprintf("noise=1in%d", oneIn), func(b *testing.B) {
			width, height := grid.Size()
			noisy, r := grid.Clone(), rng.New(1)
			for i := range width * height {
				noisy.SetBlocked(cell(i%width, i/width), r.IntN(oneIn) == 0)
			}
			benchmarkPaths(b, noisy, journeys)
		})
	}
}

func benchmarkPaths(b *testing.B, grid *nav.Grid, journeys []traces.Journey) {
	reference := newTextbook(grid)
	var path []nav.Cell
	var slow, fast, changing, fresh time.Duration
	r := rng.New(1)
	timeAll := func(find func(from, to nav.Cell)) time.Duration {
		start := time.Now()
		for _, j := range journeys {
			find(ends(j))
		}
		return time.Since(start)
	}
	for b.Loop() {
		var finder nav.Finder
		slow += timeAll(func(from, to nav.Cell) { reference.length(from, to) })
		fast += timeAll(func(from, to nav.Cell) { path, _ = finder.Path(path[:0], grid, from, to) })
		changing += timeAll(func(from, to nav.Cell) {
			crate := randomCell(&r, grid)
			was := grid.Blocked(crate)
			grid.SetBlocked(crate, true)
			path, _ = finder.Path(path[:0], grid, from, to)
			grid.SetBlocked(crate, was)
		})
		fresh += timeAll(func(from, to nav.Cell) { path, _ = new(nav.Finder).Path(path[:0], grid, from, to) })
	}
	b.ReportMetric(float64(fast.Microseconds())/float64(b.N*len(journeys)), "µs/path")
	b.ReportMetric(float64(slow)/float64(fast), "×textbook")
	b.ReportMetric(float64(slow)/float64(changing), "×textbook-changing")
	b.ReportMetric(float64(slow)/float64(fresh), "×textbook-new-finder")
}
