package geom_test

import (
	"fmt"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

func ExampleSweep() {
	bullet := geom.Circle(fixed.Vec2{}, fixed.One)
	wall := geom.Segment(fixed.Vec2{X: 501 * fixed.One, Y: -9 * fixed.One}, fixed.Vec2{X: 501 * fixed.One, Y: 9 * fixed.One})
	hit, ok := geom.Sweep(bullet, fixed.Vec2{X: 2000 * fixed.One}, wall)
	fmt.Println(ok, hit.Time, hit.Travel, hit.Normal)
	// Output: true 0.25 {500 0} {-1 0}
}

func ExampleTileMap_Move() {
	stage := geom.TileMap{TileSize: 16 * fixed.One, Columns: 4, Tiles: []geom.Tile{
		geom.Empty, geom.Empty, geom.Empty, geom.Solid,
		geom.Empty, geom.Rise, geom.Solid, geom.Solid,
		geom.Solid, geom.Solid, geom.Solid, geom.Solid,
	}}
	body := geom.Body{Pos: fixed.Vec2{X: 8 * fixed.One, Y: 32 * fixed.One}, HalfWidth: 4 * fixed.One, Height: 12 * fixed.One}
	for range 3 {
		body.Vel = fixed.Vec2{X: 14 * fixed.One, Y: body.Vel.Y.Add(fixed.Half)}
		stage.Move(&body)
		fmt.Println(body.Pos, body.Floor, body.WallRight)
	}
	// Output:
	// {22 22} true false
	// {36 16} true false
	// {44 16} true true
}
