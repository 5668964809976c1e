//go:build !js

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/session"
)

const (
	columns, rows = 80, mapRows + 5
	panel         = mapColumns + 2
	wreckFrames   = rules.Rate / 2
	lateFrames    = 2 * rules.Rate
	// A shorter wait is not worth a banner that would only flicker.
	patientDraws = 15
)

var (
	plain = tcell.StyleDefault
	bold  = plain.Bold(true)
	dim   = plain.Dim(true)
	alert = bold.Foreground(tcell.ColorYellow)

	sides = [rules.MaxPlayers]struct {
		name  string
		color tcell.Color
	}{
		{"cyan", tcell.ColorAqua}, {"pink", tcell.ColorFuchsia}, {"green", tcell.ColorLime}, {"red", tcell.ColorRed},
		{"yellow", tcell.ColorYellow}, {"blue", tcell.ColorBlue}, {"olive", tcell.ColorOlive}, {"gray", tcell.ColorGray},
	}
	glyphs = map[rules.Kind]string{
		rules.Worker: "w", rules.Soldier: "s", rules.Archer: "a",
		rules.Base: "H", rules.Barracks: "B", rules.Mine: "M", rules.Tower: "T",
	}
	keyHelp = [...]string{
		"Arrows cursor  Space select here  F fighters  W worker  H home  Z zoom  Esc quit",
		"M move  A attack  S stop  1-4 build at cursor  5-7 train  P pause  Or the mouse",
	}
)

// view draws the world, and hands the controls to a commander.
type view struct {
	*terminal.Screen
	commander
	seated bool // a player that comes back has to wait for its seat
	pause  func() error
	wrecks []tandem.EffectEvent
	late   play.Late
	waited int // draws in a row on which a frame was overdue
}

func openView(device tcell.Screen, world *rules.World, s *session.Session) (*view, error) {
	screen, err := terminal.Open(device, columns, rows)
	if err != nil {
		return nil, err
	}
	v := &view{Screen: screen, commander: commander{camera: newCamera(world.Size, fixed.Vec2{}), world: world, session: s}}
	v.pause = func() error { return play.TogglePause(s) }
	v.sit(s.Players())
	return v, nil
}

func (v *view) sit(local []tandem.Player) {
	if !v.seated && len(local) > 0 {
		v.seated, v.me = true, local[0]
		v.camera = newCamera(v.world.Size, v.world.Players[v.me].Home)
		v.OnMouse(v.mouse)
	}
}

func (v *view) Poll() bool {
	return v.Screen.Poll(func(key *tcell.EventKey) {
		switch {
		case !v.seated:
		case key.Rune() != 'p' && key.Rune() != 'P':
			v.press(key)
		default:
			if err := v.pause(); err != nil {
				v.notice = err.Error()
			}
		}
	})
}

func (v *view) Draw(s *session.Session) {
	v.sit(s.Players())
	v.selected = slices.DeleteFunc(v.selected, func(id entity.ID) bool { return v.world.Units.Get(id) == nil })
	v.wrecks = play.Recent(v.wrecks, s.Effects(), s.Frame()-wreckFrames)
	stats := s.Stats()
	v.late.Track(stats.StandIns, s.Frame(), lateFrames)
	for _, event := range s.Events() {
		v.notice = event.String()
	}
	v.Paint(func() {
		v.drawGround()
		v.drawUnits(s.Fraction())
		v.drawCursor()
		v.drawPanel()
		v.Center(mapColumns/2, 1, alert, v.banner(s.WaitingFor(), s.Paused()))
		v.Put(0, mapRows, bold, v.selection())
		v.Put(0, mapRows+1, alert, v.notice)
		v.Put(0, mapRows+2, dim, keyHelp[0])
		v.Put(0, mapRows+3, dim, keyHelp[1])
		v.Put(0, mapRows+4, plain, play.Status(stats))
	})
}

func (v *view) plot(at cell, style tcell.Style, glyph string) {
	if at.shown() {
		v.Put(at.x, at.y, style, glyph)
	}
}

