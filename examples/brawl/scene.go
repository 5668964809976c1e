package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/geom"
)

func (m *match) drawScene(c *canvas) {
	drawSky(c)
	shake := m.effects.shake()
	c.shift = shake
	drawStage(c, m.world)
	for p, look := range m.looks {
		f := &m.world.Fighters[p]
		if f.OnStage() {
			offset := m.scene.Offset(p) // what is left of the last corrections
			c.shift = shake.plus(offset[0], offset[1])
			drawFighter(c, f, look.ink)
			c.centred(look.ink, 12, at(f.Pos).plus(0, -62), m.label(p))
			c.shift = shake
		}
		if f.Bolt.Life > 0 {
			head := at(f.Bolt.Pos)
			c.fill(faded(look.ink, 0.5), 6, head, head.plus(-22*sign(f.Bolt.Right), 0))
			c.fill(white, 4, head)
		}
	}
	m.effects.draw(c, m.looks)
	c.shift = point{}
}

// label marks the player's own fighter. Offline, the bots are local too.
func (m *match) label(p int) string {
	if slices.Index(m.Players(), tandem.Player(p)) == 0 {
		return "▼"
	}
	return m.looks[p].name
}

func drawSky(c *canvas) {
	for i := range 40 {
		c.fill(faded(grey, 0.5), float64(i%3)*0.4, point{float64(i*i*53%width - width/2), float64(i * 97 % 330)})
	}
	for i, peak := range []float64{380, 430, 400, 440, 360} {
		x := float64(i-2) * 215
		c.fill(rgb(0x1a2139), 0, point{x, peak}, point{x + 190, height}, point{x - 190, height})
	}
}

// surfaces says how far down a tile's top lies at its left and right, as a share of its size.
var surfaces = map[geom.Tile][2]float64{
	geom.Rise: {1, 0}, geom.Fall: {0, 1},
	geom.RiseLow: {1, 0.5}, geom.RiseHigh: {0.5, 0}, geom.FallHigh: {0, 0.5}, geom.FallLow: {0.5, 1},
}

func drawStage(c *canvas, w *rules.World) {
	lifts := w.Lifts()
	stage := rules.Stage(lifts[:])
	size, columns := stage.TileSize.Float64(), int(stage.Columns)
	for _, drawsRims := range []bool{false, true} {
		for i, tile := range stage.Tiles {
			corner := at(stage.Origin).plus(float64(i%columns)*size, float64(i/columns)*size)
			left, right := corner.plus(0, surfaces[tile][0]*size), corner.plus(size, surfaces[tile][1]*size)
			switch {
			case tile == geom.Empty:
			case drawsRims && (i < columns || stage.Tiles[i-columns] == geom.Empty):
				c.fill(grey, 0, left, right, right.plus(0, 4), left.plus(0, 4))
			case !drawsRims && tile != geom.OneWay:
				c.fill(rock, 0, left, right, corner.plus(size, size+0.5), corner.plus(0, size+0.5))
			}
		}
	}
	for _, lift := range lifts {
		span := at(lift.Rect.Max.Sub(lift.Rect.Min))
		c.box(rgb(0x5fd4c0), 3, at(lift.Rect.Min), span.x, span.y)
	}
}

func drawFighter(c *canvas, f *rules.Fighter, ink color.NRGBA) {
	if f.Shield > 0 {
		c.fill(faded(white, 0.15), 30, at(f.Chest()))
	}
	if hitbox, active := f.Hitbox(); active {
		c.shape(faded(ink, 0.55), hitbox)
	} else if f.Move != rules.NoMove {
		c.shape(faded(ink, 0.12), hitbox)
	}
	if f.Stun%6 >= 4 {
		ink = white
	}
	stride := 8.0
	if f.Floor {
		stride = 6 + math.Sin(f.Pos.X.Float64()/9)*f.Vel.X.Abs().Float64()
	}
	drawFigure(c, at(f.Pos), 1, sign(f.FacesRight), stride, ink)
}

func drawFigure(c *canvas, feet point, size, facing, stride float64, ink color.NRGBA) {
	part := func(x, y float64) point { return feet.plus(x*facing*size, y*size) }
	c.fill(ink, 4*size, part(-stride, -4))
	c.fill(ink, 4*size, part(stride, -4))
	c.fill(ink, 12*size, part(0, -17), part(0, -30))
	c.fill(night, 5*size, part(0, -29), part(6, -29))
	c.fill(white, 1.5*size, part(1, -29))
	c.fill(white, 1.5*size, part(7, -29))
}

func (m *match) drawScores(c *canvas) {
	w := m.world
	var playing []int
	for p := range m.looks {
		if w.Fighters[p].Plays {
			playing = append(playing, p)
		}
	}
	for i, p := range playing {
		f, look := &w.Fighters[p], m.looks[p]
		card := point{float64(2*i-len(playing))*95 + 5, 468}
		c.box(dusk, 8, card, 180, 58)
		c.left(look.ink, 15, card.plus(12, 8), look.name)
		for stock := range f.Stocks {
			c.fill(look.ink, 5, card.plus(18+float64(stock)*16, 42))
		}
		score, heat := fmt.Sprintf("%d%%", f.Damage), uint8(min(f.Damage, 150))
		if f.Stocks == 0 {
			score = "out"
		} else if f.Absent > 0 {
			score = "gone"
		}
		c.centred(color.NRGBA{255, 255 - heat, 255 - heat - heat/2, 255}, 26, card.plus(134, 20), score)
	}
	seconds := (w.Clock + rules.Rate - 1) / rules.Rate
	c.centred(white, 26, point{0, 12}, fmt.Sprintf("%d:%02d", seconds/60, seconds%60))
	c.centred(white, 44, point{0, 170}, m.headline())
}

func (m *match) headline() string {
	switch {
	case m.Frame() == 0:
		return "Connecting…"
	case slices.ContainsFunc(m.Players(), func(p tandem.Player) bool { return !m.world.Fighters[p].Plays }):
		return "Watching"
	case m.world.Phase == rules.Countdown:
		return fmt.Sprint((m.world.Pause + rules.Rate - 1) / rules.Rate)
	case m.world.Phase >= rules.Result:
		return "GAME!" // and no winner, since this may still be a guess
	}
	return ""
}

// verdict says how a closed match has ended.
func (m *match) verdict() string {
	switch m.Ending().Kind {
	case tandem.Agreed:
		return m.winners()
	case tandem.Desynced:
		return "No result: the players' games differed"
	case tandem.CutOff:
		if !m.world.Over() {
			return "No result: you were cut off"
		}
		return m.winners() + ", but a lost rival has not agreed"
	default:
		return "You are out of the match"
	}
}

func (m *match) winners() string {
	var winners []string
	for p, rank := range m.world.Ranks() {
		if rank == 0 {
			winners = append(winners, m.looks[p].name)
		}
	}
	if len(winners) == 1 {
		return winners[0] + " wins"
	}
	return "A draw: " + strings.Join(winners, ", ")
}

func sign(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}
