//go:build !js

package p2p_test

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
)

// This is all the network code of a game with character select, chat, a choice of opponent,
// rematches and spectators. The game and its menus are in example_game_test.go, where a script
// plays the people at them.
func ExampleLobby() {
	connect := func(a *app, config p2p.Config) (frame func(now time.Time), lobby *p2p.Lobby) {
		config.Game, config.Version, config.Rate, config.Players, config.Roster = "fight", "1", 60, 2, true
		lobby = p2p.OpenLobby(config, func(conn *p2p.Conn) (p2p.Session, error) {
			options := conn.Options()
			options.Conduct = tandem.Conduct{Kick: tandem.Nobody, Finish: tandem.Majority, MaxPauses: 2, MaxPause: 30 * time.Second}
			game := a.newFight(conn.Match().Seed, conn.Profiles())
			return rollback.New(game, rollback.Config{Match: conn.Match(), Transport: conn, Options: options, Input: a.readPad})
		})
		return func(now time.Time) {
			switch lobby.Update(now) {
			case p2p.PhaseSearch:
				a.drawSearch(lobby.Progress().Waiting)
			case p2p.PhaseLobby, p2p.PhaseResults:
				switch choice := a.drawMenu(lobby.Room(), lobby.Members()); {
				case choice.character != "":
					a.check(lobby.SetPayload([]byte(choice.character)))
				case choice.line != "":
					a.check(lobby.Say(choice.line))
				case choice.accepts:
					lobby.SetReady(true)
				case choice.declines:
					lobby.Decline()
				}
			case p2p.PhasePlay:
				a.drawFight()
			}
			a.drawChat(lobby.Messages())
			a.check(lobby.Err())
		}, lobby
	}

	for _, line := range playEvening(connect) {
		fmt.Println(line)
	}
	// Output:
	// Ada declines Mal
	// Ada accepts Bo
	// Eve reads Ada: good luck
	// Eve watches knight against monk
	// Eve reads Bo: again?
	// Eve watches archer against monk
}
