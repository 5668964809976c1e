//go:build !js

// Command relay forwards the inputs of rooms' matches, for any game. In a room that has
// a relay it waits as a standby. With --offer it takes the rooms of quick matches,
// or with --ladder those of a ladder.
// [The signaling guide] is its manual.
//
// [The signaling guide]: https://github.com/tandem/tandem/blob/main/docs/signaling.md
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/ladder/pool"
	"github.com/tandem/tandem/p2p"
)

const (
	tokenVariable = "TANDEM_RELAY_TOKEN"
	// maxDeadline is package relay's, which would tell of it only once the players have come.
	maxDeadline = 10 * time.Second
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := command().ExecuteContext(ctx); err != nil {
		os.Exit(1)
	}
	stop()
}

func command() *cobra.Command {
	var (
		s      service
		token  string
		pooled pool.Config
		settle func() error
	)
	cmd := &cobra.Command{
		Use:   "relay URL ROOM...",
		Short: "Forward the inputs of rooms at a signal server, until their players have gone",
		Long: "Forward the inputs of rooms at a signal server, until their players have gone.\n" +
			"In a room that has a relay, wait as a standby and take over when that one fails.\n" +
			"With --offer, which needs no ROOM, serve quick matches until stopped; with --ladder too, a ladder's.",
		Example: "  relay ws://127.0.0.1:8080 valley\n" +
			"  relay --deadline 50ms --record matches ws://127.0.0.1:8080 valley summit\n" +
			"  relay --offer 20 --region eu ws://127.0.0.1:8080\n" +
			"  relay --offer 20 --ladder http://127.0.0.1:8090 --ladder-key-file server.key ws://127.0.0.1:8080",
		Args: func(cmd *cobra.Command, args []string) error {
			if err := settle(); err != nil {
				return err
			}
			if cmd.Flags().Changed("offer") || pooled.Ladder != "" {
				return cobra.MinimumNArgs(1)(cmd, args)
			}
			return cobra.MinimumNArgs(2)(cmd, args)
		},
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if pooled.Ladder != "" {
				return serveLadder(cmd, args, pooled, &s.offer)
			}
			if s.deadline < 0 || s.deadline > maxDeadline {
				return fmt.Errorf("--deadline is %v, and must be from 0 to %v", s.deadline, maxDeadline)
			}
			if err := s.offer.check(cmd.Flags()); err != nil {
				return err
			}
			if cmd.Flags().Changed("record") {
				if err := prepareFolder(s.folder); err != nil {
					return fmt.Errorf("--record: %w", err)
				}
			}
			s.join = p2p.Config{Server: args[0], Role: p2p.Relaying, Token: cmp.Or(token, os.Getenv(tokenVariable))}
			s.out, s.errOut = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return s.serve(cmd.Context(), args[1:])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&token, "token", "", "show the server this `JWT`; "+tokenVariable+" keeps it out of the process list")
	flags.DurationVar(&s.deadline, "deadline", 0, "wait this long for a late input, such as 50ms, and then go on without it; 0 waits until the player is dropped")
	flags.StringVar(&s.folder, "record", "", "write a replay of each match into this `folder`")
	s.offer.register(flags)
	settle = pooled.Flags(flags)
	_ = flags.MarkHidden("public-web-address") // which is a server's
	return cmd
}
