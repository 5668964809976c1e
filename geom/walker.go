package geom

const (
	none = -1
	// maxWork bounds the tiles and platforms that a call looks at, however large the body, the map or the speed.
	maxWork = 1 << 22
)

// walker moves a box through a map along one axis at a time. It ignores blocks that the box is already in.
type walker struct {
	*TileMap
	at     box
	drops  bool
	except int // the platform that is moving it
	work   int
}

func (m *TileMap) walker(b *Body) walker {
	return walker{TileMap: m, at: b.box(), drops: b.Drop, except: none}
}

func (w *walker) near(area box, see func(block)) { w.work += w.visit(area, w.except, see) }
func (w *walker) tired() bool                    { return w.work > maxWork }
func (w *walker) stands() bool                   { return w.roomBelow(1) == 0 }

// roomBelow returns how far the box can fall, up to most.
func (w *walker) roomBelow(most int64) int64 {
	w.near(box{w.at.left, w.at.bottom, w.at.right, w.at.bottom + most}, func(b block) {
		if gap := b.surface(w.at) - w.at.bottom; gap >= 0 && (!b.oneWay || !w.drops) {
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
		moved = w.roomBelow(y)
	}
	w.at = w.at.moved(0, moved)
	return y - moved
}

// walk moves the box sideways and up any slope, and returns what is left of x. If it clings, a box
// that stands follows the ground down as well.
func (w *walker) walk(x int64, clings bool) (refused int64) {
	clings = clings && w.stands()
	for direction := sign(x); x != 0 && !w.tired(); {
		step := w.advance(direction, w.stretchAhead(direction, abs(x)))
		if step == 0 {
			break
		}
		x -= direction * step
		if clings {
			drop := w.roomBelow(step + 1)
			if clings = drop <= step; clings {
				w.at = w.at.moved(0, drop)
			}
		}
	}
	return x
}

// stretchAhead returns how far the box can go, up to most, before it reaches another block's
// columns. Only there can a wall or a ceiling begin. It is 0 at a wall.
func (w *walker) stretchAhead(direction, most int64) int64 {
	ahead := w.at.stretched(direction, most)
	ahead.top -= min(most, max(int64(w.TileSize), 0)) // as high as one slope could lift it
	w.near(ahead, func(b block) {
		gap, inTheWay := w.at.gapTo(b.box, direction), b.surface(w.at) < w.at.bottom && w.at.top < b.bottom
		if !b.oneWay && (gap > 0 || gap == 0 && inTheWay) {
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
