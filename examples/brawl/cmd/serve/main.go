// Command serve builds brawl for browsers, and serves it with a signal server at /signal.
// Run it in brawl's folder.
package main

import (
	"bytes"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tandem/tandem/signal"
)

//go:embed page
var files embed.FS

func main() {
	log.SetFlags(0)
	address := flag.String("listen", "127.0.0.1:8000", "serve at `HOST:PORT`; port 0 picks a free one")
	flag.Parse()
	log.Fatal("serve: ", serve(*address))
}

func serve(address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil { // to Listen, "" is every interface
		return fmt.Errorf("-listen: %w", err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	rooms, err := signal.New(signal.Config{})
	if err != nil {
		return err
	}
	page, err := fs.Sub(files, "page")
	if err != nil {
		return err
	}
	log.Print("building the page's wasm")
	program, loader, err := build()
	if err != nil {
		return fmt.Errorf("building the page, which needs Go and brawl's folder as the current one: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /signal", rooms)
	routes.Handle("GET /brawl.wasm", content(program))
	routes.Handle("GET /wasm_exec.js", content(loader))

	log.Printf("open http://%s/?room=brawl, or run: go run . -server http://%[1]s/signal", listener.Addr())
	return (&http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}

// build returns the program and its loader, which must come from one version of Go.
func build() (program, loader []byte, err error) {
	folder, err := os.MkdirTemp("", "brawl")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(folder)
	output := filepath.Join(folder, "brawl.wasm")
	if _, err := goTool("build", "-ldflags=-s -w", "-o", output, "."); err != nil {
		return nil, nil, err
	}
	root, err := goTool("env", "GOROOT")
	if err != nil {
		return nil, nil, err
	}
	if program, err = os.ReadFile(output); err != nil {
		return nil, nil, err
	}
	loader, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return program, loader, err
}

func goTool(arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

func content(data []byte) http.HandlerFunc {
	built := time.Now()
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache") // a program from before a change of the rules would desync
		http.ServeContent(w, r, r.URL.Path, built, bytes.NewReader(data))
	}
}
