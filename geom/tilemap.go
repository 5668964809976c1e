package geom

import "github.com/tandem/tandem/fixed"

// Tile is one square of a [TileMap]. A value that is not listed counts as Empty.
type Tile uint8

// The tiles. Slopes are named as they look from left to right, and are solid below.
const (
	Empty    Tile = iota
	Solid         // blocks from every side
	OneWay        // its top holds a body that comes from above
	Rise          // 45°, from the bottom to the top
	Fall          // 45°, from the top to the bottom
	RiseLow       // from the bottom to the middle
	RiseHigh      // from the middle to the top
	FallHigh      // from the top to the middle
	FallLow       // from the middle to the bottom
)

// TileMap is what the bodies of a platformer move through. Y grows downward, as on a screen.
// All that lies outside the tiles is empty, and a map may have platforms alone.
//
// No method changes a map. Between calls, a game may change any field.
type TileMap struct {
	Origin    fixed.Vec2 // the top left corner of the first tile
	TileSize  fixed.Num
	Columns   int32
	Tiles     []Tile // row after row, from the top
	Platforms []Platform
}

// box is a Rect in raw units, with room to spare.
type box struct{ left, top, right, bottom int64 }

func (r Rect) box() box { return box{int64(r.Min.X), int64(r.Min.Y), int64(r.Max.X), int64(r.Max.Y)} }

func (b box) moved(x, y int64) box { return box{b.left + x, b.top + y, b.right + x, b.bottom + y} }

// stretched moves the side that faces direction out by length.
func (b box) stretched(direction, length int64) box {
	if direction < 0 {
		b.left -= length
	} else {
		b.right += length
	}
	return b
}

// gapTo returns how far b can go sideways until it reaches other's columns.
func (b box) gapTo(other box, direction int64) int64 {
	if direction < 0 {
		return b.left - other.right
	}
	return other.left - b.right
}

func (b box) sharesColumns(other box) bool { return b.left < other.right && other.left < b.right }
func (b box) sharesRows(other box) bool    { return b.top < other.bottom && other.top < b.bottom }

// block is a tile or a platform.
type block struct {
	box
	slope
	oneWay bool
}

// slope is the top of a tile, in halves of its height. The zero slope is flat and full.
type slope struct {
	uphill    int8 // 1 to the right, -1 to the left
	low, gain int8
}

var slopes = [...]slope{
	Rise: {1, 0, 2}, RiseLow: {1, 0, 1}, RiseHigh: {1, 1, 1},
	Fall: {-1, 0, 2}, FallLow: {-1, 0, 1}, FallHigh: {-1, 1, 1},
}

// surface returns the Y at which body would stand on b, which on a slope is under its uphill corner.
func (b block) surface(body box) int64 {
	if b.uphill == 0 {
		return b.top
	}
	size := b.right - b.left
	run := max(0, min(-body.gapTo(b.box, int64(b.uphill)), size))
	return b.bottom - (int64(b.low)*size+int64(b.gain)*run+1)/2
}

// runTo returns how far body can go up b's slope before it stands above y.
func (b block) runTo(y int64, body box) int64 {
	return (2*(b.bottom-y)-int64(b.low)*(b.right-b.left))/int64(b.gain) + body.gapTo(b.box, int64(b.uphill))
}

// holds reports whether body is partly inside b.
func (b block) holds(body box) bool {
	return !b.oneWay && b.sharesColumns(body) && b.surface(body) < body.bottom && body.top < b.bottom
}

// visit calls see for each block that shares columns with area and reaches its rows.
// It returns how many places it has looked at.
func (m *TileMap) visit(area box, stillOnly bool, see func(block)) (work int64) {
	for _, p := range m.Platforms {
		excepted := stillOnly && p.Moved != fixed.Vec2{}
		if b := p.Rect.box(); !excepted && !p.Rect.empty() && b.sharesColumns(area) && b.top <= area.bottom && area.top <= b.bottom {
			see(block{box: b, oneWay: p.OneWay})
		}
	}
	work = 1 + int64(len(m.Platforms))
	if !m.tiled() {
		return work
	}
	size, columns, origin := int64(m.TileSize), int64(m.Columns), widen(m.Origin)
	left, right := span(area.left-origin.x, area.right-origin.x, size, columns)
	top, bottom := span(area.top-origin.y-1, area.bottom-origin.y+1, size, (int64(len(m.Tiles))+columns-1)/columns)
	for row := top; row < bottom; row++ {
		for column := left; column < right && row*columns+column < int64(len(m.Tiles)); column++ {
			if tile := m.Tiles[row*columns+column]; tile != Empty && int(tile) < len(slopes) {
				square := box{0, 0, size, size}.moved(origin.x+column*size, origin.y+row*size)
				see(block{square, slopes[tile], tile == OneWay})
			}
		}
	}
	return work + max(right-left, 1)*(bottom-top)
}

func (m *TileMap) tiled() bool { return m.TileSize > 0 && m.Columns > 0 && len(m.Tiles) > 0 }

// span returns which of count tiles share more than a point with the stretch from low to high.
func span(low, high, size, count int64) (first, end int64) {
	return min(max(low, 0)/size, count), min((max(high, 0)+size-1)/size, count)
}
