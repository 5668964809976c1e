//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
)

// session is a local server or a guest.
type session interface {
	Update(now time.Time) error
	Events() []tandem.Event
	Leave()
	// Scene is called once after an Update, with the time since the last.
	Scene(elapsed time.Duration) guest.Scene
}

// untilSignal ends with the first SIGINT or SIGTERM. A second kills the process.
func untilSignal(ctx context.Context) context.Context {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// run is a player's main loop. The end of ctx, or a wish to quit, begins an orderly exit,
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
