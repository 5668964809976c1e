// Package nav finds ways across a grid, with the same result on every machine.
//
// A [Grid] says which cells are blocked. A [Finder] gives one unit a shortest path, at once or a few
// steps a frame. A [Field] leads a whole crowd to a goal over terrain, and a [Crowd] keeps its units
// apart. Positions are in cells: cell (3, 5) reaches from (3, 5) up to (4, 6).
//
// A step goes to one of eight neighbours. A diagonal one is √2 long, and needs both cells beside it open.
//
// A Grid, a Field and a [Search] are plain data that package state saves, and none makes a function
// panic or hang, whatever it holds. Results, tie-breaks and counts of steps are part of the replay
// format, and never change between releases.
package nav

import (
	"cmp"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// The limits of a Grid.
const (
	MaxSide  = 32767
	MaxCells = 1 << 24
)

// Cell is a square of a Grid. The first is (0, 0).
type Cell struct{ X, Y int32 }

// CellAt returns the cell that holds a position.
func CellAt(at fixed.Vec2) Cell { return Cell{int32(at.X >> 16), int32(at.Y >> 16)} }

// Center returns the position of c's middle.
func (c Cell) Center() fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromInt(int(c.X)).Add(fixed.Half), Y: fixed.FromInt(int(c.Y)).Add(fixed.Half)}
}

func (c Cell) add(step Cell) Cell { return Cell{c.X + step.X, c.Y + step.Y} }

// toward returns the first step of the direct way to another cell, which goes diagonally first.
func (c Cell) toward(to Cell) Cell {
	return Cell{int32(cmp.Compare(to.X, c.X)), int32(cmp.Compare(to.Y, c.Y))}
}

// direction indexes steps: the four straight ones, and then the diagonal that follows each.
type direction uint8

const straights, directions = 4, 8

var steps = [directions]Cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// Grid is a rectangle of cells, each open or blocked. All that lies outside it is blocked. To keep
// one in a state, store it by value: world.Grid = *grid. Like a slice, a copy shares its cells.
type Grid struct {
	width, height int32
	blocked       []byte // a bit for each cell, row after row
	extraCosts    []byte // nil until one is set
}

// NewGrid returns a grid whose cells are all open and cost 1.
func NewGrid(width, height int) (*Grid, error) {
	switch {
	case width < 1 || width > MaxSide:
		return nil, &tandem.LimitError{What: "a grid's width", Got: width, Min: 1, Max: MaxSide}
	case height < 1 || height > MaxSide:
		return nil, &tandem.LimitError{What: "a grid's height", Got: height, Min: 1, Max: MaxSide}
	case width*height > MaxCells:
		return nil, &tandem.LimitError{What: "a grid's cells", Got: width * height, Max: MaxCells}
	}
	return &Grid{width: int32(width), height: int32(height), blocked: make([]byte, (width*height+7)/8)}, nil
}

// Clone returns a copy with cells of its own.
func (g *Grid) Clone() *Grid {
	return &Grid{g.width, g.height, slices.Clone(g.blocked), slices.Clone(g.extraCosts)}
}

// Size returns what was given to NewGrid, or zeros for the zero Grid.
func (g *Grid) Size() (width, height int) {
	width, height = int(g.width), int(g.height)
	if min(width, height) < 1 || max(width, height) > MaxSide || width*height > MaxCells || len(g.blocked) != (width*height+7)/8 {
		return 0, 0
	}
	return width, height
}

// indexIn returns where c lies in the rows of a rectangle, or a number past any slice if it is outside.
func (c Cell) indexIn(width, height int32) uint64 {
	if uint32(c.X) >= uint32(width) || uint32(c.Y) >= uint32(height) {
		return 1 << 62
	}
	return uint64(uint32(c.Y))*uint64(uint32(width)) + uint64(uint32(c.X))
}

// Blocked reports whether c is blocked, or outside the grid.
func (g *Grid) Blocked(c Cell) bool {
	i := c.indexIn(g.width, g.height)
	return i/8 >= uint64(len(g.blocked)) || g.blocked[i/8]>>(i%8)&1 != 0
}

// SetBlocked blocks or opens c. It ignores a cell outside the grid.
func (g *Grid) SetBlocked(c Cell, blocked bool) {
	if i := c.indexIn(g.width, g.height); i/8 < uint64(len(g.blocked)) && blocked != g.Blocked(c) {
		g.blocked[i/8] ^= 1 << (i % 8)
	}
}

// Cost returns what a [Field] multiplies the length of a step into c by.
func (g *Grid) Cost(c Cell) uint8 {
	if i := c.indexIn(g.width, g.height); i < uint64(len(g.extraCosts)) {
		return max(g.extraCosts[i]+1, 1)
	}
	return 1
}

// SetCost sets the cost of c's terrain, for which 0 counts as 1. It ignores a cell outside the
// grid. The first cost above 1 adds a byte for each cell to the grid.
func (g *Grid) SetCost(c Cell, cost uint8) {
	width, height := g.Size()
	i, extra := c.indexIn(g.width, g.height), max(cost, 1)-1
	if extra > 0 && i < uint64(width*height) && len(g.extraCosts) == 0 {
		g.extraCosts = make([]byte, width*height)
	}
	if i < uint64(len(g.extraCosts)) {
		g.extraCosts[i] = extra
	}
}

// allows reports whether a step may leave from.
func (g *Grid) allows(from, step Cell) bool {
	return !g.Blocked(from.add(step)) && (step.X == 0 || step.Y == 0 || !g.Blocked(from.add(Cell{X: step.X})) && !g.Blocked(from.add(Cell{Y: step.Y})))
}
