//go:build js && wasm

package main

import (
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/rollback"
)

// resultLinger is how long a match's last picture stays before the warm-up is back.
const resultLinger = 3 * time.Second

// warmUp lets the player fight a bot while there is no match. Leaving only starts it again.
type warmUp struct {
	page     *page
	bout     *bout // nil while none runs
	resumeAt time.Time
	broken   bool
}

// update gives the player the seat that it will have in the match.
func (w *warmUp) update(now time.Time, seat tandem.Player) {
	if w.broken || now.Before(w.resumeAt) {
		return
	}
	var err error
	if w.bout == nil || *w.bout.bot == seat {
		w.stop()
		w.bout, err = spar(w.page, seat)
	}
	if err == nil {
		err = w.bout.Update(now)
	}
	if err != nil {
		w.stop()
		if w.broken = !errors.Is(err, tandem.ErrEnded); w.broken {
			w.page.notify("The warm-up has stopped: " + err.Error())
		}
	}
}

// standAside is called in place of update during a match.
func (w *warmUp) standAside(now time.Time) {
	w.stop()
	w.resumeAt = now.Add(resultLinger)
}

func (w *warmUp) stop() {
	if w.bout != nil {
		_ = w.bout.Close() // only a recording can fail
		w.bout = nil
	}
}

func spar(page *page, seat tandem.Player) (*bout, error) {
	match := tandem.Match{
		Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Setup: []byte(rules.Endless),
		Seed: uint64(time.Now().UnixNano()), Seats: []tandem.PeerID{0, 0},
	}
	game, err := rules.New(match)
	if err != nil {
		return nil, err
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1-seat, match.Seed)
	s, err := rollback.New(game, rollback.Config{
		Match: match,
		Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if p == seat {
				return page.input(p, f, dst)
			}
			return bot.Buttons(world).Append(dst)
		},
	})
	if err != nil {
		return nil, err
	}
	b := newBout(page, s, game, match, tandem.Options{})
	b.bot = new(1 - seat)
	return b, nil
}
