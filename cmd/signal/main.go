//go:build !js

// Command signal runs the server through which peers find each other.
// [The hosting guide] is its manual.
//
// [The hosting guide]: https://github.com/tandem/tandem/blob/main/docs/hosting.md
package main

import (
	"context"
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

	"github.com/tandem/tandem/internal/flagenv"
	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/signal"
)

func main() {
	ctx, stop := ossignal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait for the drain
	if command().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "signal",
		Short: "Introduce the players of Tandem matches to each other",
		Long: "Introduce the players of Tandem matches to each other.\n\n" +
			"Each flag can also come from the environment: --turn-listen is TANDEM_SIGNAL_TURN_LISTEN.",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flagenv.Fill(cmd.Flags(), "TANDEM_SIGNAL_"); err != nil {
				return err
			}
			config, err := o.serverConfig(cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return o.serve(cmd.Context(), config, cmd.OutOrStdout())
		},
	}
	o.register(cmd.Flags())
	return cmd
}

// serve runs a server until ctx ends, and then drains it.
func (o *options) serve(ctx context.Context, config signal.Config, out io.Writer) error {
	rooms, err := signal.New(config)
	if err != nil {
		return err
	}
	defer rooms.Close()
	listener, err := httpserve.Listen(o.listen, o.certFile, o.keyFile)
	if err != nil {
		return err
	}
	defer listener.Close()

	monitor, routes := rooms.Monitor(), http.NewServeMux()
	routes.Handle("/", rooms)
	routes.Handle("/healthz", monitor)
	routes.Handle("/readyz", monitor)
	handlers := map[net.Listener]http.Handler{listener: routes}
	if o.metricsListen == "" {
		routes.Handle("/metrics", monitor)
	} else {
		private, err := net.Listen("tcp", o.metricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		handlers[private] = monitor
		config.Logger.Info("serving metrics", "address", private.Addr().String())
	}
	failed := make(chan error, len(handlers))
	for listener, handler := range handlers {
		const patience = 10 * time.Second // until a connection has become a websocket
		server := &http.Server{
			Handler: handler, ReadTimeout: patience, WriteTimeout: patience, MaxHeaderBytes: 16 << 10,
			ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelDebug),
		}
		defer server.Close()
		go func() { failed <- server.Serve(listener) }()
	}
	scheme := "ws"
	if o.certFile != "" {
		scheme = "wss"
	}
	fmt.Fprintf(out, "listening on %s://%s\n", scheme, listener.Addr())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	config.Logger.Info("draining", "limit", o.drain.String())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.drain)
	defer cancel()
	if rooms.Drain(ctx) != nil {
		config.Logger.Warn("the drain ran out of time")
	}
	return nil
}
