package geom

import "github.com/tandem/tandem/fixed"

// Body is an upright box that a [TileMap] moves. On a slope it stands on its uphill corner.
type Body struct {
	Pos               fixed.Vec2 // the middle of its feet
	Vel               fixed.Vec2 // a frame
	HalfWidth, Height fixed.Num  // at least one ULP each, whatever they say
	Step              fixed.Num  // the highest ledge that it walks up or down without leaving the ground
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
// out by the shortest way, if that is no longer than half of it; else it is Crushed and stays.
func (m *TileMap) Move(b *Body) {
	w := m.walker(b)
	b.Floor, b.Ceiling, b.WallLeft, b.WallRight = false, false, false, false
	if b.Crushed = !w.getOut(w.meetPlatforms(b.Vel.Y >= 0)); b.Crushed {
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

// Fits reports whether b is in nothing solid, as before it stands up from a crouch.
func (m *TileMap) Fits(b Body) bool {
	w := m.walker(&b)
	return w.depthAt(w.at) == depth{}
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
