//go:build !js

// Command ladder runs accounts, a queue that ends at a server, and ratings.
// [Running a ladder] is its manual.
//
// [Running a ladder]: https://github.com/tandem/tandem/blob/main/docs/ladder-hosting.md
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/netutil"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/ladder/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait for the drain
	if command().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "ladder",
		Short: "Run accounts, a queue that ends at a server, and ratings",
		Long: "Run accounts, a queue that ends at a server, and ratings.\n\n" +
			"Each flag can also come from the environment: --server-key is " + variablePrefix + "SERVER_KEY.",
		Args:              cobra.NoArgs,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return o.settle(cmd) },
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.serve(cmd.Context(), cmd.OutOrStdout()) },
	}
	o.register(cmd.PersistentFlags(), cmd.Flags())
	cmd.AddCommand(modesCommand(), o.keyCommand(), o.backupCommand())
	return cmd
}

// serve runs a ladder until ctx ends, and then answers the requests that have come.
func (o *options) serve(ctx context.Context, out io.Writer) error {
	if err := o.readModes(); err != nil {
		return err
	}
	listener, err := httpserve.Listen(o.listen, o.certFile, o.keyFile)
	if err != nil {
		return err
	}
	defer listener.Close()
	service, err := server.New(ctx, o.config)
	if err != nil {
		return err
	}
	defer service.Close()

	log, handlers := o.config.Logger, map[net.Listener]http.Handler{netutil.LimitListener(listener, o.maxConnections): service}
	if o.metricsListen != "" {
		private, err := net.Listen("tcp", o.metricsListen)
		if err != nil {
			return fmt.Errorf("--metrics-listen: %w", err)
		}
		handlers[private] = service.Metrics()
		log.Info("serving metrics", "address", private.Addr().String())
	}
	var sites []*http.Server
	failed := make(chan error, len(handlers))
	for listener, handler := range handlers {
		site := &http.Server{
			Handler: handler, MaxHeaderBytes: 16 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
			ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute, WriteTimeout: 3 * time.Minute, // which a recording may need
			ConnState: httpserve.LimitPerAddress(o.maxPerAddress, o.config.TrustedProxies),
		}
		defer site.Close()
		sites = append(sites, site)
		go func() { failed <- site.Serve(listener) }()
	}
	scheme := "http"
	if o.certFile != "" {
		scheme = "https"
	}
	fmt.Fprintf(out, "listening on %s://%s\n", scheme, listener.Addr())

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("draining", "limit", o.drain.String())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.drain)
	defer cancel()
	service.Drain()
	for _, site := range sites {
		if site.Shutdown(ctx) != nil {
			log.Warn("the drain ran out of time")
		}
	}
	return service.Close()
}
