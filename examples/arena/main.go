//go:build !js

// Command arena is a top-down shooter for the terminal and the browser, played on an
// authoritative server. README.md beside this file is its manual.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/ladder/pool"
)

// options are the command's flags.
type options struct {
	hosting host.Config            // the fields that a flag sets as it is
	joining authority.ClientConfig // likewise
	pooling pool.Config            // likewise

	mode, ipc, shm, host, server    string
	output, page, ticketFile, queue string
	port                            uint16
	maxPlayers, bots, waitFor       int
	loadTime                        time.Duration
	headless, tcp                   bool
	botsYield                       bool // --bots was given
}

var clientFlags = []string{"server", "watch", "ticket-file", "load-time", "reconnect", "ipc", "shm", "queue"}

var modes = map[string]struct {
	run   func(*options, context.Context, io.Writer) error
	takes func(flag string) bool // others would mean nothing
}{
	"local":  {(*options).playLocally, func(flag string) bool { return flag == "ipc" || flag == "shm" || flag == "output" }},
	"server": {(*options).serve, func(flag string) bool { return !slices.Contains(clientFlags, flag) }},
	"client": {(*options).join, func(flag string) bool {
		return slices.Contains(clientFlags, flag) || flag == "tcp" || flag == "key" || flag == "key-file" || flag == "ladder"
	}},
}

func main() {
	os.Exit(host.ExitCode(newCommand().Execute()))
}

func newCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "arena",
		Short: "A top-down shooter on an authoritative server",
		Example: `  arena --mode local
  arena --mode local --headless --ipc NAME
  arena --mode server --port 7777 --max-players 8 --web-listen 8000
  arena --mode client --server 127.0.0.1:7777`,
		Args:              cobra.NoArgs,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	flags := command.Flags()
	o.register(flags)
	settle, settlePool := o.hosting.Flags(flags), o.pooling.Flags(flags)
	command.RunE = func(command *cobra.Command, _ []string) error {
		o.mode = strings.ToLower(strings.TrimSpace(o.mode))
		if err := o.check(flags); err != nil {
			return err
		}
		if o.mode != "local" {
			if err := cmp.Or(o.translate(flags), settle(command.OutOrStdout()), settlePool()); err != nil {
				return err
			}
			if o.hosting.Listen = o.address(flags); o.pooling.Ladder != "" && !flags.Changed("drain") {
				o.hosting.Drain = cmp.Or(o.hosting.Drain, pool.DefaultDrain)
			}
		}
		return modes[o.mode].run(&o, command.Context(), command.OutOrStdout())
	}
	for _, pair := range [][]string{
		{"ipc", "server"}, {"ipc", "tcp"}, {"ipc", "key"}, {"ipc", "key-file"}, {"ipc", "shm"},
		{"shm", "server"}, {"shm", "tcp"}, {"shm", "key"}, {"shm", "key-file"},
		{"listen", "host"}, {"listen", "port"}, {"record", "output"}, {"tcp", "web-listen"},
		{"ladder", "server"}, {"ladder", "ipc"}, {"ladder", "shm"}, {"ladder", "tcp"}, {"ladder", "watch"}, {"ladder", "ticket-file"},
		{"ladder", "max-players"}, {"ladder", "bots"}, {"ladder", "wait-for"},
	} {
		command.MarkFlagsMutuallyExclusive(pair...)
	}
	command.AddCommand(keysCommand(), ticketCommand(), pageCommand(), rankedCommand())
	return command
}

