//go:build js && wasm

// Command web is duel in a browser. It stays in the room's lobby and runs the sessions; the
// scripts under static draw them, read the keyboard and keep time.
package main

import (
	"errors"

	"github.com/tandem/tandem/examples/duel/internal/address"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/p2p"
)

func main() {
	page := openPage()
	if err := visit(page); err != nil {
		page.report(failure(err))
	}
	select {} // the page goes on calling tick
}

// visit is a stay in the room that the page's address names.
func visit(page *page) error {
	settings, err := address.Parse(page.query())
	if err != nil {
		return err
	}
	page.invite(settings.Relayed)
	room := p2p.Config{
		Server: page.setting("server"), Room: page.setting("room"), Secret: []byte(page.setting("secret")), Name: settings.Name,
		Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Players: rules.Players, Relayed: settings.Relayed,
	}
	err = stayInLobby(page, room, settings.Link)
	if errors.Is(err, p2p.ErrWrongLobby) { // a terminal has opened the room
		return playWithoutLobby(page, room, settings.Link)
	}
	return err
}
