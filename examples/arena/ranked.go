//go:build !js

package main

import (
	"cmp"
	"context"
	secure "crypto/rand"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/ranked"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/pool"
	"github.com/tandem/tandem/ladder/server"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

// usualGoal ends a ladder's match whose mode has no setup.
const usualGoal = 3

const rankedMode = `[modes.ranked]
seats = 2
ranked = true
host = "server"
rate = %d
setup = %q
`

func rankedCommand() *cobra.Command {
	command := ranked.Demo{
		Prepare: func(context.Context, string, io.Writer) (server.Config, error) {
			return server.Config{Modes: fmt.Appendf(nil, rankedMode, ranked.Rate, rules.FirstTo(1))}, nil
		},
		Serve: func(ctx context.Context, cfg pool.Config, _ server.Keys) error {
			return servePool(ctx, cfg, host.Config{Listen: "127.0.0.1:0"})
		},
		Play: func(ctx context.Context, seat *ladder.Seat) error {
			return (&options{headless: true}).playSeat(ctx, seat, io.Discard)
		},
	}.Command("Start a ladder and a pooled server on loopback, and rate a fight of two new bots")
	command.PreRun = func(command *cobra.Command, _ []string) { command.SetContext(untilSignal(command.Context())) }
	return command
}

// servePool leaves each match's seats, seed, tickets and bots to the ladder.
func servePool(ctx context.Context, cfg pool.Config, game host.Config) error {
	var m match
	m.configure(&game.Server, 0, 0, 0)
	game.New, game.Server.Match.Setup = m.newGame, []byte(rules.FirstTo(usualGoal))
	return pool.Serve(ctx, cfg, game)
}

func (o *options) playSeat(ctx context.Context, seat *ladder.Seat, out io.Writer) error {
	conn, err := multi.Dial(ctx, seat.Address, transport.ClientConfig{Key: transport.Key(seat.Key)})
	if err != nil {
		return err
	}
	defer conn.Close()
	cfg := o.joining
	cfg.Transport, cfg.Ticket = conn, seat.Ticket
	_, err = o.play(ctx, cfg, out)
	return err
}

// joinByLadder plays one match. A bot is a new player each time, and a person has this machine's account.
func (o *options) joinByLadder(ctx context.Context, out io.Writer) error {
	client, err := ladder.New(ladder.Config{Server: o.pooling.Ladder})
	if err != nil {
		return err
	}
	device := transport.Key(secure.Text())
	if !o.headless {
		if device, err = play.MachineKey(rules.Name + "-player"); err != nil {
			return err
		}
	}
	_, err = client.LoginDevice(ctx, string(device))
	pings, pingErr := client.Pings(ctx)
	if err := cmp.Or(err, pingErr); err != nil {
		return err
	}
	request := ladder.Request{Mode: o.queue, Version: rules.Version, Pings: pings}
	result, err := ranked.Queue(ctx, client, request, func(ctx context.Context, seat *ladder.Seat) error { return o.playSeat(ctx, seat, out) }, out)
	for _, p := range result.Players {
		fmt.Fprintln(out, ranked.Describe(p, result.Rated))
	}
	return err
}
