//go:build !js

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/session"
)

const (
	columns, rows = 78, 21
	middle        = columns / 2
	floorRow      = 17
	barCells      = 30
	sparkFrames   = 24
	lateFrames    = 2 * rules.Rate
)

var (
	plain        = tcell.StyleDefault
	bold         = plain.Bold(true)
	dim          = plain.Dim(true)
	red          = bold.Foreground(tcell.ColorRed)
	yellow       = bold.Foreground(tcell.ColorYellow)
	playerStyles = [rules.Players]tcell.Style{bold.Foreground(tcell.ColorAqua), bold.Foreground(tcell.ColorFuchsia)}
)

// view draws the world as it is now, guesses and all. A rollback needs no code
// here, except to take back an effect.
type view struct {
	*terminal.Screen
	world  *rules.World
	keys   *keyboard
	sparks []tandem.EffectEvent
	late   play.Late
	notice string // the latest event
	pause  bool   // its key was pressed since the last Draw

	commentator *commentary.Commentator
}

func openView(device tcell.Screen, world *rules.World, options tandem.Options, keys *keyboard) (*view, error) {
	screen, err := terminal.Open(device, columns, rows)
	return &view{Screen: screen, world: world, keys: keys, commentator: commentary.New(world, options)}, err
}

func (v *view) Poll() bool {
	return v.Screen.Poll(func(key *tcell.EventKey) {
		v.pause = v.pause || key.Rune() == 'p' || key.Rune() == 'P'
		v.keys.press(key)
	})
}

func (v *view) Draw(s *session.Session) {
	v.trackSparks(s.Effects(), s.Frame())
	v.commentator.Track(s, time.Now())
	stats := s.Stats()
	v.late.Track(stats.StandIns, s.Frame(), lateFrames)
	for _, event := range s.Events() {
		v.notice = cmp.Or(commentary.Notice(event), v.notice)
	}
	if v.pause {
		v.pause = false
		if err := play.TogglePause(s); err != nil {
			v.notice = err.Error()
		}
	}
	v.Paint(func() {
		v.drawArena()
		v.drawSparks(s.Frame())
		v.drawScore(s.Players())
		v.drawBanner(v.commentator.Banner())
		v.Center(middle, floorRow+1, dim, keyHelp)
		v.Center(middle, floorRow+2, plain, play.Status(stats))
		v.Center(middle, floorRow+3, dim, v.notice)
	})
}

// trackSparks keeps the effects that are young and not cancelled.
func (v *view) trackSparks(events []tandem.EffectEvent, now tandem.Frame) {
	v.sparks = play.Recent(v.sparks, events, now-sparkFrames)
}

// cell is where a point is drawn. A cell is one unit wide and two high.
func cell(p fixed.Vec2) (x, y int) { return middle + p.X.Round().Int(), floorRow - 1 - p.Y.Int()/2 }

func (v *view) drawArena() {
	v.Center(middle, floorRow, dim, strings.Repeat("▀", 2*rules.Wall.Int()+1))
	if v.world.Heart.Live {
		x, y := cell(v.world.Heart.Pos)
		v.Put(x, y, red, "♥")
	}
	for p := range v.world.Fighters {
		f := &v.world.Fighters[p]
		x, y := cell(f.Pos)
		lines, body := spriteOf(f)
		for i, line := range lines {
			v.Put(x-body, y+1-len(lines)+i, playerStyles[p], line)
		}
		if f.Fireball.Live {
			x, y := cell(f.Fireball.Pos)
			v.Center(x, y, playerStyles[p], "(@)")
		}
	}
}

func (v *view) drawSparks(now tandem.Frame) {
	for _, spark := range v.sparks {
		x, y := cell(fixed.Vec2{X: fixed.Num(spark.Args[0]), Y: fixed.Num(spark.Args[1])})
		age, health := int(now-spark.Frame), spark.Args[2]
		above := y - 2 - age/10
		switch spark.Kind {
		case rules.Hit:
			v.Center(x, above, yellow, fmt.Sprintf("-%d", health))
		case rules.Critical:
			v.Center(x, above, red, fmt.Sprintf("-%d CRITICAL", health))
		case rules.Block:
			v.Center(x, above, plain, "block")
		case rules.Heal:
			v.Center(x, above, bold.Foreground(tcell.ColorGreen), fmt.Sprintf("+%d", health))
		case rules.Clash, rules.Knockout:
			v.Center(x, y, yellow, "*"+strings.Repeat(" ", 1+age/4*2)+"*")
		}
	}
}

func (v *view) drawScore(local []tandem.Player) {
	for p, x := range [rules.Players]int{middle - 21, middle + 21} {
		f := &v.world.Fighters[p]
		full := (int(f.Health)*barCells + rules.FullHealth - 1) / rules.FullHealth
		bar := []rune(strings.Repeat("█", full) + strings.Repeat("░", barCells-full))
		if p == 1 {
			slices.Reverse(bar)
		}
		name := commentary.Names[p]
		if slices.Contains(local, tandem.Player(p)) {
			name += " (you)"
		}
		v.Center(x, 0, playerStyles[p], fmt.Sprintf("%s  wins %d", name, f.Wins))
		v.Center(x, 1, playerStyles[p], string(bar))
		if combo := v.world.Fighters[1-p].Combo; combo > 1 {
			v.Center(x, 2, yellow, fmt.Sprintf("%d hits!", combo))
		}
		if v.late.Is(tandem.Player(p)) {
			v.Center(x, 3, red, fmt.Sprintf("late: %d stand-ins", v.late.Count(tandem.Player(p))))
		}
	}
	if v.world.Phase == rules.Fighting {
		v.Center(middle, 1, bold, fmt.Sprintf("%02d", (v.world.Clock+rules.Rate-1)/rules.Rate))
	}
}

func (v *view) drawBanner(banner commentary.Banner) {
	v.Center(middle, 5, yellow, banner.Title)
	v.Center(middle, 6, plain, banner.Detail)
}
