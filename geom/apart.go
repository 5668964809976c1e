package geom

import "github.com/tandem/tandem/fixed"

// PushApart returns how far two fighters must move sideways to stand between the walls at left and
// right, and not in each other. Each gives way by half, and where a wall stops one, the other gives
// the rest. If there is no room for both, each ends at a wall.
//
// Each keeps its side. If their middles are level, a goes backward, as aFacesRight says.
func PushApart(a, b Rect, aFacesRight bool, left, right fixed.Num) (moveA, moveB fixed.Num) {
	boxes := [2]box{a.box(), b.box()}
	slide := func(i int, x int64) (refused int64) {
		at := boxes[i]
		least, most := int64(left)-at.left, int64(right)-at.right
		moved := max(least, min(x, most))
		if least > most { // wider than the stage
			moved = (least + most) / 2
		}
		boxes[i] = at.moved(moved, 0)
		return x - moved
	}
	direction := sideOf(boxes[0], boxes[1], aFacesRight)
	slide(0, 0)
	slide(1, 0)
	if !a.empty() && !b.empty() && boxes[0].sharesRows(boxes[1]) {
		shove(-boxes[0].gapTo(boxes[1], direction), direction, slide)
	}
	return narrow(boxes[0].left - int64(a.Min.X)), narrow(boxes[1].left - int64(b.Min.X))
}

// PushApart is the package's [PushApart] for bodies, with the map's own walls and slopes. It moves
// them apart by no more than most, rounded up to an even ULP: a little makes them jostle, and
// [fixed.Max] solid. It changes only their Pos.
func (m *TileMap) PushApart(a, b *Body, aFacesRight bool, most fixed.Num) {
	walkers := [2]walker{m.walker(a), m.walker(b)}
	first, second := walkers[0].at, walkers[1].at
	if !first.sharesRows(second) || !first.sharesColumns(second) {
		return
	}
	direction, clings := sideOf(first, second, aFacesRight), [2]bool{a.Vel.Y >= 0, b.Vel.Y >= 0}
	shove(min(-first.gapTo(second, direction), int64(most)), direction, func(i int, x int64) int64 { return walkers[i].walk(x, clings[i]) })
	a.place(walkers[0].at)
	b.place(walkers[1].at)
}

// sideOf returns the direction from a to b.
func sideOf(a, b box, aFacesRight bool) int64 {
	if ahead := b.left + b.right - a.left - a.right; ahead > 0 || ahead == 0 && aFacesRight {
		return 1
	}
	return -1
}

// shove parts two boxes by distance. The second lies in direction from the first.
func shove(distance, direction int64, slide func(which int, x int64) (refused int64)) {
	if distance <= 0 {
		return
	}
	half := (distance + 1) / 2
	first, second := abs(slide(0, -direction*half)), abs(slide(1, direction*half))
	switch rest := distance - 2*half + first + second; {
	case rest <= 0:
	case first == 0:
		slide(0, -direction*rest)
	case second == 0:
		slide(1, direction*rest)
	}
}
