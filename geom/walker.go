package geom

// maxWork bounds the tiles and platforms that a call looks at, however large the body, the map or the speed.
const maxWork = 1 << 22

// walker moves a box through a map along one axis at a time. It ignores blocks that the box is already in.
type walker struct {
	*TileMap
	at        box
	drops     bool
	ledge     int64 // the highest that it steps over
	stillOnly bool  // it does not see the platforms that have moved
	work      int64
}

func (m *TileMap) walker(b *Body) walker {
	return walker{TileMap: m, at: b.box(), drops: b.Drop, ledge: max(int64(b.Step), 0)}
}

func (w *walker) near(area box, see func(block)) {
	work := w.visit(area, w.stillOnly, see) // see may do work too
	w.work += work
}

func (w *walker) tired() bool  { return w.work > maxWork }
func (w *walker) stands() bool { return w.roomBelow(w.at, 1) == 0 }

// roomBelow returns how far area can fall, up to most.
func (w *walker) roomBelow(area box, most int64) int64 {
	w.near(box{area.left, area.bottom, area.right, area.bottom + most}, func(b block) {
		if gap := b.surface(area) - area.bottom; gap >= 0 && (!b.oneWay || !w.drops) {
			most = min(most, gap)
		}
	})
	return most
}

// roomAbove returns how far area can rise, up to most.
func (w *walker) roomAbove(area box, most int64) int64 {
	w.near(box{area.left, area.top - most, area.right, area.top}, func(b block) {
		if gap := area.top - b.bottom; gap >= 0 && !b.oneWay {
			most = min(most, gap)
		}
	})
	return most
}

// fall moves the box down, or up if y is negative, and returns what is left of y.
func (w *walker) fall(y int64) (refused int64) {
	var moved int64
	if y < 0 {
		moved = -w.roomAbove(w.at, -y)
	} else {
		moved = w.roomBelow(w.at, y)
	}
	w.at = w.at.moved(0, moved)
	return y - moved
}

// gait is how a box takes uneven ground.
type gait struct {
	climbs bool // it steps up ledges
	clings bool // it follows the ground down
}

// walk moves the box sideways and up any slope, and returns what is left of x. If it keeps to the
// ground, a box that stands also takes ledges and goes down slopes.
func (w *walker) walk(x int64, keepsToGround bool) (refused int64) {
	grounded := keepsToGround && w.stands()
	return w.walkWith(x, gait{grounded, grounded})
}

func (w *walker) walkWith(x int64, g gait) (refused int64) {
	for direction := sign(x); x != 0 && !w.tired(); {
		before, step := w.at, int64(0)
		if g.climbs && w.stepUp(direction) {
			step = w.advance(direction, w.stretchAhead(direction, abs(x)))
		}
		if step == 0 {
			w.at = before
			step = w.advance(direction, w.stretchAhead(direction, abs(x)))
		}
		if step == 0 {
			break
		}
		x -= direction * step
		if g.clings {
			if drop := w.roomBelow(w.at, step+w.ledge+1); drop <= step+w.ledge {
				w.at = w.at.moved(0, drop)
			} else {
				g = gait{}
			}
		}
	}
	return x
}

// stepUp lifts the box onto the highest ledge that it has reached, if there is room.
func (w *walker) stepUp(direction int64) (lifted bool) {
	if w.ledge == 0 {
		return false
	}
	ahead, rise := w.at.stretched(direction, 1), int64(0)
	ahead.top = ahead.bottom - w.ledge
	w.near(ahead, func(b block) {
		if height := w.at.bottom - b.surface(w.at); w.at.gapTo(b.box, direction) == 0 && height <= w.ledge && (!b.oneWay || !w.drops) {
			rise = max(rise, height)
		}
	})
	if lifted = rise > 0 && w.roomAbove(w.at, rise) == rise; lifted {
		w.at = w.at.moved(0, -rise)
	}
	return lifted
}

// stretchAhead returns how far the box can go, up to most, before it reaches another block's
// columns. Only there can a wall, a ledge or a ceiling begin. It is 0 at a wall.
func (w *walker) stretchAhead(direction, most int64) int64 {
	w.near(w.at.stretched(direction, most), func(b block) {
		gap, inTheWay := w.at.gapTo(b.box, direction), b.surface(w.at) < w.at.bottom && w.at.top < b.bottom
		if gap > 0 || gap == 0 && inTheWay && !b.oneWay {
			most = min(most, gap)
		}
	})
	return most
}

// advance moves the box along one such stretch, and up a slope as far as the ceiling allows.
func (w *walker) advance(direction, step int64) (moved int64) {
	swept, feet := w.at.stretched(direction, step), w.at.bottom
	var ramp block
	w.near(swept, func(b block) {
		if top := b.surface(swept); top < feet && b.surface(w.at) >= w.at.bottom {
			ramp, feet = b, top
		}
	})
	if rise := w.at.bottom - feet; rise > 0 {
		if room := w.roomAbove(swept, rise); room < rise {
			step = ramp.runTo(w.at.bottom-room, w.at)
			feet = min(w.at.bottom, ramp.surface(w.at.stretched(direction, step)))
		}
	}
	w.at = w.at.moved(direction*step, feet-w.at.bottom)
	return step
}
