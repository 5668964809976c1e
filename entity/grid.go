package entity

import (
	"math/bits"
	"slices"

	"github.com/tandem/tandem/fixed"
)

// A Grid's table may have this many bits more than its count of points, or minTableBits.
const (
	spareTableBits = 2
	minTableBits   = 12
)

// Grid is a spatial hash of points, which it names by their index in the slice
// given to Build. Distances are exact over the whole range of fixed.Num. Queries
// only read, so many may run at once.
//
// A Step that builds its Grid before asking it can leave it out of the state with
// the tag `state:"-"`.
type Grid struct {
	// Cell is the side of a cell, rounded up to a power of two. About twice the
	// commonest radius is best; 0 means 1. It takes effect at the next Build.
	Cell fixed.Num
	// MaxPerCell, if positive, bounds the cost of a query when points pile up: a
	// cell keeps its lowest indices, and no query finds the rest. In a sparse
	// world, distant cells share one allowance. Without it, no result depends on Cell.
	MaxPerCell int32

	// The plane wraps around a table of buckets, so that neighbouring cells are
	// neighbours in memory and a query reads a run of points for each row.
	cellBits, columnBits, rowBits uint8
	starts                        []uint32     // bucket b is points[starts[b]:starts[b+1]]
	points                        []fixed.Vec2 // by bucket
	indices                       []int32      // of points, and then of those that MaxPerCell hides
}

// Build replaces the grid's contents with a copy of points. It takes time and
// memory in proportion to their number, and allocates only to grow.
func (g *Grid) Build(points []fixed.Vec2) {
	g.shapeTable(points)
	buckets := 1 << (g.columnBits + g.rowBits)
	// A counting sort: starts[b+1] is first b's size, then its cursor, and so its end.
	g.starts = slices.Grow(g.starts[:0], buckets+1)[:buckets+1]
	clear(g.starts)
	cursors := g.starts[1:]
	for _, p := range points {
		cursors[g.bucket(p)]++
	}
	var total, fullest uint32
	for b, size := range cursors {
		cursors[b] = total
		total, fullest = total+size, max(fullest, size)
	}
	g.points = slices.Grow(g.points[:0], len(points))[:len(points)]
	g.indices = slices.Grow(g.indices[:0], len(points))[:len(points)]
	for i, p := range points {
		cursor := &cursors[g.bucket(p)]
		g.points[*cursor], g.indices[*cursor] = p, int32(i)
		*cursor++
	}
	if g.MaxPerCell > 0 && fullest > uint32(g.MaxPerCell) {
		g.capBuckets(uint32(g.MaxPerCell))
	}
}

// Order returns every index of the last Build once, with neighbours mostly close
// together. A big loop that makes a query for each point misses the cache less in
// this order. It depends on Cell, and the caller must not change it.
func (g *Grid) Order() []int32 { return slices.Clip(g.indices) }

