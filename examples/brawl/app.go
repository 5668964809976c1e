package main

import (
	"log"
	"os"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/p2p"
)

// app is the [ebiten.Game]. The game that Tandem runs is match.world.
type app struct {
	settings   settings
	interrupts chan os.Signal

	mu           sync.Mutex // a hidden tab updates from another goroutine
	room         room
	phase        p2p.Phase
	problem      string // the room's error
	match        *match // the latest, or nil
	cannotRecord bool   // so a bot does not try again and again
	colour       int    // the player's choice
	held         rules.Buttons
	hideOverlay  bool
	canvas       *canvas
	drawnAt      time.Time
}

func newApp(settings settings) (*app, error) {
	canvas, err := newCanvas()
	if err != nil {
		return nil, err
	}
	a := &app{settings: settings, interrupts: make(chan os.Signal, 1), canvas: canvas}
	a.room = a.openRoom()
	return a, nil
}

// Update reads the controls, and lets Tandem run the frames that are due: none, one or several.
func (a *app) Update() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.interrupts) > 0 {
		return ebiten.Termination
	}
	held, fresh := readButtons()
	fresh |= held &^ a.held // a stick's
	a.held = held
	switch {
	case overlayControl.justPressed():
		a.hideOverlay = !a.hideOverlay
	case a.phase != p2p.PhasePlay:
		a.steerLobby(fresh)
	case leaveControl.justPressed():
		a.match.Leave()
	}
	a.advance(time.Now(), fresh)
	return nil
}

// advance calls nothing of Ebitengine's, so that it can also run while that stands still.
func (a *app) advance(now time.Time, fresh rules.Buttons) {
	if a.phase == p2p.PhasePlay {
		a.match.hold(a.held, fresh)
	} else if a.settings.bot && !a.cannotRecord && len(a.room.Members()) >= a.settings.players {
		a.room.SetReady(true)
	}
	phase, problem := a.room.Update(now), "" // in a match, this calls match.Update
	if err := a.room.Err(); err != nil {
		problem = err.Error()
	}
	if phase != a.phase {
		log.Print("phase: ", phase)
	}
	if problem != a.problem && problem != "" {
		log.Print("error: ", problem)
	}
	a.phase, a.problem = phase, problem
}

// Draw only reads the world, which holds the best guess of the present.
func (a *app) Draw(screen *ebiten.Image) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.drawnAt = time.Now()
	a.canvas.begin(screen)
	if a.phase != p2p.PhasePlay {
		a.drawLobby(a.canvas)
		return
	}
	a.match.drawScene(a.canvas)
	a.match.drawScores(a.canvas)
	if !a.hideOverlay && a.settings.server != "" {
		a.match.drawOverlay(a.canvas)
	}
}

// Layout asks for the window's own pixels, so that shapes and text are sharp at any size.
func (a *app) Layout(outsideWidth, outsideHeight int) (int, int) {
	scale := min(float64(outsideWidth)/width, float64(outsideHeight)/height)
	if monitor := ebiten.Monitor(); monitor != nil {
		scale *= monitor.DeviceScaleFactor()
	}
	return max(int(width*scale), 1), max(int(height*scale), 1)
}

func (a *app) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.room.Close(); err != nil {
		log.Print("error: ", err)
	}
}
