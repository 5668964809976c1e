package geom

import "github.com/tandem/tandem/fixed"

// Rect is the points from Min to Max, both included. It is empty if Min is past Max on either axis.
type Rect struct{ Min, Max fixed.Vec2 }

// Touches reports whether r and other share a point.
func (r Rect) Touches(other Rect) bool {
	return max(r.Min.X, other.Min.X) <= min(r.Max.X, other.Max.X) && max(r.Min.Y, other.Min.Y) <= min(r.Max.Y, other.Max.Y)
}

// Moved returns r shifted, with each coordinate saturated.
func (r Rect) Moved(by fixed.Vec2) Rect {
	if r.empty() {
		return r
	}
	return Rect{r.Min.Add(by), r.Max.Add(by)}
}

// Swept returns the bounds of all that r covers on its way through motion.
func (r Rect) Swept(motion fixed.Vec2) Rect {
	if r.empty() {
		return r
	}
	return r.union(r.Moved(motion))
}

// nowhere is the empty Rect that adds nothing to a union.
func nowhere() Rect {
	return Rect{fixed.Vec2{X: fixed.Max, Y: fixed.Max}, fixed.Vec2{X: fixed.Min, Y: fixed.Min}}
}

func (r Rect) empty() bool { return r.Min.X > r.Max.X || r.Min.Y > r.Max.Y }

func (r Rect) union(other Rect) Rect {
	return Rect{
		fixed.Vec2{X: min(r.Min.X, other.Min.X), Y: min(r.Min.Y, other.Min.Y)},
		fixed.Vec2{X: max(r.Max.X, other.Max.X), Y: max(r.Max.Y, other.Max.Y)},
	}
}
