//go:build !js

package main

import (
	"context"
	"embed"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/webpage"
	"github.com/tandem/tandem/transport"
)

//go:embed web/static
var static embed.FS

// newPage gives the clients' key to every visitor. It is tickets that keep strangers out.
func newPage(ctx context.Context, folder string, forClients transport.Key) (http.Handler, error) {
	page, err := webpage.Handler(ctx, rules.Name, folder, static, map[string]http.Handler{"/key": webpage.Bytes([]byte(forClients))})
	if err != nil {
		return nil, fmt.Errorf("%w (--page takes a folder that `arena page` has made)", err)
	}
	return page, nil
}

func pageCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "page FOLDER",
		Short: "Build the browser's client for --page, so that a server needs no Go",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return webpage.Build(command.Context(), rules.Name, args[0])
		},
	}
}
