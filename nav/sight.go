package nav

import "github.com/tandem/tandem/fixed"

// Sees reports whether the line between two positions passes only open cells. Like a diagonal step,
// one that goes exactly through a corner needs all four cells there. It is exact, and the same both ways.
func (g *Grid) Sees(from, to fixed.Vec2) bool {
	at, end := CellAt(from), CellAt(to)
	if g.Blocked(at) || g.Blocked(end) {
		return false
	}
	heading := at.toward(end)
	width, height := int64((to.X - from.X).Abs()), int64((to.Y - from.Y).Abs())
	// This is negative if the line leaves the cell sideways before it does so up or down.
	lead := toBorder(from.X, heading.X)*height - toBorder(from.Y, heading.Y)*width
	for at != end {
		step := at.toward(end)
		if step.X != 0 && step.Y != 0 {
			if lead < 0 {
				step.Y = 0
			} else if lead > 0 {
				step.X = 0
			}
		}
		if !g.allows(at, step) {
			return false
		}
		at = at.add(step)
		lead += (int64(step.X*step.X)*height - int64(step.Y*step.Y)*width) * int64(fixed.One)
	}
	return true
}

// toBorder returns the raw distance from a coordinate to the border of its cell.
func toBorder(coordinate fixed.Num, heading int32) int64 {
	within := coordinate - coordinate.Floor()
	if heading > 0 {
		return int64(fixed.One - within)
	}
	return int64(within)
}

// Smooth shortens a path to some of its bends and both its ends, so that the center of each cell
// that is left [Grid.Sees] the next. It works in place, and ignores terrain costs.
func (g *Grid) Smooth(path []Cell) []Cell {
	if len(path) < 3 {
		return path
	}
	if last := path[len(path)-1]; g.Sees(path[0].Center(), last.Center()) {
		return append(path[:1], last)
	}
	kept, bend := 1, path[0] // the last bend that the last kept cell sees
	for i := 1; i < len(path); i++ {
		at := path[i]
		if i+1 < len(path) && path[i-1].toward(at) == at.toward(path[i+1]) {
			continue
		}
		if anchor := path[kept-1]; bend != anchor && !g.Sees(anchor.Center(), at.Center()) {
			path[kept] = bend
			kept++
		}
		bend = at
	}
	path[kept] = bend
	return path[:kept+1]
}

// Slide returns where a unit ends that moves along X and then along Y, and stops on each axis just
// before a blocked cell. A unit is a point here; to keep it farther off, block more cells.
func (g *Grid) Slide(at, motion fixed.Vec2) fixed.Vec2 {
	to := at.Add(motion)
	cell, end := CellAt(at), CellAt(to)
	for ; cell.X != end.X; cell.X += cell.toward(end).X {
		if g.Blocked(Cell{cell.X + cell.toward(end).X, cell.Y}) {
			to.X = clampToCell(to.X, cell.X)
			break
		}
	}
	for ; cell.Y != end.Y; cell.Y += cell.toward(end).Y {
		if g.Blocked(Cell{cell.X, cell.Y + cell.toward(end).Y}) {
			to.Y = clampToCell(to.Y, cell.Y)
			break
		}
	}
	return to
}

func clampToCell(coordinate fixed.Num, cell int32) fixed.Num {
	first := fixed.FromInt(int(cell))
	return coordinate.Clamp(first, first+(fixed.One-fixed.Epsilon))
}
