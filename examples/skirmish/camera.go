//go:build !js

package main

import "github.com/tandem/tandem/fixed"

// The part of the screen that shows the map.
const mapColumns, mapRows = 60, 19

type cell struct{ x, y int }

func (c cell) shown() bool { return c.x >= 0 && c.x < mapColumns && c.y >= 0 && c.y < mapRows }

// camera maps tiles to cells, which are twice as high as they are wide.
type camera struct {
	size   int        // of the map, in tiles
	zoom   int        // tiles across a cell
	corner cell       // the top left one, counted from the map's
	cursor fixed.Vec2 // on the map
}

func newCamera(size fixed.Num, at fixed.Vec2) camera {
	c := camera{size: size.Int(), zoom: 1}
	c.jump(at)
	return c
}

func (c *camera) cellOf(p fixed.Vec2) cell {
	return cell{p.X.Int()/c.zoom - c.corner.x, p.Y.Int()/(2*c.zoom) - c.corner.y}
}

// middleOf is the point in the middle of a cell, which may be off the map.
func (c *camera) middleOf(at cell) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Ratio((2*(at.x+c.corner.x)+1)*c.zoom, 2), Y: fixed.FromInt((2*(at.y+c.corner.y) + 1) * c.zoom)}
}

// boundsOf returns the middles of the first and last tiles of a cell.
func (c *camera) boundsOf(at cell) (low, high fixed.Vec2) {
	middle, half := c.middleOf(at), fixed.Vec2{X: fixed.Ratio(c.zoom, 2), Y: fixed.FromInt(c.zoom)}
	margin := fixed.Vec2{X: fixed.Half, Y: fixed.Half}
	return middle.Sub(half).Add(margin), middle.Add(half).Sub(margin)
}

// last is the cell that holds the map's far corner.
func (c *camera) last() cell {
	return c.cellOf(fixed.Vec2{X: fixed.FromInt(c.size), Y: fixed.FromInt(c.size)})
}

// point puts the cursor as near to p as the map allows.
func (c *camera) point(p fixed.Vec2) {
	size := fixed.FromInt(c.size)
	c.cursor = fixed.Vec2{X: p.X.Clamp(0, size), Y: p.Y.Clamp(0, size)}
}

// step moves the cursor by cells, and scrolls when it nears an edge.
func (c *camera) step(dx, dy int) {
	at := c.cellOf(c.cursor)
	c.point(c.middleOf(cell{at.x + dx, at.y + dy}))
	c.follow(10, 4)
}

// jump puts the cursor at p, in the middle of the picture.
func (c *camera) jump(p fixed.Vec2) {
	c.point(p)
	c.follow(mapColumns/2, mapRows/2)
}

func (c *camera) follow(marginX, marginY int) {
	scroll := func(corner, at, last, margin, cells int) int {
		return corner + max(-corner, min(at-max(margin, min(at, cells-1-margin)), last+1-cells))
	}
	at, last := c.cellOf(c.cursor), c.last()
	c.corner = cell{scroll(c.corner.x, at.x, last.x, marginX, mapColumns), scroll(c.corner.y, at.y, last.y, marginY, mapRows)}
}

// toggleZoom switches between the closest view and the whole map.
func (c *camera) toggleZoom() {
	if c.zoom > 1 {
		c.zoom = 1
	} else {
		c.zoom = c.size/(2*mapRows) + 1
	}
	c.jump(c.cursor)
}
