package nav

import (
	"math"

	"github.com/tandem/tandem/fixed"
)

// In a Field, whose costs have 32 bits, √2 is 99/70.
const straightCost, diagonalCost = 70, 99

// What a Field knows of a cell, in one byte: these, and below them the direction to take.
const (
	reached = 1 << (3 + iota) // some way is known
	settled                   // and it is the cheapest
	isGoal
)

// Field is the cheapest way to the nearest goal from every cell of a grid, so one serves any number
// of units. A step costs its length times the [Grid.Cost] of the cell that it enters.
//
// It does not follow changes of the grid: build it again. It takes five bytes a cell. One that is
// built whole from the state before each use, or that never changes, can stay out of the state; one
// that grows over frames, or outlives a change of the grid, belongs in it.
//
// The zero value leads nowhere. Next, Cost and Direction only read, so many may run at once.
type Field struct {
	width, height int32
	costs         []uint32
	marks         []uint8
	frontier      queue // of cells, each as Y·2³² + X
}

// Build is Start, and then Grow to the end.
func (f *Field) Build(grid *Grid, goals ...Cell) {
	f.Start(grid, goals...)
	budget := math.MaxInt32
	f.Grow(grid, &budget)
}

// Start empties f and gives it goals, of which it ignores those that are blocked.
func (f *Field) Start(grid *Grid, goals ...Cell) {
	width, height := grid.Size()
	f.width, f.height = int32(width), int32(height)
	f.costs, f.marks, f.frontier = resize(f.costs, width*height), resize(f.marks, width*height), f.frontier[:0]
	clear(f.costs)
	clear(f.marks)
	for _, goal := range goals {
		if !grid.Blocked(goal) {
			f.offer(goal, 0, isGoal)
		}
	}
}

// Grow settles cells from the goals outward, for a step of the budget each, and reports whether f
// is complete. Units in settled cells can follow it at once.
func (f *Field) Grow(grid *Grid, budget *int) (complete bool) {
	for len(f.frontier) > 0 {
		at := Cell{int32(f.frontier[0].tie), int32(f.frontier[0].tie >> 32)}
		i, ok := f.index(at)
		if !ok || f.marks[i]&settled != 0 {
			f.frontier.pop()
			continue
		}
		if *budget <= 0 {
			return false
		}
		*budget--
		f.frontier.pop()
		f.marks[i] |= settled
		terrain := uint64(grid.Cost(at))
		for d, step := range steps {
			length := uint64(straightCost)
			if d >= straights {
				length = diagonalCost
			}
			if from := at.add(step); f.improves(from, uint64(f.costs[i])+length*terrain) && grid.allows(at, step) {
				f.offer(from, f.costs[i]+uint32(length*terrain), uint8(d^2)) // the opposite direction
			}
		}
	}
	return true
}

func (f *Field) index(c Cell) (i uint64, ok bool) {
	i = c.indexIn(f.width, f.height)
	return i, i < uint64(min(len(f.costs), len(f.marks)))
}

func (f *Field) improves(c Cell, cost uint64) bool {
	i, ok := f.index(c)
	return ok && f.marks[i]&settled == 0 && cost <= math.MaxUint32 && (f.marks[i]&reached == 0 || cost < uint64(f.costs[i]))
}

func (f *Field) offer(c Cell, cost uint32, mark uint8) {
	if i, ok := f.index(c); ok {
		f.costs[i], f.marks[i] = cost, reached|mark
		f.frontier.push(entry{uint64(cost), uint64(c.Y)<<32 | uint64(c.X)})
	}
}

func (f *Field) mark(c Cell) uint8 {
	if i, ok := f.index(c); ok {
		return f.marks[i]
	}
	return 0
}

// Next returns the cell to step to from c, which at a goal is c itself. It reports false if no way is known.
func (f *Field) Next(c Cell) (next Cell, ok bool) {
	mark := f.mark(c)
	if mark&(settled|isGoal) == settled {
		return c.add(steps[mark%directions]), true
	}
	return c, mark&settled != 0
}

// Cost returns that of the way from c, in straight steps over plain ground. It reports false if no
// way is known, which includes one that costs over 61 million.
func (f *Field) Cost(c Cell) (cost fixed.Wide, ok bool) {
	if i, ok := f.index(c); ok && f.marks[i]&settled != 0 {
		return fixed.WideRatio(int64(f.costs[i]), straightCost), true
	}
	return 0, false
}

var headings = func() (headings [directions]fixed.Vec2) {
	for d, step := range steps {
		headings[d] = fixed.Vec2{X: fixed.FromInt(int(step.X)), Y: fixed.FromInt(int(step.Y))}.Normalize()
	}
	return headings
}()

// Direction returns the way to go from a position, at length 1. It is zero in a goal's cell, and
// where no way is known. Move with [Grid.Slide], by less than a cell a frame.
func (f *Field) Direction(at fixed.Vec2) fixed.Vec2 {
	if mark := f.mark(CellAt(at)); mark&(settled|isGoal) == settled {
		return headings[mark%directions]
	}
	return fixed.Vec2{}
}
