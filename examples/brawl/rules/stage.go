package rules

import (
	"strings"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// picture is the stage. The letters are gentle slopes, and = holds only from above.
const picture = `
..........======..........
..........................
..........................
..........................
...=====..........=====...
..........................
..........................
.........ab####cd.........
/########################\
##########################
..######################..
`

const (
	columns  = 26
	tileSize = 24 * fixed.One
	edge     = tileSize * columns / 2
	top      = 144 * fixed.One
	ground   = top + 8*tileSize

	liftFrames = 6 * Rate // down and up again
)

var (
	tiles = readTiles(picture)
	// arena is where a fighter's feet must stay.
	arena = geom.Rect{Min: vec(-540, -80), Max: vec(540, 620)}
)

func readTiles(picture string) (tiles []geom.Tile) {
	legend := map[rune]geom.Tile{
		'#': geom.Solid, '=': geom.OneWay, '/': geom.Rise, '\\': geom.Fall,
		'a': geom.RiseLow, 'b': geom.RiseHigh, 'c': geom.FallHigh, 'd': geom.FallLow,
	}
	for _, letter := range strings.ReplaceAll(picture, "\n", "") {
		tiles = append(tiles, legend[letter])
	}
	return tiles
}

// Stage returns the map with these platforms. Its tiles must not be changed.
func Stage(lifts []geom.Platform) geom.TileMap {
	return geom.TileMap{Origin: fixed.Vec2{X: -edge, Y: top}, TileSize: tileSize, Columns: columns, Tiles: tiles, Platforms: lifts}
}

// Lifts returns the moving platforms. They follow from the Age, so a rollback has no map to restore.
func (w *World) Lifts() [2]geom.Platform {
	lifts := [2]geom.Platform{
		{Rect: geom.Rect{Min: vec(-430, 290), Max: vec(-354, 300)}, OneWay: true},
		{Rect: geom.Rect{Min: vec(354, 290), Max: vec(430, 300)}, OneWay: true},
	}
	before, now := liftOffset(w.Age-1), liftOffset(w.Age)
	for i := range lifts {
		lifts[i].Rect = lifts[i].Rect.Moved(before)
		lifts[i].MoveBy(now.Sub(before))
	}
	return lifts
}

func liftOffset(age int32) fixed.Vec2 {
	turns := fixed.Ratio(int(age%liftFrames), liftFrames)
	return fixed.Vec2{Y: fixed.Sin(turns.Mul(2*fixed.Pi)) * 80}
}

func vec(x, y int) fixed.Vec2 { return fixed.Vec2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }
