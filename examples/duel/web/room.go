//go:build js && wasm

package main

import (
	"context"

	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/p2p"
)

// join lets the player spar with a bot until the room is full.
func join(ctx context.Context, page *page, relayed bool) (conn *p2p.Conn, err error) {
	joining, done := context.WithCancel(ctx)
	joined := make(chan struct{})
	go func() {
		defer close(joined)
		defer done()
		conn, err = p2p.Join(joining, p2p.Config{
			Server: page.setting("server"), Room: page.setting("room"), Secret: []byte(page.setting("secret")),
			Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Players: rules.Players, Relayed: relayed,
			OnProgress: func(progress p2p.Progress) {
				if progress.Stage == p2p.StageWait {
					page.claimSeat()
				}
				page.report(progressOf(progress, relayed))
			},
		})
	}()
	warmUp(joining, page)
	<-joined
	return conn, err
}
