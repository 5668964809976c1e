//go:build !js

// Command signal runs the server through which peers find each other.
// docs/signaling.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	ossignal "os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/signal"
)

func main() {
	ctx, stop := ossignal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var address string
	var stunURLs []string
	cmd := &cobra.Command{
		Use:          "signal",
		Short:        "Introduce the players of Tandem matches to each other",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config := signal.Config{Logger: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))}
			if len(stunURLs) > 0 {
				config.ICEServers = []signal.ICEServer{{URLs: stunURLs}}
			}
			return serve(cmd.Context(), address, config, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "listen on `ADDR`; port 0 picks a free one")
	cmd.Flags().StringSliceVar(&stunURLs, "stun", nil, "hand clients the STUN server at `URL`, such as stun:stun.example.com:3478")
	return cmd
}

// serve runs a server until ctx ends.
func serve(ctx context.Context, address string, config signal.Config, out io.Writer) error {
	rooms, err := signal.New(config)
	if err != nil {
		return err
	}
	defer rooms.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	fmt.Fprintf(out, "listening on ws://%s\n", listener.Addr())

	const patience = 10 * time.Second // until a connection has become a websocket
	server := &http.Server{Handler: rooms, ReadTimeout: patience, MaxHeaderBytes: 16 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
