//go:build !js

// Package webpage builds an example for browsers, and serves it.
package webpage

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/tandem/tandem/examples/internal/toolchain"
)

//go:embed static
var shared embed.FS

const (
	loaderFile = "wasm_exec.js"
	// policy lets a page load only its own files, and never turn text into code.
	policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; frame-ancestors 'none'"
)

// Build writes GAME.wasm and its loader, which must come from one version of Go, into a folder.
func Build(ctx context.Context, game, folder string) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("building the page, which needs Go and %s's source: %w", game, err)
		}
	}()
	program, err := filepath.Abs(filepath.Join(folder, game+".wasm"))
	if err != nil {
		return err
	}
	if _, err := toolchain.Run(ctx, "js", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "github.com/tandem/tandem/examples/"+game+"/web"); err != nil {
		return err
	}
	root, err := toolchain.Run(ctx, "js", "env", "GOROOT")
	if err != nil {
		return err
	}
	loader, err := os.ReadFile(filepath.Join(root, "lib", "wasm", loaderFile))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, loaderFile), loader, 0o666)
}

// Handler serves the files under web/static, the scripts that all pages share, any further routes,
// and the program that Build left in a folder. Without a folder it builds the program itself.
func Handler(ctx context.Context, game, folder string, static embed.FS, further map[string]http.Handler) (http.Handler, error) {
	if folder == "" {
		scratch, err := os.MkdirTemp("", game)
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		if err := Build(ctx, game, scratch); err != nil {
			return nil, err
		}
		folder = scratch
	}
	own, ownErr := fs.Sub(static, "web/static")
	common, commonErr := fs.Sub(shared, "static")
	if err := cmp.Or(ownErr, commonErr); err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(own))
	routes.Handle("GET /clock.js", http.FileServerFS(common))
	routes.Handle("GET /metronome.js", http.FileServerFS(common))
	for _, name := range []string{game + ".wasm", loaderFile} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		routes.Handle("GET /"+name, Bytes(content))
	}
	for path, handler := range further {
		routes.Handle("GET "+path, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-cache") // a page from before a change of the rules would desync
		routes.ServeHTTP(w, r)
	}), nil
}

// Bytes serves content that does not change while the process lives.
func Bytes(content []byte) http.HandlerFunc {
	made := time.Now()
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, r.URL.Path, made, bytes.NewReader(content))
	}
}
