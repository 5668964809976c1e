//go:build !js

// Command arena is a top-down shooter in the terminal, played on an authoritative
// server. README.md beside this file is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
)

// options are the command's flags.
type options struct {
	mode, ipc, host, server, key, output string
	port                                 uint16
	maxPlayers                           int
	headless, tcp                        bool
}

var modes = map[string]struct {
	run     func(options, context.Context, io.Writer) error
	refuses []string // flags that would mean nothing
}{
	"local":  {options.playLocally, []string{"port", "max-players", "host", "server", "tcp", "key"}},
	"server": {options.serve, []string{"ipc", "server"}},
	"client": {options.join, []string{"port", "max-players", "host", "output"}},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if newCommand().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "arena",
		Short: "A top-down shooter on an authoritative server",
		Example: `  arena --mode local
  arena --mode local --headless --ipc NAME
  arena --mode server --port 7777 --max-players 8
  arena --mode client --server 127.0.0.1:7777`,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error {
			name, given := strings.ToLower(strings.TrimSpace(o.mode)), command.Flags().Changed
			mode, known := modes[name]
			if !known {
				return fmt.Errorf("--mode is local, server or client, not %q", o.mode)
			}
			if i := slices.IndexFunc(mode.refuses, given); i >= 0 {
				return fmt.Errorf("--%s does not go with --mode %s", mode.refuses[i], name)
			}
			if given("ipc") && o.ipc == "" {
				return errors.New("--ipc needs a name")
			}
			if o.maxPlayers < 1 || o.maxPlayers > tandem.MaxPlayers {
				return fmt.Errorf("--max-players is 1 to %d, not %d", tandem.MaxPlayers, o.maxPlayers)
			}
			return mode.run(o, command.Context(), command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.mode, "mode", "local", "local, server or client")
	flags.BoolVar(&o.headless, "headless", false, "draw nothing, even in a terminal; a client is then a bot")
	flags.StringVar(&o.ipc, "ipc", "", "local: open a seat to another process under `NAME`; client: take that seat")
	flags.Uint16Var(&o.port, "port", 7777, "server: listen at port `N`; 0 picks a free one")
	flags.IntVar(&o.maxPlayers, "max-players", 8, "server: seat up to `N` clients")
	flags.StringVar(&o.host, "host", "127.0.0.1", "server: listen at this `IP`; 0.0.0.0 lets other machines in")
	flags.StringVar(&o.server, "server", "127.0.0.1:7777", "client: the server's `ADDR`, as HOST:PORT")
	flags.BoolVar(&o.tcp, "tcp", false, "server and client: use TCP instead of UDP")
	flags.StringVar(&o.key, "key", "", "server and client: use `KEY` instead of this machine's own")
	flags.StringVarP(&o.output, "output", "o", "", "local and server: record to `FILE`; a server's default is "+defaultRecording)
	for _, other := range []string{"server", "tcp", "key"} {
		command.MarkFlagsMutuallyExclusive("ipc", other)
	}
	return command
}