// shapeTable gives each cell of the points' bounding box a bucket, if that takes
// few enough.
func (g *Grid) shapeTable(points []fixed.Vec2) {
	cell := g.Cell
	if cell <= 0 {
		cell = fixed.One
	}
	g.cellBits = uint8(bits.Len32(uint32(cell - 1)))
	var low, high fixed.Vec2
	if len(points) > 0 {
		low, high = points[0], points[0]
	}
	for _, p := range points {
		low = fixed.Vec2{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
		high = fixed.Vec2{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	g.columnBits = uint8(bits.Len32(uint32(high.X>>g.cellBits - low.X>>g.cellBits)))
	g.rowBits = uint8(bits.Len32(uint32(high.Y>>g.cellBits - low.Y>>g.cellBits)))
	for int(g.columnBits+g.rowBits) > max(minTableBits, bits.Len(uint(len(points)))+spareTableBits) {
		if g.columnBits > g.rowBits {
			g.columnBits--
		} else {
			g.rowBits--
		}
	}
}

func (g *Grid) bucket(p fixed.Vec2) uint32 {
	column := uint32(p.X>>g.cellBits) & (1<<g.columnBits - 1)
	row := uint32(p.Y>>g.cellBits) & (1<<g.rowBits - 1)
	return row<<g.columnBits | column
}

// capBuckets drops all but the first limit points of each bucket.
func (g *Grid) capBuckets(limit uint32) {
	var start, kept uint32
	for b, end := range g.starts[1:] {
		for i := start; i < min(end, start+limit); i++ {
			g.points[kept] = g.points[i]
			g.indices[kept], g.indices[i] = g.indices[i], g.indices[kept]
			kept++
		}
		start, g.starts[b+1] = end, kept
	}
	g.points = g.points[:kept]
}

// scan visits, once each, every point within radius of center and some beyond it.
func (g *Grid) scan(center fixed.Vec2, radius fixed.Num, visit func(points []fixed.Vec2, indices []int32)) {
	tableBits := int(g.columnBits) + int(g.rowBits)
	if radius < 0 || tableBits > 30 || len(g.starts) != 1<<tableBits+1 {
		return
	}
	width, height := uint32(1)<<g.columnBits, uint32(1)<<g.rowBits
	left, columns := g.span(center.X, radius, width)
	top, rows := g.span(center.Y, radius, height)
	for r := range rows {
		first := (top + r) & (height - 1) << g.columnBits
		visit(g.run(first+left, first+min(left+columns, width)))
		if left+columns > width {
			visit(g.run(first, first+left+columns-width))
		}
	}
}

// span finds the buckets that a query covers along an axis that wraps at size.
func (g *Grid) span(center, radius fixed.Num, size uint32) (first, count uint32) {
	low, high := uint32(center.Sub(radius)>>g.cellBits), uint32(center.Add(radius)>>g.cellBits)
	return low & (size - 1), min(high-low, size-1) + 1
}

// run returns the contents of the buckets from one up to another.
func (g *Grid) run(from, to uint32) ([]fixed.Vec2, []int32) {
	start, end := g.starts[from], g.starts[to]
	if start > end || end > uint32(min(len(g.points), len(g.indices))) {
		return nil, nil // only in a forged state
	}
	return g.points[start:end], g.indices[start:end]
}

// AppendWithin appends the indices of the points at most radius from center, in
// ascending order.
func (g *Grid) AppendWithin(dst []int, center fixed.Vec2, radius fixed.Num) []int {
	start := len(dst)
	g.scan(center, radius, func(points []fixed.Vec2, indices []int32) {
		from := len(dst)
		dst = fixed.AppendWithin(dst, points, center, radius)
		for i := from; i < len(dst); i++ {
			dst[i] = int(indices[dst[i]])
		}
	})
	slices.Sort(dst[start:])
	return dst
}

// Nearest finds the closest point at most radius from center that accept allows,
// and of equally close ones the lowest index. A nil accept allows any. It may be
// asked about any point any number of times, so it must change nothing.
func (g *Grid) Nearest(center fixed.Vec2, radius fixed.Num, accept func(index int) bool) (index int, ok bool) {
	var distances [32]uint64
	// The search widens, so that a close answer is cheap however large the radius.
	for reach := int64(4) << min(g.cellBits, 31); ; reach *= 2 {
		within := fixed.Num(min(reach, int64(radius)))
		best := uint64(within) * uint64(within)
		g.scan(center, within, func(points []fixed.Vec2, indices []int32) {
			for first := 0; first < len(points); first += len(distances) {
				fixed.SquaredDists(distances[:], points[first:], center)
				for i, other := range indices[first:min(first+len(distances), len(indices))] {
					closer := distances[i] < best || distances[i] == best && (!ok || int(other) < index)
					if closer && (accept == nil || accept(int(other))) {
						best, index, ok = distances[i], int(other), true
					}
				}
			}
		})
		if ok || within == radius {
			return index, ok
		}
	}
}
