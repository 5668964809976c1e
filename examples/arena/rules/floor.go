package rules

import "github.com/tandem/tandem/fixed"

// The floor's size in tiles, which are the unit of length. Y grows downwards.
const (
	Width  = 39
	Height = 19
)

const (
	sight  = 14 * fixed.One // also the range of a shot
	stride = fixed.One / 4  // of a ray
)

const floor = "" +
	"#######################################" +
	"#..................#..................#" +
	"#..................#..................#" +
	"#...#####.....................#####...#" +
	"#...#.............................#...#" +
	"#...#........##.........##........#...#" +
	"#............##.........##............#" +
	"#.....................................#" +
	"#.................###.................#" +
	"#.....####........###........####.....#" +
	"#.................###.................#" +
	"#.....................................#" +
	"#............##.........##............#" +
	"#...#........##.........##........#...#" +
	"#...#.............................#...#" +
	"#...#####.....................#####...#" +
	"#..................#..................#" +
	"#..................#..................#" +
	"#######################################"

// Wall reports whether a point is in a wall, or outside the floor.
func Wall(at fixed.Vec2) bool {
	x, y := at.X.Floor().Int(), at.Y.Floor().Int()
	outside := x < 0 || x >= Width || y < 0 || y >= Height
	return outside || floor[y*Width+x] == '#'
}

// Tile returns the middle of a tile.
func Tile(x, y int) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Ratio(2*x+1, 2), Y: fixed.Ratio(2*y+1, 2)}
}

// Sees reports whether two points are within sight of each other, with no wall between.
func Sees(from, to fixed.Vec2) bool {
	distance := from.Dist(to)
	return distance <= sight && reach(from, to.Sub(from).Normalize(), distance) == distance
}

// reach is how far a ray gets before a wall stops it, up to maxDistance.
func reach(from, direction fixed.Vec2, maxDistance fixed.Num) fixed.Num {
	for distance := stride; distance < maxDistance; distance += stride {
		if Wall(from.Add(direction.Scale(distance))) {
			return distance - stride
		}
	}
	return maxDistance
}
