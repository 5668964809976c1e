//go:build !js

package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tandem/tandem/replay"
)

func arguments() ([]string, error) { return os.Args[1:], nil }

func fail(err error) {
	log.Print("brawl: ", err)
	if !errors.Is(err, flag.ErrHelp) {
		os.Exit(1)
	}
}

// attend makes Ctrl-C, or closing the terminal, as orderly as closing the window.
func attend(a *app) { signal.Notify(a.interrupts, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }

// checkRecording finds a bad path at once, and not when a rival is waiting.
func checkRecording(path string) error {
	path, err := claim(path)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// claim creates the first of match.rep, match-2.rep and so on that does not exist.
func claim(first string) (string, error) {
	extension := filepath.Ext(first)
	for path, n := first, 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return path, file.Close()
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(first, extension), n, extension)
	}
}

// createRecording returns a file whose Write never makes a frame wait for the disk.
func createRecording(path string) (io.WriteCloser, error) {
	path, err := claim(path)
	if err != nil {
		return nil, err
	}
	file, err := replay.Create(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}
