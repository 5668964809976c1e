package geom

// obstacle is the set of moves that would bring one shape against another: their Minkowski
// difference, which is again a rounded convex polygon. It turns each question about two shapes
// into one about the origin.
type obstacle struct {
	corners [2 * MaxCorners]vec // turning positively, with no three in a line
	count   int
	radius  int64
}

// set makes o the obstacle that still is to mover. Neither may be empty.
func (o *obstacle) set(mover, still *Shape) {
	a, b := mover.core(), still.core()
	// The mover is negated, so its ring starts at its last corner by row.
	first := 0
	for i := range a {
		if byRow(a[i], a[first]) > 0 {
			first = i
		}
	}
	var ringA, ringB [MaxCorners + 1]vec
	for i := range len(a) + 1 {
		ringA[i] = vec{}.sub(widen(a[wrap(first+i, len(a))]))
	}
	for j := range len(b) + 1 {
		ringB[j] = widen(b[wrap(j, len(b))])
	}

	// The edges of both, merged by angle.
	o.count, o.radius = 0, int64(mover.Radius())+int64(still.Radius())
	for i, j := 0, 0; i < len(a) || j < len(b); {
		o.corners[o.count] = vec{ringA[i].x + ringB[j].x, ringA[i].y + ringB[j].y}
		o.count++
		turn := len(a) - i - (len(b) - j) // once either has run out, the other
		if i < len(a) && j < len(b) {
			turn = ringA[i+1].sub(ringA[i]).cross(ringB[j+1].sub(ringB[j])).Sign()
		}
		if turn >= 0 {
			i++
		}
		if turn <= 0 {
			j++
		}
	}
}

// at returns corner i, and the edges that lead to it and from it.
func (o *obstacle) at(i int) (corner, in, out vec) {
	corner = o.corners[i]
	return corner, corner.sub(o.corners[wrap(i+o.count-1, o.count)]), o.corners[wrap(i+1, o.count)].sub(corner)
}

// wrap returns i mod n, for i below 2n.
func wrap(i, n int) int {
	if i >= n {
		return i - n
	}
	return i
}
