// Command brawl is a platform fighter in Ebitengine, for the desktop and the browser.
//
// Package rules is the game. This package is all that surrounds it: app.go joins Ebitengine's
// loop to Tandem's, and match.go sets up a session.
package main

import (
	"fmt"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		fail(err)
	}
}

func run() error {
	arguments, err := arguments()
	if err != nil {
		return err
	}
	settings, err := parseSettings(arguments)
	if err != nil {
		return err
	}
	if settings.record != "" {
		if err := checkRecording(settings.record); err != nil {
			return fmt.Errorf("-record: %w", err)
		}
	}
	app, err := newApp(settings)
	if err != nil {
		return err
	}
	// RunGame also returns when the window is closed. Without a goodbye, the others would wait for us.
	defer app.close()
	attend(app)

	ebiten.SetWindowTitle("brawl")
	ebiten.SetWindowSize(width, height)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetTPS(ebiten.SyncWithFPS) // one Update for each Draw: the session decides how many frames run
	return ebiten.RunGame(app)
}
