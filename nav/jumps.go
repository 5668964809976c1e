package nav

// A diagonal scan ends in each column that is a multiple of this, which bounds a step's work.
const diagonalPeriod = 16

// jumpGraph is the graph of jump point search. Of equally short paths, it follows only those that
// go diagonally as early as they can, and those bend only where a wall ends.
//
// It is built as searches reach it. Each fan depends on the blocked cells alone, so remembering it
// changes no result. The numbers of the nodes do depend on the past, and must decide nothing.
type jumpGraph struct {
	width, height int
	blocked       []byte // as in the grid
	rows, columns lanes

	nodes  []node  // the first stands for a search's start, wherever that is
	nodeAt []int32 // by cell, or 0
	jumps  []jump

	changes []Cell // since the graph was last forgotten
	unused  int    // jumps, of fans that have been made anew
}

type node struct {
	visit
	at   Cell
	fans [directions]fan // by the direction of arrival
}

// fan is all the jumps from a node.
type fan struct {
	first   int32
	reach   uint16 // the most steps to any cell that it has looked at; 0 until it is known
	count   uint8
	checked uint8 // against so many of the changes
}

// jump goes diagonally, and then straight.
type jump struct {
	to       int32
	straight uint16
	diagonal uint8
	arrival  direction
}

func (j *jumpGraph) index(c Cell) int { return int(c.Y)*j.width + int(c.X) }
func (j *jumpGraph) open(c Cell) bool { return j.rows.open(c.Y, c.X) }

func (j *jumpGraph) allowsDiagonal(from, step Cell) bool {
	return j.open(from.add(step)) && j.open(from.add(Cell{X: step.X})) && j.open(from.add(Cell{Y: step.Y}))
}

// fanFrom returns the jumps that a shortest path may take from a node.
func (j *jumpGraph) fanFrom(n int32, arrival direction) fan {
	at, known := j.nodes[n].at, &j.nodes[n].fans[arrival]
	if known.reach != 0 && j.stillHolds(known, at) {
		return *known
	}
	j.unused += int(known.count)
	f := fan{first: int32(len(j.jumps)), checked: uint8(len(j.changes))}
	if arrival >= straights {
		j.spread(&f, at, arrival, 0)
		j.goDiagonally(&f, at, arrival)
	} else {
		j.goStraight(&f, at, arrival, 0)
		behind, left, right := at.add(steps[(arrival+2)%straights]), (arrival+3)%straights, (arrival+1)%straights
		for _, turn := range [...]struct{ side, diagonal direction }{{left, straights + left}, {right, straights + arrival}} {
			if side := steps[turn.side]; j.open(at.add(side)) && !j.open(behind.add(side)) {
				j.goStraight(&f, at, turn.side, 0)
				j.goDiagonally(&f, at, turn.diagonal)
			}
		}
	}
	j.nodes[n].fans[arrival] = f
	return f
}

// fanAround returns the jumps in every direction. They are the last of j.jumps.
func (j *jumpGraph) fanAround(at Cell) fan {
	f := fan{first: int32(len(j.jumps)), checked: uint8(len(j.changes))}
	for d := range direction(straights) {
		j.goStraight(&f, at, d, 0)
		j.goDiagonally(&f, at, straights+d)
	}
	return f
}

func (j *jumpGraph) goDiagonally(f *fan, at Cell, d direction) {
	for taken := uint8(1); j.allowsDiagonal(at, steps[d]); taken++ {
		if at = at.add(steps[d]); at.X%diagonalPeriod == 0 {
			j.add(f, at, jump{diagonal: taken, arrival: d})
			return
		}
		j.spread(f, at, d, taken)
	}
}

// spread goes along both straight halves of a diagonal.
func (j *jumpGraph) spread(f *fan, at Cell, diagonal direction, taken uint8) {
	j.goStraight(f, at, diagonal%straights, taken)
	j.goStraight(f, at, (diagonal+1)%straights, taken)
}

func (j *jumpGraph) goStraight(f *fan, at Cell, d direction, taken uint8) {
	along, lane, from := &j.rows, at.Y, at.X
	if d%2 == 1 {
		along, lane, from = &j.columns, at.X, at.Y
	}
	var distance int32
	var turns bool
	if d < 2 {
		distance, turns = along.scanUp(lane, from)
	} else {
		distance, turns = along.scanDown(lane, from)
	}
	f.reach = max(f.reach, uint16(taken)+uint16(distance))
	if turns {
		j.add(f, at.add(Cell{steps[d].X * distance, steps[d].Y * distance}), jump{straight: uint16(distance), diagonal: taken, arrival: d})
	}
}

func (j *jumpGraph) add(f *fan, to Cell, next jump) {
	n := &j.nodeAt[j.index(to)]
	if *n == 0 {
		*n = int32(len(j.nodes))
		j.nodes = append(j.nodes, node{at: to})
	}
	next.to = *n
	j.jumps = append(j.jumps, next)
	f.count++
}

// direct reports whether the way that goes diagonally and then straight is open.
func (j *jumpGraph) direct(from, to Cell) bool {
	for from != to {
		step := from.toward(to)
		if !j.allowsDiagonal(from, step) { // for a straight step, the cells beside it are its ends
			return false
		}
		from = from.add(step)
	}
	return true
}
