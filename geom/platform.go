package geom

import "github.com/tandem/tandem/fixed"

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

// squeeze is the axes on which a platform has pushed a body against something.
type squeeze struct{ sideways, upright bool }

// meetPlatforms lets one platform carry the body, and then the others push it.
func (w *walker) meetPlatforms(clings bool) (squeezed squeeze) {
	start, carrier := w.at, -1
	for i := 0; i < len(w.Platforms) && carrier < 0; i++ {
		if w.except = w.Platforms[i].Moved; w.moves(i) && w.ride(w.Platforms[i], &squeezed) {
			carrier = i
		}
	}
	// The others count by how they move against the body, so the walls of a vehicle do not push.
	carried := vec{w.at.left - start.left, w.at.top - start.top}
	for i, p := range w.Platforms {
		if w.except = p.Moved; i != carrier && w.moves(i) {
			w.yield(p, widen(p.Moved).sub(carried), clings, &squeezed)
		}
	}
	w.except = fixed.Vec2{}
	return squeezed
}

func (w *walker) moves(i int) bool {
	p := &w.Platforms[i]
	return p.Moved != (fixed.Vec2{}) && !p.Rect.empty() && (!p.OneWay || !w.drops) && !w.tired()
}

// ride moves the body with p, if it stood on p a frame ago, and not rather on something else.
func (w *walker) ride(p Platform, squeezed *squeeze) (rides bool) {
	motion := widen(p.Moved)
	was, middle := p.Rect.box().moved(-motion.x, -motion.y), (w.at.left+w.at.right)/2
	if was.top != w.at.bottom || !was.sharesColumns(w.at) || (middle < was.left || middle > was.right) && w.stands() {
		return false
	}
	if w.walk(motion.x, false); p.Rect.box().sharesColumns(w.at) {
		y := was.top + motion.y - w.at.bottom
		if sign(y) == sign(motion.y) && w.fall(y) < 0 && !p.OneWay { // unless a slope has already taken it higher
			squeezed.upright = true
		}
	}
	return true
}

// yield moves the body out of p's way, as p comes sideways and then up or down.
func (w *walker) yield(p Platform, motion vec, clings bool, squeezed *squeeze) {
	x, y := motion.x, motion.y
	was := p.Rect.box().moved(-x, -y)
	if gap := was.gapTo(w.at, x); !p.OneWay && was.sharesRows(w.at) && gap >= 0 && gap < abs(x) {
		squeezed.sideways = w.walk(x-sign(x)*gap, clings) != 0 || squeezed.sideways
	}
	switch above, below := was.top-w.at.bottom, w.at.top-was.bottom; {
	case !was.moved(x, 0).sharesColumns(w.at):
	case above >= 0 && above < -y:
		squeezed.upright = w.fall(y+above) != 0 && !p.OneWay || squeezed.upright
	case below >= 0 && below < y && !p.OneWay:
		squeezed.upright = w.fall(y-below) != 0 || squeezed.upright
	}
}
