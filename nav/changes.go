package nav

import (
	"bytes"
	"math"
	"math/bits"
)

// Past these, starting anew costs less time or memory than keeping up.
const (
	maxChanges = math.MaxUint8
	maxJumps   = 1 << 22
)

// follow makes j the graph of grid, and reports whether that has changed it. It compares the cells
// themselves: after a rollback, a count of changes could be the same for other cells.
func (j *jumpGraph) follow(grid *Grid) (changed bool) {
	width, height := grid.Size()
	now := grid.blocked[:(width*height+7)/8]
	if width != j.width || height != j.height || j.nodes == nil {
		j.forget()
		j.width, j.height = width, height
		j.rows.reset(height, width)
		j.columns.reset(width, height)
		j.blocked, j.nodeAt = resize(j.blocked, len(now)), resize(j.nodeAt, width*height)
		clear(j.blocked)
	} else if bytes.Equal(now, j.blocked) {
		return false
	}
	const chunk = 256
	for start := 0; start < len(now); start += chunk {
		if end := min(start+chunk, len(now)); !bytes.Equal(now[start:end], j.blocked[start:end]) {
			j.copyCells(now[start:end], start)
		}
	}
	return true
}

func (j *jumpGraph) copyCells(now []byte, start int) {
	for i, cells := range now {
		for flips := cells ^ j.blocked[start+i]; flips != 0; flips &= flips - 1 {
			if cell := (start+i)*8 + bits.TrailingZeros8(flips); cell < len(j.nodeAt) {
				j.flip(Cell{int32(cell % j.width), int32(cell / j.width)})
			}
		}
	}
	copy(j.blocked[start:], now)
}

func (j *jumpGraph) flip(c Cell) {
	j.rows.flip(c.Y, c.X)
	j.columns.flip(c.X, c.Y)
	if len(j.changes) == maxChanges {
		j.forget()
	}
	if len(j.nodes) > 1 || j.nodes[0].closed {
		j.changes = append(j.changes, c)
	}
}

// stillHolds reports whether no cell has changed that a node's fan looked at.
func (j *jumpGraph) stillHolds(f *fan, at Cell) bool {
	for _, changed := range j.changes[f.checked:] {
		if most, _ := gaps(at, changed); most <= uint64(f.reach) {
			return false
		}
	}
	f.checked = uint8(len(j.changes))
	return true
}

func (j *jumpGraph) cluttered() bool { return len(j.jumps) > maxJumps || 2*j.unused > len(j.jumps) }

func (j *jumpGraph) forget() {
	for i := 1; i < len(j.nodes); i++ {
		j.nodeAt[j.index(j.nodes[i].at)] = 0
	}
	j.nodes, j.jumps, j.changes, j.unused = append(j.nodes[:0], node{}), j.jumps[:0], j.changes[:0], 0
}
