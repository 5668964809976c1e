package geom

// depth is how far a box must go up, or down, to be out of all that it is in.
type depth struct{ up, down int64 }

func (w *walker) depthAt(at box) (d depth) {
	w.near(at, func(b block) {
		if b.holds(at) {
			d = depth{max(d.up, at.bottom-b.surface(at)), max(d.down, b.bottom-at.top)}
		}
	})
	return d
}

// escape is a move that ends in the open. The zero escape is none.
type escape vec

func (e escape) length() int64 { return abs(e.x) + abs(e.y) }

// or returns the shorter, and of equally short ones the more vertical, and then the one that leads up.
func (e escape) or(other escape) escape {
	switch {
	case e == escape{}:
		return other
	case other == escape{}:
		return e
	case other.length() < e.length(), other.length() == e.length() && (abs(other.x) < abs(e.x) || abs(other.x) == abs(e.x) && other.y < e.y):
		return other
	}
	return e
}

// getOut moves the body out of whatever it is inside, and reports whether it could. It goes by no
// more than half its size, so that its middle passes through nothing. One that is squeezed on an axis
// can slip out only along the other.
func (w *walker) getOut(squeezed squeeze) bool {
	if w.depthAt(w.at) == (depth{}) {
		return squeezed == squeeze{}
	}
	var left, right escape
	w.near(w.at, func(b block) {
		if b.holds(w.at) && !squeezed.sideways && !w.tired() {
			left, right = left.or(w.escapeBy(b.left-w.at.right, squeezed)), right.or(w.escapeBy(b.right-w.at.left, squeezed))
		}
	})
	best := w.escapeBy(0, squeezed)
	if left != (escape{-right.x, right.y}) { // or it would favour a side
		best = best.or(left).or(right)
	}
	w.at = w.at.moved(best.x, best.y)
	return best != escape{}
}

// escapeBy returns the shortest escape that goes sideways by x.
func (w *walker) escapeBy(x int64, squeezed squeeze) (best escape) {
	to := w.at.moved(x, 0)
	if 2*abs(x) > to.right-to.left {
		return best
	}
	d := w.depthAt(to)
	if d == (depth{}) {
		return escape{x: x}
	}
	for _, y := range [...]int64{-d.up, d.down} {
		throughFloor := y > 0 && w.roomBelow(to, y) < y
		if !squeezed.upright && 2*abs(y) <= to.bottom-to.top && !throughFloor && w.depthAt(to.moved(0, y)) == (depth{}) {
			best = best.or(escape{x, y})
		}
	}
	return best
}