// drawGround draws the walls, and dots the map so that scrolling shows.
func (v *view) drawGround() {
	last := v.last()
	for y := range mapRows {
		v.Put(mapColumns, y, dim, "│")
		for x := range mapColumns {
			if x > last.x || y > last.y {
				v.plot(cell{x, y}, dim, "░")
			} else if v.world.Walled(v.boundsOf(cell{x, y})) {
				v.plot(cell{x, y}, dim, "█")
			} else if (x+v.corner.x)%6 == 0 && (y+v.corner.y)%3 == 0 {
				v.plot(cell{x, y}, dim, "·")
			}
		}
	}
	for _, wreck := range v.wrecks {
		if wreck.Kind == rules.Destroyed {
			v.plot(v.cellOf(fixed.Vec2{X: fixed.Num(wreck.Args[0]), Y: fixed.Num(wreck.Args[1])}), alert, "*")
		}
	}
}

// drawUnits draws each unit part of the way along its last step, which smooths
// 20 frames a second to the screen's rate.
func (v *view) drawUnits(fraction float64) {
	behind := fixed.FromFloat((1 - fraction) / rules.Rate)
	units := v.world.Units.Values()
	draw := func(row int, selected bool) {
		u := &units[row]
		style := plain.Foreground(sides[u.Owner].color).Bold(u.Unbuilt == 0).Dim(u.Unbuilt > 0).Reverse(selected)
		at := v.cellOf(v.world.Pos[row].Sub(v.world.Vel[row].Scale(behind)))
		v.plot(at, style.Underline(2*u.Health < u.Kind.Spec().Health), glyphs[u.Kind])
	}
	for _, buildings := range [...]bool{false, true} {
		for row := range units {
			if units[row].Kind.IsBuilding() == buildings {
				draw(row, false)
			}
		}
	}
	for _, id := range v.selected {
		if row, ok := v.world.Units.Row(id); ok {
			draw(row, true)
		}
	}
}

func (v *view) drawCursor() {
	at := v.cellOf(v.cursor)
	v.plot(cell{at.x - 1, at.y}, bold, "[")
	v.plot(cell{at.x + 1, at.y}, bold, "]")
	if v.held&tcell.ButtonPrimary != 0 {
		for _, corner := range [...]cell{v.anchor, {v.anchor.x, at.y}, {at.x, v.anchor.y}} {
			v.plot(corner, bold, "+")
		}
	}
}

func (v *view) drawPanel() {
	me, seconds := v.world.Players[v.me], v.world.Clock/rules.Rate
	v.Put(panel, 0, alert, fmt.Sprintf("gold %-6d %3d:%02d", me.Gold, seconds/60, seconds%60))
	v.Put(panel, 1, plain, fmt.Sprintf("units %d/%d", me.Units, v.world.Supply))
	for i, kind := range menu {
		cost := kind.Spec().Cost
		v.Put(panel, 3+i, plain.Dim(int32(cost) > me.Gold), fmt.Sprintf("%d %s %-9s %3d", i+1, glyphs[kind], kind, cost))
	}
	for p, player := range v.world.Players {
		note := ""
		switch {
		case player.Defeated():
			note = "out"
		case tandem.Player(p) == v.me:
			note = "you"
		case !player.Present:
			note = "gone"
		case v.late.Is(tandem.Player(p)):
			note = "late"
		}
		v.Put(panel, 4+len(menu)+p, bold.Foreground(sides[p].color), fmt.Sprintf("%-6s %5d %s", sides[p].name, player.Units, note))
	}
}

// selection sums up the selected units, such as "selected: 4 soldier, 2 archer; health 310".
func (v *view) selection() string {
	counts, health, queued := map[rules.Kind]int{}, 0, 0
	for _, id := range v.selected {
		u := v.world.Units.Get(id)
		counts[u.Kind]++
		health, queued = health+int(u.Health), queued+int(u.Queued)
	}
	var parts []string
	for _, kind := range menu {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	if len(parts) == 0 {
		return "nothing selected"
	}
	text := fmt.Sprintf("selected: %s; health %d", strings.Join(parts, ", "), health)
	if queued > 0 {
		text += fmt.Sprintf("; training %d", queued)
	}
	return text
}

func (v *view) banner(late []tandem.Player, paused bool) string {
	v.waited++
	if len(late) == 0 {
		v.waited = 0
	}
	switch {
	case v.world.Ended:
		return outcome(v.world)
	case !v.seated:
		return "catching up"
	case paused:
		return "paused: P resumes"
	case v.waited > patientDraws:
		var names []string
		for _, p := range late {
			names = append(names, sides[p].name)
		}
		return "waiting for " + strings.Join(names, ", ")
	case v.world.Players[v.me].Defeated():
		return "you are out: watch on, or leave with Esc"
	case v.late.Is(v.me):
		return "your link is late, and so are your orders"
	default:
		return ""
	}
}
