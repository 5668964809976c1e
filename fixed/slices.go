package fixed

// The functions here work on whole slices. Each hands what it can to the CPU's
// vector unit and the rest to a plain loop, which defines the result.

// MulAdd sets each dst[i] to dst[i].Add(src[i].Scale(k)), as when velocities
// move positions. It stops at the end of the shorter slice. The slices may
// overlap: the result is that of a loop from the first element to the last.
func MulAdd(dst, src []Vec2, k Num) {
	n := min(len(dst), len(src))
	done := mulAddVector(dst[:n], src[:n], k)
	mulAddLoop(dst[done:n], src[done:n], k)
}

// SquaredDists sets each dst[i] to the exact square of the distance from
// points[i] to center, in units of Epsilon², for ranking points without a square
// root. A gap of over 32768 along an axis counts as 32768, which is still beyond
// any radius. It stops at the end of the shorter slice.
func SquaredDists(dst []uint64, points []Vec2, center Vec2) {
	n := min(len(dst), len(points))
	done := squaredDistsVector(dst[:n], points[:n], center)
	squaredDistsLoop(dst[done:n], points[done:n], center)
}

// AppendWithin appends, in ascending order, each i for which
// points[i].Within(center, radius).
func AppendWithin(dst []int, points []Vec2, center Vec2, radius Num) []int {
	if radius < 0 {
		return dst
	}
	dst, done := appendWithinVector(dst, points, center, square(radius))
	return appendWithinLoop(dst, points, done, center, square(radius))
}

func mulAddLoop(dst, src []Vec2, k Num) {
	dst = dst[:len(src)]
	for i, v := range src {
		// By component, because Vec2's methods are too big to inline.
		dst[i] = Vec2{dst[i].X.Add(v.X.Mul(k)), dst[i].Y.Add(v.Y.Mul(k))}
	}
}

func squaredDistsLoop(dst []uint64, points []Vec2, center Vec2) {
	dst = dst[:len(points)]
	for i, p := range points {
		dst[i] = squaredGap(p.X, center.X) + squaredGap(p.Y, center.Y)
	}
}

func appendWithinLoop(dst []int, points []Vec2, from int, center Vec2, limit uint64) []int {
	for i, p := range points[from:] {
		if squaredGap(p.X, center.X)+squaredGap(p.Y, center.Y) <= limit {
			dst = append(dst, from+i)
		}
	}
	return dst
}
