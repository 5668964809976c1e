//go:build !js

// Command relay forwards the inputs of rooms' matches, for any game. In a room that has
// a relay it waits as a standby. [The signaling guide] is its manual.
//
// [The signaling guide]: https://github.com/tandem/tandem/blob/main/docs/signaling.md
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/p2p"
)

const tokenVariable = "TANDEM_RELAY_TOKEN"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if err := command().ExecuteContext(ctx); err != nil {
		os.Exit(1)
	}
	stop()
}

func command() *cobra.Command {
	var (
		s     service
		token string
	)
	cmd := &cobra.Command{
		Use:          "relay URL ROOM...",
		Short:        "Forward the inputs of rooms at a signal server, until their players have gone",
		Long:         "Forward the inputs of rooms at a signal server, until their players have gone.\nIn a room that has a relay, wait as a standby and take over when that one fails.",
		Example:      "  relay ws://127.0.0.1:8080 valley\n  relay --deadline 50ms --record matches ws://127.0.0.1:8080 valley summit",
		Args:         cobra.MinimumNArgs(2),
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			s.join = p2p.Config{Server: args[0], Role: p2p.Relaying, Token: cmp.Or(token, os.Getenv(tokenVariable))}
			s.out, s.errOut = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return s.serve(cmd.Context(), args[1:])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&token, "token", "", "show the server this `JWT`; "+tokenVariable+" keeps it out of the process list")
	return cmd
}
