//go:build !js

package main

import (
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/tandem/tandem/replay"
)

func arguments() []string { return os.Args[1:] }

func fail(err error) {
	log.Print("brawl: ", err)
	if !errors.Is(err, flag.ErrHelp) {
		os.Exit(1)
	}
}

// attend makes Ctrl-C, or closing the terminal, as orderly as closing the window.
func attend(a *app) { signal.Notify(a.interrupts, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }

// createRecording returns a file whose Write never makes a frame wait for the disk.
func createRecording(path string) (io.WriteCloser, error) {
	file, err := replay.Create(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}
