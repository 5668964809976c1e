package geom

import "github.com/tandem/tandem/fixed"

// Body is an upright box that a [TileMap] moves. On a slope it stands on its uphill corner.
type Body struct {
	Pos               fixed.Vec2 // the middle of its feet
	Vel               fixed.Vec2 // a frame
	HalfWidth, Height fixed.Num  // at least one ULP each, whatever they say
	Drop              bool       // it falls through one-way tiles and platforms

	// What the last Move found.
	Floor                        bool // it stands on something
	Ceiling, WallLeft, WallRight bool // that side stopped it
	Crushed                      bool // a platform has squeezed it, or it is too deep in something to get out
}

// Bounds returns the box, saturated.
func (b Body) Bounds() Rect {
	at := b.box()
	return Rect{fixed.Vec2{X: narrow(at.left), Y: narrow(at.top)}, fixed.Vec2{X: narrow(at.right), Y: narrow(at.bottom)}}
}

func (b Body) box() box {
	halfWidth, height := max(int64(b.HalfWidth), 1), max(int64(b.Height), 1)
	return box{-halfWidth, -height, halfWidth, 0}.moved(int64(b.Pos.X), int64(b.Pos.Y))
}

func (b *Body) place(at box) {
	b.Pos = fixed.Vec2{X: narrow((at.left + at.right) / 2), Y: narrow(at.bottom)}
}

const maxStrides = 256

// Move moves b by one frame: with the platforms, and then by its own Vel, sliding along what it
// meets. It sets the flags, and zeroes a component of Vel that was stopped. Gravity is the game's.
//
// No speed takes a body through anything. One that walks follows slopes up and down at its full
// horizontal speed, and one that stands does not slip. One that starts inside something is put
// out by the shortest way, if that is no longer than itself; else it is Crushed and stays.
func (m *TileMap) Move(b *Body) {
	w := m.walker(b)
	b.Floor, b.Ceiling, b.WallLeft, b.WallRight = false, false, false, false
	if b.Crushed = !w.ridePlatforms() || !w.getOut(); b.Crushed {
		b.place(w.at)
		return
	}
	motion := widen(b.Vel)
	strides := min(max(abs(motion.x), abs(motion.y))/w.stride()+1, maxStrides)
	for i := int64(0); i < strides && !w.tired(); i++ {
		share := func(length int64) int64 { return length*(i+1)/strides - length*i/strides }
		if b.Vel.X != 0 && w.walk(share(motion.x), b.Vel.Y >= 0) != 0 {
			b.Vel.X, b.WallLeft, b.WallRight = 0, motion.x < 0, motion.x > 0
		}
		if b.Vel.Y != 0 && w.fall(share(motion.y)) != 0 {
			b.Vel.Y, b.Ceiling = 0, motion.y < 0
		}
	}
	if b.Floor = b.Vel.Y >= 0 && w.stands(); b.Floor {
		b.Vel.Y = 0
	}
	b.place(w.at)
}

// stride is how far a body goes on one axis before the other has its turn. Half its size keeps it
// on its line closely enough to meet whatever lies there.
func (w *walker) stride() int64 {
	length := min(w.at.right-w.at.left, w.at.bottom-w.at.top)
	if w.tiled() {
		size := int64(w.TileSize)
		length = max(size/8, min(length, size))
	}
	return max(length/2, 1)
}

// ridePlatforms lets each platform carry or push the body, sideways and then up or down, from where
// it was a frame ago. It reports false if one has squeezed it.
func (w *walker) ridePlatforms() (whole bool) {
	whole = true
	carried := false
	for i, p := range w.Platforms {
		if p.Moved == (fixed.Vec2{}) || p.Rect.empty() || p.OneWay && w.drops || w.tired() {
			continue
		}
		w.except = i
		x, y := int64(p.Moved.X), int64(p.Moved.Y)
		was := p.Rect.box().moved(-x, -y)
		rides := !carried && was.top == w.at.bottom && was.sharesColumns(w.at)
		carried = carried || rides

		var refused int64
		if gap := was.gapTo(w.at, x); rides {
			w.walk(x, false)
		} else if was.sharesRows(w.at) && !p.OneWay && gap >= 0 && gap < abs(x) {
			refused = w.walk(x-sign(x)*gap, false)
		}
		switch above, below := was.top-w.at.bottom, w.at.top-was.bottom; {
		case !was.moved(x, 0).sharesColumns(w.at):
		case above >= 0 && above < -y:
			refused |= w.fall(y + above)
		case rides && y > 0 && above == 0:
			w.fall(y)
		case !p.OneWay && below >= 0 && below < y:
			refused |= w.fall(y - below)
		}
		whole = whole && (refused == 0 || p.OneWay)
	}
	w.except = none
	return whole
}

// getOut moves the body out of whatever it is inside, and reports whether it could.
func (w *walker) getOut() bool {
	var up, down, left, right int64
	w.near(w.at, func(b block) {
		if b.holds(w.at) {
			up, down = max(up, w.at.bottom-b.surface(w.at)), max(down, b.bottom-w.at.top)
			left, right = max(left, w.at.right-b.left), max(right, b.right-w.at.left)
		}
	})
	if up == 0 {
		return true
	}
	var best vec
	try := func(move vec) {
		length, shortest := abs(move.x+move.y), abs(best.x+best.y)
		if (best == vec{} || length < shortest) && w.fits(move) {
			best = move
		}
	}
	try(vec{y: -up})
	try(vec{y: down})
	if left != right || !w.fits(vec{x: -left}) || !w.fits(vec{x: right}) { // or it would favour a side
		try(vec{x: -left})
		try(vec{x: right})
	}
	w.at = w.at.moved(best.x, best.y)
	return best != vec{}
}

// fits reports whether a move ends in the open, and is too short to jump over anything.
func (w *walker) fits(move vec) bool {
	to := w.at.moved(move.x, move.y)
	free := abs(move.x) <= to.right-to.left && abs(move.y) <= to.bottom-to.top
	w.near(to, func(b block) { free = free && !b.holds(to) })
	return free
}
