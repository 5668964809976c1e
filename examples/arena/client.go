//go:build !js

package main

import (
	"context"
	secure "crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
)

func (o *options) join(ctx context.Context, out io.Writer) (err error) {
	ctx = untilSignal(ctx)
	if o.pooling.Ladder != "" {
		return o.joinByLadder(ctx, out)
	}
	cfg, seated := o.joining, false
	if o.ticketFile != "" {
		text, err := play.ReadText(o.ticketFile)
		if err != nil {
			return fmt.Errorf("--ticket-file: %w", err)
		}
		cfg.Ticket = string(text)
	}
	cfg.Secret = []byte(secure.Text())
	if !cfg.Watch { // which must not use up the secret of a player who was killed
		if secret, release, claimErr := play.ClientSecret(rules.Name, o.place()); claimErr != nil {
			fmt.Fprintf(out, "after a crash this player cannot come back: %v\n", claimErr)
		} else {
			cfg.Secret = secret
			defer func() { release(err != nil, seated) }()
		}
	}
	conn, err := o.dial(ctx, cfg.Secret)
	if err != nil {
		return err
	}
	defer conn.Close()
	cfg.Transport = conn
	seated, err = o.play(ctx, cfg, out)
	return err
}

// play is a client from its connection on. It reports whether that had a seat at the end.
func (o *options) play(ctx context.Context, cfg authority.ClientConfig, out io.Writer) (seated bool, err error) {
	loadedAt := time.Now().Add(o.loadTime)
	cfg.Loaded = func() bool { return time.Now().After(loadedAt) }

	var controls guest.Pilot = rules.NewBot(rand.Uint64())
	var screen *view
	if device, noScreen := terminal.Find(o.headless); noScreen == nil {
		screen = &view{device: device}
		controls = &screen.keys
	}
	g, err := guest.New(cfg, controls)
	if err != nil {
		return false, err
	}
	defer func() { seated, err = len(g.Players()) > 0, errors.Join(err, g.Close()) }()
	if screen != nil {
		return false, screen.run(ctx, g, out)
	}
	var quiet time.Duration
	return false, run(ctx, g, out, func(elapsed time.Duration) (quit bool) {
		s := g.Scene(elapsed)
		if quiet += elapsed; quiet >= time.Second {
			quiet = 0
			fmt.Fprintln(out, describe(s))
		}
		return false
	})
}

// describe is a scene for a client that draws nothing.
func describe(s guest.Scene) string {
	switch {
	case s.Notice != "":
		return s.Notice
	case s.Me == authority.Spectator:
		return fmt.Sprintf("watching frame %d  fighters %d  %s", s.Frame, len(s.Ranking()), s.Status)
	}
	return fmt.Sprintf("playing as player %d  %s  %s", s.Me, s.Score(), s.Status)
}
