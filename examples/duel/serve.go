//go:build !js

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/examples/internal/webpage"
	"github.com/tandem/tandem/signal"
)

//go:embed web/static
var static embed.FS

func serveCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the game as a web page, with a signal server of its own",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return serve(command.Context(), strings.TrimSpace(address), command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&address, "listen", "127.0.0.1:8000", "serve at `HOST:PORT`; port 0 picks a free one")
	return command
}

func serve(ctx context.Context, address string, out io.Writer) error {
	// To net.Listen, an empty address means every interface.
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("--listen %q: want a host and a port, such as 127.0.0.1:8000", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()

	rooms, err := signal.New(signal.Config{})
	if err != nil {
		return err
	}
	defer rooms.Close()

	fmt.Fprintln(out, "building the page's wasm")
	page, err := webpage.Handler(ctx, "duel", "", static, map[string]http.Handler{"/signal": rooms})
	if err != nil {
		return err
	}
	server := &http.Server{Handler: page, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	fmt.Fprintf(out, "open http://%s/\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
