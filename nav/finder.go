package nav

import (
	"math"
	"slices"
)

// The lengths of steps. Their ratio is so near √2 that it orders any two paths on a grid as √2 does.
const straightLength, diagonalLength = 38_613_965, 54_608_393

// Finder finds shortest paths, whatever the terrain costs. It is scratch, and no part of a game's
// state, which leaves it out. What it remembers only saves time, so one Finder may serve any grids,
// however they change or roll back. The zero value is ready, for one goroutine at a time.
type Finder struct {
	finder `state:"-"`
}

type finder struct {
	graph jumpGraph
	open  queue

	// The search that is under way, or was last.
	search   Search
	status   Status
	mark     uint32  // of the nodes that it has reached
	around   fan     // from the start
	expanded []int32 // nodes
	last     int32   // the node from which the way to the goal is direct
}

// visit is what a search knows of a node.
type visit struct {
	length  uint64
	mark    uint32
	parent  int32
	arrival direction
	closed  bool
}

// Search is a path that is being sought over several frames. It belongs in the game's state.
type Search struct {
	From, To Cell
	Steps    int32 // that have been spent on it
}

// Status is how far a [Search] has come.
type Status uint8

// The statuses.
const (
	Searching Status = iota // the budget ran out first
	Found
	NoPath
)

// Path appends a shortest path to dst: every cell of it, both ends included. If an end is blocked or
// there is no way, it returns dst as it was. Among equally short paths, the choice depends only on
// the blocked cells and the ends.
func (f *Finder) Path(dst []Cell, grid *Grid, from, to Cell) (path []Cell, found bool) {
	budget := math.MaxInt32
	path, status := f.Resume(dst, grid, &Search{From: from, To: to}, &budget)
	return path, status == Found
}

// Resume spends steps from a budget on a search. Once that is Found, it appends what [Finder.Path]
// would. A step looks around one corner of a wall; the search ends on the call in which its steps
// reach the number that it takes on the grid as that is now.
//
// So the outcome depends only on the arguments. But a Finder keeps its place in just one search. If
// it has worked on another, or a cell has changed where it has looked, it first repeats the steps
// that were spent. Finish searches in turn. To hold to the budget after a change too, set Steps to 0.
func (f *Finder) Resume(dst []Cell, grid *Grid, search *Search, budget *int) (path []Cell, status Status) {
	spent := max(search.Steps, 0)
	allowed := spent + int32(min(max(*budget, 0), int(math.MaxInt32-spent)))
	if f.graph.follow(grid) && !f.untouched() || f.search.From != search.From || f.search.To != search.To {
		f.begin(search.From, search.To)
	}
	for ; f.status == Searching && f.search.Steps < allowed; f.search.Steps++ {
		f.step()
	}
	search.Steps = max(spent, min(f.search.Steps, allowed))
	*budget -= int(search.Steps - spent)
	switch {
	case f.search.Steps > allowed: // the game has rolled back
		return dst, Searching
	case f.status == Found:
		return f.appendPath(dst), Found
	}
	return dst, f.status
}

// untouched reports whether the steps so far would go the same way on the grid as it has become.
func (f *Finder) untouched() bool {
	graph, from, to := &f.graph, f.search.From, f.search.To
	remembered := graph.nodes[0].closed // forgetting clears it
	if !remembered || !graph.stillHolds(&f.around, from) || !graph.open(to) || graph.direct(from, to) {
		return false
	}
	return !slices.ContainsFunc(f.expanded, func(n int32) bool {
		expanded := &graph.nodes[n]
		return !graph.stillHolds(&expanded.fans[expanded.arrival], expanded.at)
	})
}

func (f *Finder) begin(from, to Cell) {
	if f.mark++; f.mark == 0 || f.graph.cluttered() {
		f.mark = 1
		f.graph.forget()
	}
	f.graph.nodes[0] = node{at: from}
	f.search, f.status, f.open, f.expanded = Search{From: from, To: to}, Searching, f.open[:0], f.expanded[:0]
}

// step is one of A* on the jump graph.
func (f *Finder) step() {
	graph, goal := &f.graph, f.search.To
	if f.search.Steps == 0 {
		f.setOut()
		return
	}
	for len(f.open) > 0 {
		n := int32(f.open.pop().tie % MaxCells)
		if graph.nodes[n].closed {
			continue
		}
		graph.nodes[n].closed, f.expanded = true, append(f.expanded, n)
		fan, at := graph.fanFrom(n, graph.nodes[n].arrival), graph.nodes[n].at
		// A direct way is as short as this node's estimate, and no other node's is less.
		if most, _ := gaps(at, goal); most <= uint64(fan.reach) && graph.direct(at, goal) {
			f.status, f.last = Found, n
		} else {
			f.relax(n, fan)
		}
		return
	}
	f.status = NoPath
}

func (f *Finder) setOut() {
	graph, from, to := &f.graph, f.search.From, f.search.To
	usable := func(c Cell) bool {
		return c.indexIn(int32(graph.width), int32(graph.height)) < MaxCells && graph.open(c)
	}
	switch {
	case !usable(from) || !usable(to):
		f.status = NoPath
	case graph.direct(from, to):
		f.status, f.last = Found, 0
	default:
		graph.nodes[0].closed, f.around = true, graph.fanAround(from)
		f.relax(0, f.around)
		graph.jumps = graph.jumps[:f.around.first]
	}
}

// relax offers each node of a fan the way through parent.
func (f *Finder) relax(parent int32, fan fan) {
	nodes := f.graph.nodes
	for _, j := range f.graph.jumps[fan.first:][:fan.count] {
		n, length := &nodes[j.to], nodes[parent].length+uint64(j.diagonal)*diagonalLength+uint64(j.straight)*straightLength
		if n.mark == f.mark && n.length <= length {
			continue
		}
		n.visit = visit{length: length, mark: f.mark, parent: parent, arrival: j.arrival}
		// Ties go to the node that is nearest the goal, and then to the first cell. Its number only rides along.
		most, least := gaps(n.at, f.search.To)
		f.open.push(entry{
			cost: length + least*diagonalLength + (most-least)*straightLength,
			tie:  (most*MaxCells+uint64(f.graph.index(n.at)))*MaxCells + uint64(j.to),
		})
	}
}

// gaps returns the greater and the lesser of the distances along the axes.
func gaps(a, b Cell) (most, least uint64) {
	x, y := max(a.X-b.X, b.X-a.X), max(a.Y-b.Y, b.Y-a.Y)
	return uint64(max(x, y)), uint64(min(x, y))
}

func (f *Finder) appendPath(dst []Cell) []Cell {
	start, end := len(dst), f.search.To
	for n := f.last; ; n = f.graph.nodes[n].parent {
		leg, from := len(dst), f.graph.nodes[n].at
		for at := from; at != end; {
			at = at.add(at.toward(end))
			dst = append(dst, at)
		}
		slices.Reverse(dst[leg:])
		if end = from; n == 0 {
			break
		}
	}
	dst = append(dst, end)
	slices.Reverse(dst[start:])
	return dst
}
