//go:build !js

package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/signal"
)

//go:embed web/static
var static embed.FS

const (
	webPackage = "github.com/tandem/tandem/examples/duel/web"
	// pagePolicy lets the page load only its own files, and never turn text into code.
	pagePolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; frame-ancestors 'none'"
)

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

	fmt.Fprintln(out, "building the page's wasm")
	wasm, loader, err := buildWasm(ctx)
	if err != nil {
		return fmt.Errorf("building the page, which needs Go and duel's source: %w", err)
	}
	page, err := fs.Sub(static, "web/static")
	if err != nil {
		return err
	}
	rooms, err := signal.New(signal.Config{})
	if err != nil {
		return err
	}
	defer rooms.Close()

	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /duel.wasm", serveBytes(wasm))
	routes.Handle("GET /wasm_exec.js", serveBytes(loader))
	routes.Handle("GET /signal", rooms)
	server := &http.Server{Handler: withPolicy(routes), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	fmt.Fprintf(out, "open http://%s/\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// buildWasm returns the page's program and its loader, which must come from one version of Go.
func buildWasm(ctx context.Context) (wasm, loader []byte, err error) {
	dir, err := os.MkdirTemp("", "duel")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "duel.wasm")
	if _, err := runGo(ctx, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, webPackage); err != nil {
		return nil, nil, err
	}
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, nil, err
	}
	if wasm, err = os.ReadFile(program); err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return wasm, loader, err
}

// runGo runs the toolchain for a browser, in the folder that duel was built from.
// A -trimpath build does not know it, and must be started within the module.
func runGo(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	if _, source, _, _ := runtime.Caller(0); filepath.IsAbs(source) {
		command.Dir = filepath.Dir(source)
	}
	command.Env = append(command.Environ(), "GOOS=js", "GOARCH=wasm")
	var complaint strings.Builder
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}

func serveBytes(content []byte) http.HandlerFunc {
	built := time.Now()
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, r.URL.Path, built, bytes.NewReader(content))
	}
}

func withPolicy(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Cache-Control", "no-cache") // a page from before a change of the rules would desync
		next.ServeHTTP(w, r)
	}
}