func (o *options) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&o.mode, "mode", "local", "local, server or client")
	flags.BoolVar(&o.headless, "headless", false, "draw nothing, even in a terminal; a client is then a bot")
	flags.StringVar(&o.ipc, "ipc", "", "local: open a seat to another process under `NAME`; client: take that seat")
	flags.StringVar(&o.shm, "shm", "", "local and client: as --ipc, but through shared memory under `NAME`, on Linux")
	flags.StringVarP(&o.output, "output", "o", "", "local and server: record to `FILE`; a server's default is "+defaultRecording)
	flags.BoolVar(&o.tcp, "tcp", false, "server and client: use only TCP")

	flags.StringVar(&o.server, "server", "127.0.0.1:7777", "client: the server's `ADDR`, as HOST:PORT")
	flags.StringVar(&o.ticketFile, "ticket-file", "", "client: show the ticket in `FILE`")
	flags.StringVar(&o.queue, "queue", "ranked", "client: with --ladder, queue for the mode with this `NAME`")
	flags.BoolVar(&o.joining.Watch, "watch", false, "client: be a spectator")
	flags.DurationVar(&o.loadTime, "load-time", 0, "client: take this long to load, as a game with a large level would")
	flags.DurationVar(&o.joining.Reconnect, "reconnect", guest.Patience, "client: wait this long for a server that has gone")

	flags.Uint16Var(&o.port, "port", 7777, "server: listen at port `N`; 0 picks a free one")
	flags.StringVar(&o.host, "host", "127.0.0.1", "server: listen at this `IP`; 0.0.0.0 lets other machines in")
	flags.IntVar(&o.maxPlayers, "max-players", 8, "server: seat up to `N` clients")
	flags.IntVar(&o.bots, "bots", 0, "server: keep `N` seats in play with bots that yield to people (default: three bots with seats of their own)")
	flags.IntVar(&o.waitFor, "wait-for", 0, "server: begin once `N` players have come and loaded")
	flags.IntVar(&o.hosting.Server.MaxSpectators, "spectators", 0, "server: let up to `N` clients watch")
	flags.DurationVar(&o.hosting.Server.SpectatorDelay, "spectator-delay", 0, "server: show spectators the match this much later")
	flags.StringVar(&o.page, "page", "", "server: take the browser's client from `FOLDER` (default: build it)")
}

func (o *options) check(flags *pflag.FlagSet) (err error) {
	mode, known := modes[o.mode]
	if !known {
		return fmt.Errorf("--mode is local, server or client, not %q", o.mode)
	}
	flags.Visit(func(f *pflag.Flag) {
		if f.Name != "mode" && f.Name != "headless" && !mode.takes(f.Name) {
			err = fmt.Errorf("--%s does not go with --mode %s", f.Name, o.mode)
		}
	})
	if flags.Changed("ipc") && o.ipc == "" {
		return errors.New("--ipc needs a name")
	}
	if flags.Changed("shm") && o.shm == "" {
		return errors.New("--shm needs a name")
	}
	return cmp.Or(err, within("max-players", o.maxPlayers, 1, tandem.MaxPlayers), within("bots", o.bots, 0, o.maxPlayers),
		within("wait-for", o.waitFor, 0, o.maxPlayers), within("load-time", o.loadTime, 0, time.Hour))
}

func within[T cmp.Ordered](flag string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("--%s is %v to %v, not %v", flag, least, most, value)
	}
	return nil
}

// translate sets the host's flag from arena's name for it, so that this too beats the environment.
func (o *options) translate(flags *pflag.FlagSet) (err error) {
	o.botsYield = flags.Changed("bots")
	if flags.Changed("output") {
		err = flags.Set("record", o.output)
	}
	return err
}

// address is the host's, with whichever half --host and --port give in its place.
func (o *options) address(flags *pflag.FlagSet) string {
	ip, port, err := net.SplitHostPort(o.hosting.Listen)
	if err != nil { // a bare port, or else for the host to refuse
		ip, port = "", o.hosting.Listen
	}
	switch newIP, newPort := flags.Changed("host"), flags.Changed("port"); {
	case newIP && newPort:
		return net.JoinHostPort(o.host, strconv.Itoa(int(o.port)))
	case newIP:
		return net.JoinHostPort(o.host, port)
	case newPort:
		return net.JoinHostPort(ip, strconv.Itoa(int(o.port)))
	}
	return o.hosting.Listen
}
