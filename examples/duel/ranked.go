//go:build !js

package main

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/loopback"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/ranked"
	"github.com/tandem/tandem/examples/internal/toolchain"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/pool"
	"github.com/tandem/tandem/ladder/server"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/signal"
)

const rankedMode = `[modes.ranked]
seats = 2
ranked = true
host = "relay"
game = %q
version = %q
rate = %d
setup = %q
wasm = %q
`

func rankedCommand() *cobra.Command {
	demo := ranked.Demo{Prepare: prepareLadder, Serve: serveRelay, Play: playSeat}
	return demo.Command("Start a ladder, a signal server and a relay on loopback, and rate a fight of two new bots")
}

// prepareLadder builds the module with which the ladder re-simulates.
func prepareLadder(ctx context.Context, folder string, out io.Writer) (cfg server.Config, _ error) {
	module := filepath.Join(folder, "duel.wasm")
	fmt.Fprintln(out, "building duel for WebAssembly")
	if _, err := toolchain.Run(ctx, "wasip1", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", module, "github.com/tandem/tandem/examples/duel/wasm"); err != nil {
		fmt.Fprintln(out, "that needs Go and duel's source, so the ladder will use this program's own rules, without a sandbox")
		module, cfg.NewGame = "", rules.New
	}
	cfg.Modes = fmt.Appendf(nil, rankedMode, rules.Name, rules.LatestVersion, ranked.Rate, rules.Ranked, module)
	return cfg, ctx.Err()
}

// serveRelay does what the commands signal and relay do for a real ladder.
func serveRelay(ctx context.Context, cfg pool.Config, keys server.Keys) error {
	address, stop, err := loopback.Signal(signal.Config{TokenKey: keys.Signing.Public().(ed25519.PublicKey)})
	if err != nil {
		return err
	}
	defer stop()
	return pool.Relay(ctx, cfg, pool.RelayConfig{Signal: address})
}

// playSeat is all that a game does differently in a ladder's match: where its room comes from, and its conduct.
func playSeat(ctx context.Context, seat *ladder.Seat) error {
	conn, err := p2p.Join(ctx, p2p.Config{
		Server: seat.Address, Room: seat.Room, Token: seat.Ticket, Relayed: seat.Host == ladder.OnRelay,
		Game: rules.Name, Version: rules.LatestVersion, Rate: seat.Rate, Players: seat.Seats, StartWith: seat.StartWith, Setup: seat.Setup,
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	cfg := rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options()}
	game, err := rules.New(cfg.Match)
	if err != nil {
		return err
	}
	cfg.Conduct, cfg.Input = ladder.Conduct(), botControls(play.Parts{Game: game, Match: cfg.Match})
	s, err := rollback.New(game, cfg)
	if err != nil {
		return err
	}
	defer s.Close()
	for frames := time.Tick(time.Second / time.Duration(seat.Rate)); err == nil && ctx.Err() == nil; {
		err = s.Update(<-frames)
	}
	if errors.Is(err, tandem.ErrEnded) {
		return nil
	}
	return err
}
