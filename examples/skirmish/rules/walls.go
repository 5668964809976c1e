package rules

import (
	"slices"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/nav"
	"github.com/tandem/tandem/rng"
)

// A larger map has larger cells, and so thicker walls.
const maxCellsAcross = 128

// walls cut the map into rooms, with a door between each two. They follow from the match and never
// change, so neither they nor their fields are in the state. A nil *walls is an open map.
type walls struct {
	grid   *nav.Grid
	cell   fixed.Num   // tiles across one
	lines  []int32     // the columns of cells that have a wall, and also the rows
	toRoom []nav.Field // each serves all who are bound for one room, wherever in it
}

func newWalls(setup Setup, seed uint64) (*walls, error) {
	if setup.Walls == 0 {
		return nil, nil
	}
	cell := 1
	for setup.Size > cell*maxCellsAcross {
		cell *= 2
	}
	side := setup.Size/cell + 2 // so that the map's far edge is inside, however it rounds
	grid, err := nav.NewGrid(side, side)
	if err != nil {
		return nil, err
	}
	w := &walls{grid: grid, cell: fixed.FromInt(cell)}
	for i := range setup.Walls {
		w.lines = append(w.lines, int32((i+1)*(side-2)/(setup.Walls+1)))
	}
	dice := rng.Stream(seed, MaxPlayers) // the bots have the streams before it
	w.raise(int32(side), &dice)
	w.buildFields(int32(side))
	return w, nil
}

func (w *walls) raise(side int32, dice *rng.Rand) {
	ends := slices.Concat([]int32{-1}, w.lines, []int32{side - 2})
	door := max(2, int(w.lines[0])/3)
	for _, line := range w.lines {
		for _, across := range [...]bool{false, true} {
			set := func(from, count int, blocked bool) {
				for along := int32(from); along < int32(from+count); along++ {
					c := nav.Cell{X: line, Y: along}
					if across {
						c = nav.Cell{X: along, Y: line}
					}
					w.grid.SetBlocked(c, blocked)
				}
			}
			set(0, int(side), true)
			for i, end := range ends[1:] {
				set(dice.Range(int(ends[i])+1, int(end)-door+1), door, false)
			}
		}
	}
}

func (w *walls) buildFields(side int32) {
	rooms := make([][]nav.Cell, (len(w.lines)+1)*(len(w.lines)+1))
	for i := range side * side {
		c := nav.Cell{X: i % side, Y: i / side}
		rooms[w.room(c)] = append(rooms[w.room(c)], c)
	}
	w.toRoom = make([]nav.Field, len(rooms))
	for room, cells := range rooms {
		w.toRoom[room].Build(w.grid, cells...)
	}
}

// room counts a wall and its door as part of the room before it.
func (w *walls) room(c nav.Cell) int {
	column, _ := slices.BinarySearch(w.lines, c.X)
	row, _ := slices.BinarySearch(w.lines, c.Y)
	return row*(len(w.lines)+1) + column
}

func (w *walls) cellAt(p fixed.Vec2) nav.Cell { return nav.CellAt(p.Div(w.cell)) }

// sees reports whether no wall stands between two points.
func (w *walls) sees(from, to fixed.Vec2) bool {
	return w == nil || w.grid.Sees(from.Div(w.cell), to.Div(w.cell))
}

// way returns the direction in which to set out, at any length but 0.
func (w *walls) way(from, to fixed.Vec2) fixed.Vec2 {
	if !w.sees(from, to) {
		if way := w.toRoom[w.room(w.cellAt(to))].Direction(from.Div(w.cell)); way != (fixed.Vec2{}) {
			return way
		}
	}
	return to.Sub(from)
}

// slide returns how far a unit gets on its way to a point.
func (w *walls) slide(from, to fixed.Vec2) fixed.Vec2 {
	from, to = from.Div(w.cell), to.Div(w.cell)
	return w.grid.Slide(from, to.Sub(from)).Scale(w.cell)
}

// beside moves a point that lies in a wall into the room before it.
func (w *walls) beside(p fixed.Vec2) fixed.Vec2 {
	if w == nil || !w.grid.Blocked(w.cellAt(p)) {
		return p
	}
	c := w.cellAt(p)
	if slices.Contains(w.lines, c.X) {
		p.X = p.X.Sub(w.cell)
	}
	if slices.Contains(w.lines, c.Y) {
		p.Y = p.Y.Sub(w.cell)
	}
	return p
}

// Walled reports whether a wall stands anywhere in the box from low to high.
func (w *World) Walled(low, high fixed.Vec2) bool {
	if w.walls == nil {
		return false
	}
	first, last := w.walls.cellAt(w.onMap(low)), w.walls.cellAt(w.onMap(high))
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			if w.walls.grid.Blocked(nav.Cell{X: x, Y: y}) {
				return true
			}
		}
	}
	return false
}
