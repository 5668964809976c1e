//go:build !js

// Command relay forwards the inputs of one room's matches, for any game.
// [The signaling guide] is its manual.
//
// [The signaling guide]: https://github.com/tandem/tandem/blob/main/docs/signaling.md
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/relay"
)

// pollInterval is the longest that an input waits here. It is less than a frame at any rate.
const pollInterval = 2 * time.Millisecond

const tokenVariable = "TANDEM_RELAY_TOKEN"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if err := command().ExecuteContext(ctx); err != nil {
		os.Exit(1)
	}
	stop()
}

func command() *cobra.Command {
	var token string
	cmd := &cobra.Command{
		Use:          "relay URL ROOM",
		Short:        "Forward the inputs of a room at a signal server, until its players have gone",
		Example:      "  relay ws://127.0.0.1:8080 valley",
		Args:         cobra.ExactArgs(2),
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			room := p2p.Config{Server: args[0], Room: args[1], Role: p2p.Relaying, Token: cmp.Or(token, os.Getenv(tokenVariable))}
			err := serve(cmd.Context(), room, cmd.OutOrStdout())
			if errors.Is(err, p2p.ErrRoomClosed) || errors.Is(err, context.Canceled) {
				return nil
			}
			return err
		},
	}
	cmd.Flags().StringVar(&token, "token", "", "show the server this `JWT`; "+tokenVariable+" keeps it out of the process list")
	return cmd
}

// serve relays a room's first match and every rematch.
func serve(ctx context.Context, room p2p.Config, out io.Writer) error {
	room.OnProgress = func(p p2p.Progress) {
		if p.Stage == p2p.StageWait {
			fmt.Fprintf(out, "room %q: %d players\n", room.Room, p.Taken)
		}
	}
	conn, err := p2p.Join(ctx, room)
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		if err := forward(ctx, conn, out); !errors.Is(err, tandem.ErrEnded) {
			return err
		}
		if err := awaitRematch(ctx, conn); err != nil {
			return err
		}
	}
}

// awaitRematch outlasts a loss of the server, since the players cannot do without this relay.
func awaitRematch(ctx context.Context, conn *p2p.Conn) (err error) {
	const attempts = 6 // of 10 s each
	for range attempts {
		if err = conn.Rematch(ctx); !errors.Is(err, p2p.ErrServerLost) {
			break
		}
	}
	return err
}

func forward(ctx context.Context, conn *p2p.Conn, out io.Writer) error {
	match := conn.Match()
	r, err := relay.New(relay.Config{Match: match, Transport: conn, Options: conn.Options()})
	if err != nil {
		return err
	}
	defer r.Close()
	fmt.Fprintf(out, "relaying %q for %d seats\n", match.Game, len(match.Seats))
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for ; err == nil && ctx.Err() == nil; <-ticker.C {
		err = r.Update(time.Now())
		for _, event := range r.Events() {
			fmt.Fprintln(out, event)
		}
	}
	return errors.Join(err, ctx.Err())
}
