package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

const (
	// The grid only finds candidates. Its unit is a fraction of the leaving radius, so
	// that fixed.Num suits a world of any scale.
	gridRadius = 252
	gridSlack  = 4 // for rounding both ends on both axes
	gridEdge   = 1 << 29

	// A viewer who sees over one entity in this many is served sooner without the grid.
	crowded = 16

	minRadius, maxRadius = 1e-100, 1e100 // whose squares a float64 holds
)

// Near keeps the set of entities that each player is close enough to see. An entity enters
// at one radius and leaves at a larger one, so that one on the edge does not flicker.
//
// Entities are known by their index, so keep each in one slot. A place is X, Y and Z: leave
// one 0 in two dimensions, and convert a fixed.Num with its Float64, which is exact.
// A Near is no part of the game's state, and allocates only to grow. Make it with [NewNear].
type Near struct {
	enter, leave float64
	seen         map[tandem.Player][]int

	places  [][3]float64 // by entity
	present []int        // the entities that exist
	axes    [2]int       // on which the grid lies
	grid    entity.Grid  // of present

	points     []fixed.Vec2
	candidates []int
	spare      []int
}

// NewNear returns a Near in which an entity is seen once it is at most enter away, and
// until it is more than leave away.
func NewNear(enter, leave float64) (*Near, error) {
	if inOrder := minRadius <= enter && enter <= leave && leave <= maxRadius; !inOrder {
		return nil, fmt.Errorf("view: the radii are %v to enter and %v to leave, but must be in that order, from %v to %v",
			enter, leave, minRadius, maxRadius)
	}
	return &Near{enter: enter, leave: leave, seen: map[tandem.Player][]int{}, grid: entity.Grid{Cell: gridRadius}}, nil
}

// Place says where the entities 0 to count-1 now are. Call it once for all the viewers of a
// frame. Nobody sees an entity that does not exist, or whose place has a NaN or an infinity.
func (n *Near) Place(count int, at func(index int) (place [3]float64, exists bool)) {
	n.places, n.present = n.places[:0], n.present[:0]
	var spread [3]float64
	for i := range count {
		place, exists := at(i)
		n.places = append(n.places, place)
		if exists && finitePlace(place) {
			n.present = append(n.present, i)
			for axis, first := range &n.places[n.present[0]] {
				spread[axis] += math.Abs(place[axis] - first)
			}
		}
	}
	// Games differ on which way is up, so leave out the axis that tells entities apart least.
	flattest := max(slices.Index(spread[:], slices.Min(spread[:])), 0)
	n.axes = [2]int{(flattest + 1) % 3, (flattest + 2) % 3}
	n.points = n.points[:0]
	for _, i := range n.present {
		n.points = append(n.points, n.project(&n.places[i]))
	}
	n.grid.Build(n.points)
}

// project brings no two places further apart, so the grid misses nothing.
func (n *Near) project(place *[3]float64) fixed.Vec2 {
	scale := gridRadius / n.leave
	return fixed.Vec2{X: toGrid(place[n.axes[0]] * scale), Y: toGrid(place[n.axes[1]] * scale)}
}

func toGrid(x float64) fixed.Num { return fixed.Num(min(max(x, -gridEdge), gridEdge)) }

func finitePlace(p [3]float64) bool { return finite(p[0]) && finite(p[1]) && finite(p[2]) }

// See moves viewer's eye, and returns the indices of what it now sees, in ascending order.
// They are valid until that viewer's next See, and must not be changed. An eye with a NaN
// or an infinity sees nothing.
func (n *Near) See(viewer tandem.Player, eye [3]float64) []int {
	before, now := n.seen[viewer], n.spare[:0]
	enter, leave := n.enter*n.enter, n.leave*n.leave
	rest := before
	for _, i := range n.findCandidates(eye, len(before)) {
		place := &n.places[i]
		x, y, z := place[0]-eye[0], place[1]-eye[1], place[2]-eye[2]
		if squared := x*x + y*y + z*z; squared <= enter {
			now = append(now, i)
		} else if squared <= leave {
			for len(rest) > 0 && rest[0] < i {
				rest = rest[1:]
			}
			if len(rest) > 0 && rest[0] == i {
				now = append(now, i)
			}
		}
	}
	kept := append(before[:0], now...)
	n.seen[viewer], n.spare = kept, now
	return slices.Clip(kept)
}

// findCandidates returns, in order, all the entities within the leaving radius and some others.
func (n *Near) findCandidates(eye [3]float64, lastSeen int) []int {
	if !finitePlace(eye) {
		return nil
	}
	if lastSeen > len(n.present)/crowded {
		return n.present
	}
	n.candidates = n.grid.AppendWithin(n.candidates[:0], n.project(&eye), gridRadius+gridSlack)
	for k, point := range n.candidates {
		n.candidates[k] = n.present[point]
	}
	return n.candidates
}

// Forget empties viewer's set, as for a seat that has a new player or a new match.
func (n *Near) Forget(viewer tandem.Player) { delete(n.seen, viewer) }

// Slots returns a copy of all in which only the entities at the indices seen are not zero.
// Each keeps its place in the state, which is best for deltas. It reuses dst's memory, unless
// that is all's own. Indices that all lacks are ignored.
func Slots[T any](dst, all []T, seen []int) []T {
	dst = slices.Grow(reuse(dst, all), len(all))[:len(all)]
	clear(dst)
	for _, i := range seen {
		if 0 <= i && i < len(all) {
			dst[i] = all[i]
		}
	}
	return dst
}

// List is like [Slots], but leaves out the entities that are not seen. The view is smaller,
// but each entity needs an id, and one that enters or leaves moves those after it.
func List[T any](dst, all []T, seen []int) []T {
	dst = reuse(dst, all)
	for _, i := range seen {
		if 0 <= i && i < len(all) {
			dst = append(dst, all[i])
		}
	}
	return dst
}

// reuse empties dst. A view that began as a copy of the world still has the world's
// slices, and writing to those would wipe the true game.
func reuse[T any](dst, all []T) []T {
	if cap(dst) > 0 && cap(all) > 0 && &dst[:1][0] == &all[:1][0] {
		return nil
	}
	return dst[:0]
}
