package nav_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
)

func gridOf(t require.TestingT, rows ...string) *nav.Grid {
	grid, err := nav.NewGrid(len(rows[0]), len(rows))
	require.NoError(t, err)
	for y, row := range rows {
		for x := range row {
			grid.SetBlocked(cell(x, y), row[x] != '.')
		}
	}
	return grid
}

func cell(x, y int) nav.Cell { return nav.Cell{X: int32(x), Y: int32(y)} }

func rooms(t testing.TB) (*nav.Grid, []traces.Journey) {
	rows, err := traces.Map("8room_000")
	require.NoError(t, err)
	journeys, err := traces.Journeys("8room_000")
	require.NoError(t, err)
	return gridOf(t, rows...), journeys
}

// randomGrid has noise, bars and blocks, from none to a great many. Its sides fall on either side of a word's.
func randomGrid(r *rng.Rand) *nav.Grid {
	side := func() int {
		return [...]int{1 + r.IntN(12), 1 + r.IntN(40), 61 + r.IntN(6), 125 + r.IntN(6)}[r.IntN(4)]
	}
	width, height := side(), side()
	grid, _ := nav.NewGrid(width, height)
	longest := 1 << r.IntN(6)
	for range r.IntN(width*height/longest/(2<<r.IntN(5)) + 2) {
		corner, size := randomCell(r, grid), [2]int{1, 1 + r.IntN(2)*r.IntN(min(longest, 3))}
		size[r.IntN(2)] = 1 + r.IntN(longest)
		for i := range size[0] * size[1] {
			grid.SetBlocked(cell(int(corner.X)+i%size[0], int(corner.Y)+i/size[0]), true)
		}
	}
	return grid
}

func randomCell(r *rng.Rand, grid *nav.Grid) nav.Cell {
	width, height := grid.Size()
	return cell(r.IntN(width), r.IntN(height))
}

// lengthOf fails unless each step of a path is allowed.
func lengthOf(t require.TestingT, grid *nav.Grid, path []nav.Cell) (length float64) {
	for i, to := range path[1:] {
		from := path[i]
		step := math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y))
		if step == 0 || step > 1.5 || grid.Blocked(to) || grid.Blocked(nav.Cell{X: from.X, Y: to.Y}) || grid.Blocked(nav.Cell{X: to.X, Y: from.Y}) {
			require.FailNow(t, "a step is not allowed", "from %v to %v", from, to)
		}
		length += step
	}
	return length
}

// textbook is A* as it is taught, but written with care: the octile estimate, flat arrays that are
// not cleared between searches, a typed binary heap, and no allocation.
type textbook struct {
	width   int
	open    []bool // with a border
	lengths []float64
	parents []int32
	marks   []int32
	mark    int32
	heap    []candidate
}

type candidate struct {
	estimate, length float64
	at               int
}

func newTextbook(grid *nav.Grid) *textbook {
	width, height := grid.Size()
	n := (width + 2) * (height + 2)
	a := &textbook{width: width + 2, open: make([]bool, n), lengths: make([]float64, n), parents: make([]int32, n), marks: make([]int32, n)}
	for i := range a.open {
		a.open[i] = !grid.Blocked(cell(i%a.width-1, i/a.width-1))
	}
	return a
}

// length is that of a shortest path, or -1.
func (a *textbook) length(from, to nav.Cell) float64 {
	start, goal := int(from.Y+1)*a.width+int(from.X+1), int(to.Y+1)*a.width+int(to.X+1)
	if !a.open[start] || !a.open[goal] {
		return -1
	}
	a.mark++
	a.heap, a.marks[start], a.lengths[start] = append(a.heap[:0], candidate{at: start}), a.mark, 0
	for len(a.heap) > 0 {
		c := a.pop()
		if c.at == goal {
			return c.length
		}
		if c.length > a.lengths[c.at] {
			continue
		}
		x, y := c.at%a.width-1-int(to.X), c.at/a.width-1-int(to.Y)
		for _, step := range [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
			next, length := c.at+step[1]*a.width+step[0], c.length+1
			if !a.open[next] || !a.open[c.at+step[0]] || !a.open[c.at+step[1]*a.width] {
				continue
			}
			if step[0] != 0 && step[1] != 0 {
				length = c.length + math.Sqrt2
			}
			if a.marks[next] != a.mark || length < a.lengths[next]-1e-9 {
				a.marks[next], a.lengths[next], a.parents[next] = a.mark, length, int32(c.at)
				dx, dy := max(x+step[0], -x-step[0]), max(y+step[1], -y-step[1])
				a.push(candidate{length + float64(max(dx, dy)) + (math.Sqrt2-1)*float64(min(dx, dy)), length, next})
			}
		}
	}
	return -1
}

func (a *textbook) push(c candidate) {
	a.heap = append(a.heap, c)
	i := len(a.heap) - 1
	for ; i > 0 && c.estimate <= a.heap[(i-1)/2].estimate; i = (i - 1) / 2 {
		a.heap[i] = a.heap[(i-1)/2]
	}
	a.heap[i] = c
}

func (a *textbook) pop() candidate {
	n := len(a.heap) - 1
	first, last, i := a.heap[0], a.heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && a.heap[child+1].estimate < a.heap[child].estimate {
			child++
		}
		if last.estimate <= a.heap[child].estimate {
			break
		}
		a.heap[i], i = a.heap[child], child
	}
	a.heap[i] = last
	a.heap = a.heap[:n]
	return first
}
