//go:build !js

// Package ranked is what the examples share of ranked play: a player's way through a queue, and a
// demo with a ladder of its own.
package ranked

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tandem/tandem/examples/internal/loopback"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/pool"
	"github.com/tandem/tandem/ladder/server"
)

const (
	// Rate is the demo's frames a second. Nobody watches its bots, so they need not take their time.
	Rate = 240
	// patience is many times what a match takes, on a machine that is busy too.
	patience = 5 * time.Minute
)

// Demo is a whole ranked match on loopback, in a mode that is called "ranked".
type Demo struct {
	// Prepare returns the ladder's modes, and may put files for them into the folder.
	Prepare func(ctx context.Context, folder string, out io.Writer) (server.Config, error)
	// Serve is the ladder's pool, until ctx ends.
	Serve func(ctx context.Context, cfg pool.Config, keys server.Keys) error
	Play  Play
}

// Command is the demo as "ranked".
func (d Demo) Command(about string) *cobra.Command {
	stay := term.IsTerminal(int(os.Stdout.Fd()))
	command := &cobra.Command{Use: "ranked", Short: about, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return d.run(command.Context(), command.OutOrStdout(), stay)
	}}
	command.Flags().BoolVar(&stay, "stay", stay, "keep serving the leaderboard until interrupted, as in a terminal")
	return command
}

func (d Demo) run(ctx context.Context, out io.Writer, stay bool) error {
	folder, err := os.MkdirTemp("", "ladder")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	cfg, err := d.Prepare(ctx, folder, out)
	if err != nil {
		return err
	}
	cfg.Database, cfg.Folder = filepath.Join(folder, "ladder.db"), folder
	service, err := server.New(ctx, cfg)
	if err != nil {
		return err
	}
	defer service.Close()
	listening, stop, err := loopback.Serve(service)
	if err != nil {
		return err
	}
	defer stop()
	address := "http://" + listening
	fmt.Fprintln(out, "a ladder is listening on", address)

	match, err := d.fight(ctx, address, service.Keys(), out)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, match.Verdict)
	for _, p := range match.Players {
		fmt.Fprintln(out, Describe(p, match.Rated))
	}
	if fmt.Fprintf(out, "leaderboard: %s/web/leaderboards/ranked\n", address); stay {
		fmt.Fprintln(out, "press Ctrl-C to stop")
		<-ctx.Done()
	}
	return nil
}

// fight runs the pool and two bots, until they have a result.
func (d Demo) fight(ctx context.Context, address string, keys server.Keys, out io.Writer) (match ladder.Match, _ error) {
	ctx, fail := context.WithCancelCause(ctx)
	ctx, cancel := context.WithTimeout(ctx, patience)
	var serving, playing sync.WaitGroup
	defer serving.Wait()
	defer cancel()
	serving.Go(func() {
		fail(cmp.Or(d.Serve(ctx, pool.Config{Ladder: address, Key: keys.Server}, keys), errors.New("the pool has stopped")))
	})
	for i, name := range []string{"red bot", "blue bot"} {
		playing.Go(func() {
			log := io.Discard
			if i == 0 {
				log = out
			}
			result, err := d.enter(ctx, address, name, log)
			if err != nil {
				fail(fmt.Errorf("%s: %w", name, err))
			} else if i == 0 {
				match = result
			}
		})
	}
	playing.Wait()
	return match, context.Cause(ctx)
}

func (d Demo) enter(ctx context.Context, address, name string, log io.Writer) (ladder.Match, error) {
	client, err := ladder.New(ladder.Config{Server: address})
	if err == nil {
		_, err = client.Register(ctx, name, rand.Text())
	}
	if err != nil {
		return ladder.Match{}, err
	}
	return Queue(ctx, client, ladder.Request{Mode: "ranked"}, d.Play, log)
}
