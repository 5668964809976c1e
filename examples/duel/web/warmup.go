//go:build js && wasm

package main

import (
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/rollback"
)

// warmUp lets the player fight a bot until ctx ends. Leaving only starts it again.
func warmUp(ctx context.Context, page *page) {
	for ctx.Err() == nil {
		if err := spar(ctx, page); !errors.Is(err, tandem.ErrEnded) && ctx.Err() == nil {
			page.notify("The warm-up has stopped: " + err.Error())
			return
		}
	}
}

func spar(ctx context.Context, page *page) error {
	match := tandem.Match{
		Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Setup: []byte(rules.Endless),
		Seed: uint64(time.Now().UnixNano()), Seats: []tandem.PeerID{0, 0},
	}
	game, err := rules.New(match)
	if err != nil {
		return err
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1, match.Seed)
	s, err := rollback.New(game, rollback.Config{
		Match: match,
		Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if p == 0 {
				return page.input(p, f, dst)
			}
			return bot.Buttons(world).Append(dst)
		},
	})
	if err != nil {
		return err
	}
	defer s.Close()
	l := newLoop(page, s, game, tandem.Options{})
	l.warmUp = true
	return l.run(ctx)
}
