package geom

import (
	"math"

	"github.com/tandem/tandem/fixed"
)

// Platform is a box that may move. It carries the bodies that stand on it, and pushes those in its way.
type Platform struct {
	Rect   Rect
	Moved  fixed.Vec2 // how far it has come since the last frame
	OneWay bool       // as the tile
}

// MoveBy shifts p and sets Moved. Call it once a frame, also when p stands still, and then move the bodies.
func (p *Platform) MoveBy(motion fixed.Vec2) { p.Rect, p.Moved = p.Rect.Moved(motion), motion }

// MoveTo is MoveBy for a new Rect.Min. Steps that are rounded do not add up to a place; this arrives exactly.
func (p *Platform) MoveTo(corner fixed.Vec2) { p.MoveBy(corner.Sub(p.Rect.Min)) }

// squeeze is the axes on which platforms have left a body no room.
type squeeze struct{ sideways, upright bool }

// leeway is the moves on one axis that keep a body on its side of each platform.
type leeway struct{ least, most int64 }

func anyMove() leeway { return leeway{math.MinInt64, math.MaxInt64} }

// nearest returns the allowed move that is nearest to wish, or if there is none, one between the limits.
func (l leeway) nearest(wish int64) int64 {
	return max(min(l.least, l.most), min(wish, max(l.least, l.most)))
}

func (l leeway) allows(move int64) bool { return l.least <= move && move <= l.most }

// meetPlatforms has the platforms that have moved carry and push the body: all of them sideways, and
// then all up or down. Each only limits the body's move, so their order does not matter.
func (w *walker) meetPlatforms(clings bool) (squeezed squeeze) {
	start := w.at
	w.stillOnly = true
	squeezed.sideways = !w.followSideways(clings)
	squeezed.upright = !w.followUpright(start)
	w.stillOnly = false
	return squeezed
}

// eachMoving gives where each platform that has moved was a frame ago.
func (w *walker) eachMoving(see func(was block, motion vec)) {
	for _, p := range w.Platforms {
		if motion := widen(p.Moved); motion != (vec{}) && !p.Rect.empty() && (!p.OneWay || !w.drops) {
			see(block{box: p.Rect.box().moved(-motion.x, -motion.y), oneWay: p.OneWay}, motion)
		}
	}
}

func (b box) standsOn(other box) bool { return b.bottom == other.top && b.sharesColumns(other) }

func (w *walker) followSideways(clings bool) (hadRoom bool) {
	start, room := w.at, anyMove()
	w.eachMoving(func(was block, motion vec) {
		if was.oneWay || !was.sharesRows(start) {
			return
		}
		if gap := start.left - was.right; gap >= 0 {
			room.least = max(room.least, motion.x-gap)
		} else if gap := was.left - start.right; gap >= 0 {
			room.most = min(room.most, motion.x+gap)
		}
	})
	x, rides := w.carriage()
	switch x = room.nearest(x); {
	case x == 0:
	case rides:
		w.walkWith(x, gait{climbs: true})
	default:
		w.walk(x, clings)
	}
	return room.allows(w.at.left - start.left)
}

// carriage returns how far the body is carried sideways: by what is under its middle, or else by what is
// under its edges, unless something there stands still. Of several it takes the mean of the extremes.
func (w *walker) carriage() (x int64, rides bool) {
	middle := (w.at.left + w.at.right) / 2
	nothing := leeway{math.MaxInt64, math.MinInt64}
	underMiddle, underEdge := nothing, nothing
	w.eachMoving(func(was block, motion vec) {
		if w.at.standsOn(was.box) {
			under := &underEdge
			if was.left <= middle && middle <= was.right {
				under = &underMiddle
			}
			*under = leeway{min(under.least, motion.x), max(under.most, motion.x)}
		}
	})
	switch {
	case underMiddle != nothing:
		return (underMiddle.least + underMiddle.most) / 2, true
	case underEdge != nothing && !w.stands():
		return (underEdge.least + underEdge.most) / 2, true
	}
	return 0, false
}

// followUpright also takes the body down with what it stood on at the start.
func (w *walker) followUpright(start box) (hadRoom bool) {
	room, floor, rides := anyMove(), int64(math.MaxInt64), false
	w.eachMoving(func(was block, motion vec) {
		if !was.moved(motion.x, 0).sharesColumns(w.at) {
			return
		}
		if gap := was.top - w.at.bottom; gap >= 0 {
			floor, rides = min(floor, motion.y+gap), rides || start.standsOn(was.box)
			if !was.oneWay { // one that is passes through a body that cannot rise
				room.most = min(room.most, motion.y+gap)
			}
		} else if gap := w.at.top - was.bottom; gap >= 0 && !was.oneWay {
			room.least = max(room.least, motion.y-gap)
		}
	})
	if !rides {
		floor = min(floor, 0)
	}
	y := room.nearest(floor)
	if y != 0 {
		y -= w.fall(y)
	}
	return room.allows(y)
}
