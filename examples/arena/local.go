//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/transport"
)

// local is a server that runs in a player's own loop.
type local struct {
	*authority.Server
	match
}

// newLocal completes cfg, of which the caller sets the Transport and the Record. person may be nil.
func newLocal(cfg authority.ServerConfig, seed uint64, clients int, person guest.Pilot) (*local, error) {
	l := &local{match: match{person: person}}
	l.configure(&cfg, seed, clients, residentBots)
	game, err := l.newGame(cfg.Match)
	if err == nil {
		l.Server, err = authority.NewServer(game, cfg)
	}
	return l, err
}

// Scene is what the last seat sees.
func (l *local) Scene(time.Duration) guest.Scene {
	me := tandem.Player(len(l.world.Fighters) - 1)
	effects := slices.DeleteFunc(slices.Clone(l.Effects()), func(e tandem.EffectEvent) bool {
		return !l.world.Reveals(me, e.Effect)
	})
	return guest.Scene{Me: me, Frame: l.Frame(), Fighters: l.world.SeenBy(me).Fighters, Effects: effects}
}

func (o *options) playLocally(ctx context.Context, out io.Writer) (err error) {
	ctx = untilSignal(ctx)
	cfg, clients := authority.ServerConfig{}, 0
	if way, asked := o.nearby(); asked {
		conn, err := way.listen(way.name, transport.ServerConfig{})
		if err != nil {
			return err
		}
		defer conn.Close()
		fmt.Fprintf(out, "listening on %s (%s)\n", conn.Addr(), way.network)
		cfg.Transport, clients = conn, 1
	}
	if o.output != "" {
		file, name, createErr := play.NewRecording(o.output)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		fmt.Fprintf(out, "recording to %s\n", name)
		cfg.Record = file
	}
	var person guest.Pilot
	var screen *view
	if device, noScreen := terminal.Find(o.headless); noScreen == nil {
		screen = &view{device: device}
		person = &screen.keys
	}
	l, err := newLocal(cfg, rand.Uint64(), clients, person)
	if err != nil {
		return err
	}
	if screen != nil {
		err = screen.run(ctx, l, out)
	} else {
		err = run(ctx, l, out, func(time.Duration) bool { return false })
	}
	summarise(out, l.Server)
	return errors.Join(err, l.Close())
}

func summarise(out io.Writer, s *authority.Server) {
	stats := s.Stats()
	fmt.Fprintf(out, "%d frames, %d late inputs, %d snapshots in %d bytes\n", s.Frame(), stats.LateInputs, stats.Snapshots, stats.SnapshotBytes)
}
