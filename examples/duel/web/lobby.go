//go:build js && wasm

package main

import (
	"time"

	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
)

// stayInLobby plays any number of matches, until the lobby fails or the tab closes.
func stayInLobby(page *page, room p2p.Config, link netsim.Link) error {
	var match *bout // the latest
	lobby := p2p.OpenLobby(room, func(conn *p2p.Conn) (_ p2p.Session, err error) {
		match, err = startMatch(page, conn, link)
		return match, err
	})
	defer lobby.Close()

	panel, warmUp := panel{page: page, lobby: lobby, relayed: room.Relayed}, warmUp{page: page}
	for {
		<-page.ticks
		for _, order := range page.orders() {
			switch order.Kind {
			case "ready":
				lobby.SetReady(true)
			case "withdraw":
				lobby.SetReady(false)
			case "decline":
				lobby.Decline()
			case "rejoin":
				_ = lobby.Rejoin() // the match may just have ended, as the panel will show
			case "say":
				if err := lobby.Say(order.Text); err != nil {
					page.giveBack(order.Text, advice.ForChat(err))
				}
			case "close":
				return nil
			default:
				match.steer(order)
				warmUp.bout.steer(order)
			}
		}

		now := time.Now()
		phase := lobby.Update(now) // in a match, this calls the bout's Update
		if phase == p2p.PhaseClosed {
			return lobby.Err()
		}
		panel.update(phase, match)
		for _, message := range lobby.Messages() {
			page.hear(panel.sender(message), message.Text)
		}
		if phase == p2p.PhasePlay {
			warmUp.standAside(now)
		} else {
			warmUp.update(now, panel.ownSeat())
		}
	}
}
