//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
)

// session is a host or a guest.
type session interface {
	Update(now time.Time) error
	Events() []tandem.Event
	Leave()
	// scene is called once after an Update, with the time since the last. It is
	// false while there is nothing to show.
	scene(elapsed time.Duration) (scene, bool)
}

// pilot is a bot or a keyboard.
type pilot interface {
	Controls(fighters []rules.Fighter, p tandem.Player) rules.Controls
}

// scene is a moment as one player sees it.
type scene struct {
	me       tandem.Player
	frame    tandem.Frame
	fighters []rules.Fighter
	effects  []tandem.EffectEvent // since the last scene
	status   string
}

func (s scene) score() string {
	own := s.fighters[s.me]
	return fmt.Sprintf("kills %d  deaths %d", own.Kills, own.Deaths)
}

// run is the main loop. The end of ctx, or a wish to quit, begins an orderly exit,
// and the loop goes on until Update says that it is complete.
func run(ctx context.Context, s session, log io.Writer, show func(elapsed time.Duration) (quit bool)) error {
	ticker := time.NewTicker(time.Second / rules.Rate)
	defer ticker.Stop()
	for last := time.Now(); ; <-ticker.C {
		now := time.Now()
		err := s.Update(now)
		for _, event := range s.Events() {
			fmt.Fprintln(log, event)
		}
		if errors.Is(err, tandem.ErrEnded) {
			return nil
		}
		if err != nil {
			return err
		}
		if show(now.Sub(last)) || ctx.Err() != nil {
			s.Leave()
		}
		last = now
	}
}
