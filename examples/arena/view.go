//go:build !js

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/fixed"
)

const (
	columns     = 2 * rules.Width // a cell is about twice as high as wide
	rows        = rules.Height + 4
	flashFrames = rules.Rate / 4 // for a shot or a hit; others' are a round trip old when they come
	newsFrames  = 3 * rules.Rate // for a kill
	leaders     = 6
)

var (
	plain      = tcell.StyleDefault
	faint      = plain.Foreground(tcell.ColorGray)
	ownStyle   = plain.Foreground(tcell.ColorLime).Bold(true)
	enemyStyle = plain.Foreground(tcell.ColorRed).Bold(true)
	shotStyle  = plain.Foreground(tcell.ColorYellow)
)

// view shows a match to a person, and reads their keys.
type view struct {
	device  tcell.Screen
	screen  *terminal.Screen
	keys    keyboard
	effects []tandem.EffectEvent
}

func (v *view) run(ctx context.Context, s session, out io.Writer) (err error) {
	v.screen, err = terminal.Open(v.device, columns, rows)
	if err != nil {
		return err
	}
	// Lines printed now would tear the screen, so they wait until it has closed.
	var held bytes.Buffer
	defer func() { _, _ = held.WriteTo(out) }()
	defer v.screen.Close()
	return run(ctx, s, &held, func(elapsed time.Duration) (quit bool) {
		v.draw(s.Scene(elapsed))
		return v.screen.Poll(v.keys.press)
	})
}

func (v *view) draw(s guest.Scene) {
	v.effects = play.Recent(v.effects, s.Effects, s.Frame-newsFrames)
	v.screen.Paint(func() {
		own, plays := s.Own()
		v.drawFloor(own.Body)
		hit := v.drawEffects(s)
		for p, f := range s.Fighters {
			if f.Alive && p != int(s.Me) {
				v.put(f.At, enemyStyle.Reverse(hit[p]), fmt.Sprint(p))
			}
		}
		if own.Alive {
			v.put(own.At, ownStyle.Reverse(hit[int(s.Me)]), "@")
		}
		if s.Notice != "" {
			v.screen.Center(columns/2, rules.Height/2-2, shotStyle, strings.ToUpper(s.Notice))
		} else if plays && !own.Alive {
			v.screen.Center(columns/2, rules.Height/2-2, enemyStyle, "YOU ARE DOWN")
		}
		v.drawPanel(s)
	})
}

func (v *view) put(at fixed.Vec2, style tcell.Style, text string) {
	v.screen.Put(at.X.Add(at.X).Floor().Int(), at.Y.Floor().Int(), style, text)
}

// drawFloor dots the tiles that are in sight.
func (v *view) drawFloor(own rules.Body) {
	for y := range rules.Height {
		for x := range rules.Width {
			if tile := rules.Tile(x, y); rules.Wall(tile) {
				v.screen.Put(2*x, y, faint, "██")
			} else if own.Alive && rules.Sees(own.At, tile) {
				v.put(tile, faint, "·")
			}
		}
	}
}

// drawEffects draws the shots and the latest kill, and returns who was just hit.
func (v *view) drawEffects(s guest.Scene) (hit map[int]bool) {
	hit, news := map[int]bool{}, ""
	for _, e := range v.effects {
		switch fresh := s.Frame-e.Frame < flashFrames; {
		case e.Kind == rules.Kill:
			news = s.News(e.Effect)
		case e.Kind == rules.Hit && fresh:
			hit[int(e.Args[0])] = true
		case e.Kind == rules.Shot && fresh:
			from, to := rules.Path(e.Effect)
			for i, dots := 1, 2*from.Dist(to).Int(); i <= dots; i++ {
				v.put(from.Lerp(to, fixed.Ratio(i, dots)), shotStyle, "•")
			}
		}
	}
	v.screen.Put(columns-len(news), rules.Height+1, shotStyle, news)
	return hit
}

func (v *view) drawPanel(s guest.Scene) {
	if own, plays := s.Own(); plays {
		health := min(max(int(own.Health), 0), rules.FullHealth)
		v.screen.Put(0, rules.Height, ownStyle, strings.Repeat("♥", health)+strings.Repeat("-", rules.FullHealth-health))
	}
	if s.Fighters != nil {
		v.screen.Put(rules.FullHealth+2, rules.Height, plain, s.Score())
	}
	v.screen.Put(columns-len(s.Status), rules.Height, faint, s.Status)

	board, ranking := "", s.Ranking()
	for _, p := range ranking[:min(len(ranking), leaders)] {
		board += fmt.Sprintf("%s: %d  ", s.Name(p), s.Fighters[p].Kills)
	}
	v.screen.Put(0, rules.Height+1, plain, board)
	v.screen.Center(columns/2, rules.Height+3, faint, keyHelp)
}
