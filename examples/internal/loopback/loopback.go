//go:build !js

// Package loopback runs the servers that a demo brings along.
package loopback

import (
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/tandem/tandem/signal"
)

// Serve serves a handler on a free port, and returns the host and port.
func Serve(handler http.Handler) (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // a failure shows as the bots' error
	return listener.Addr().String(), func() { _ = server.Close() }, nil
}

// Signal starts a signal server, and returns its URL.
func Signal(cfg signal.Config) (url string, stop func(), err error) {
	rooms, err := signal.New(cfg)
	if err != nil {
		return "", nil, err
	}
	address, stopServing, err := Serve(rooms)
	if err != nil {
		return "", nil, errors.Join(err, rooms.Close())
	}
	return "ws://" + address, func() { stopServing(); _ = rooms.Close() }, nil
}
