//go:build js && wasm

package main

import (
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
)

// playWithoutLobby plays one match in a room that a terminal has opened, and that has
// refused the Lobby. A game whose players all use a Lobby needs none of this file.
func playWithoutLobby(page *page, room p2p.Config, link netsim.Link) error {
	conn, err := joinWithoutLobby(page, room)
	if err != nil {
		return err
	}
	defer conn.Close()
	match, err := startMatch(page, conn, link)
	if err != nil {
		return err
	}
	defer match.Close()

	page.notify(advice.NoLobby.Happened + ". " + advice.NoLobby.Remedy)
	page.report(playing)
	for err == nil {
		<-page.ticks
		for _, order := range page.orders() {
			match.steer(order)
		}
		err = match.Update(time.Now())
	}
	if !errors.Is(err, tandem.ErrEnded) {
		return err
	}
	ended := ending(match, nil)
	ended.Again = "Join again"
	page.report(ended)
	return nil
}

func joinWithoutLobby(page *page, room p2p.Config) (*p2p.Conn, error) {
	joining, warmUp := p2p.Begin(context.Background(), room), warmUp{page: page}
	for {
		<-page.ticks
		if conn, err := joining.Poll(); conn != nil || err != nil {
			return conn, err
		}
		page.report(searching(joining.Progress(), room.Relayed))
		for _, order := range page.orders() {
			warmUp.bout.steer(order)
		}
		warmUp.update(time.Now(), 0)
	}
}
