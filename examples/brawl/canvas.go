package main

import (
	"bytes"
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// The picture's size, in the rules' pixels.
const width, height = 960, 540

// point is a place as the rules count it: X is 0 in the middle, and Y at the top.
type point struct{ x, y float64 }

func at(v fixed.Vec2) point { return point{v.X.Float64(), v.Y.Float64()} }

func (p point) plus(x, y float64) point { return point{p.x + x, p.y + y} }

func (p point) toward(angle, distance float64) point {
	return p.plus(math.Cos(angle)*distance, math.Sin(angle)*distance)
}

// canvas draws shapes and text at any size of window.
type canvas struct {
	screen, blank *ebiten.Image
	font          *text.GoTextFaceSource
	scale         float64
	shift         point // is added to all that is drawn
	vertices      []ebiten.Vertex
	indices       []uint16
}

func newCanvas() (*canvas, error) {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	blank := ebiten.NewImage(3, 3)
	blank.Fill(color.White)
	return &canvas{font: font, blank: blank.SubImage(image.Rect(1, 1, 2, 2)).(*ebiten.Image)}, err
}

func (c *canvas) begin(screen *ebiten.Image) {
	c.screen, c.scale = screen, float64(screen.Bounds().Dx())/width
	screen.Fill(night)
}

func (c *canvas) pixel(p point) (x, y float64) {
	return (p.x + c.shift.x + width/2) * c.scale, (p.y + c.shift.y) * c.scale
}

// fill draws all that lies within radius of a point, a line, or a convex polygon whose corners go
// clockwise. Its edge is a strip that fades out over one pixel.
func (c *canvas) fill(ink color.NRGBA, radius float64, corners ...point) {
	c.vertices, c.indices = c.vertices[:0], c.indices[:0]
	outward := func(a, b point) float64 { return math.Atan2(a.x-b.x, b.y-a.y) }
	for i, corner := range corners {
		from, turn := outward(corners[(i+len(corners)-1)%len(corners)], corner), 2*math.Pi
		if len(corners) > 1 {
			turn = math.Mod(outward(corner, corners[(i+1)%len(corners)])-from+2*math.Pi, 2*math.Pi)
		}
		steps := math.Floor(turn*math.Sqrt(radius*c.scale)) + 1
		for step := 0.0; step <= steps; step++ {
			angle := from + turn*step/steps
			c.addVertex(corner.toward(angle, radius), ink)
			c.addVertex(corner.toward(angle, radius+1/c.scale), faded(ink, 0))
		}
	}
	for i, n := uint16(0), uint16(len(c.vertices)); i < n; i += 2 {
		next := (i + 2) % n
		c.indices = append(c.indices, 0, i, next, i, i+1, next, next, i+1, next+1)
	}
	c.screen.DrawTriangles(c.vertices, c.indices, c.blank, nil)
}

func (c *canvas) addVertex(p point, ink color.NRGBA) {
	x, y := c.pixel(p)
	c.vertices = append(c.vertices, ebiten.Vertex{
		DstX: float32(x), DstY: float32(y), SrcX: 1, SrcY: 1,
		ColorR: float32(ink.R) / 255, ColorG: float32(ink.G) / 255, ColorB: float32(ink.B) / 255, ColorA: float32(ink.A) / 255,
	})
}

// box draws a rectangle with round corners, from its top left one.
func (c *canvas) box(ink color.NRGBA, radius float64, p point, w, h float64) {
	p, w, h = p.plus(radius, radius), w-2*radius, h-2*radius
	c.fill(ink, radius, p, p.plus(w, 0), p.plus(w, h), p.plus(0, h))
}

// shape draws a circle or a capsule of the rules, so that what hits is what one sees.
func (c *canvas) shape(ink color.NRGBA, s geom.Shape) {
	var corners []point
	for _, corner := range s.AppendCorners(nil) {
		corners = append(corners, at(corner))
	}
	c.fill(ink, s.Radius().Float64(), corners...)
}

// write draws lines of text from p down.
func (c *canvas) write(ink color.NRGBA, size float64, align text.Align, p point, lines string) {
	options := &text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: align, LineSpacing: 1.4 * size * c.scale}}
	options.GeoM.Translate(c.pixel(p))
	options.ColorScale.ScaleWithColor(ink)
	text.Draw(c.screen, lines, &text.GoTextFace{Source: c.font, Size: size * c.scale}, options)
}

func (c *canvas) left(ink color.NRGBA, size float64, p point, lines string) {
	c.write(ink, size, text.AlignStart, p, lines)
}

func (c *canvas) centred(ink color.NRGBA, size float64, p point, lines string) {
	c.write(ink, size, text.AlignCenter, p, lines)
}
