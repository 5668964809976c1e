//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
	"github.com/tandem/tandem/transport/multi"
	"github.com/tandem/tandem/transport/tcp"
)

// keys returns the key that was given, or else this machine's, and its form for clients.
func (o *options) keys() (key, forClients transport.Key, err error) {
	if key = o.hosting.Key; key == "" {
		if key, err = play.MachineKey(rules.Name); err != nil {
			return "", "", fmt.Errorf("--key: %w", err)
		}
	}
	forClients, err = key.ForClients()
	return key, forClients, err
}

// place names the server that a client wants, for finding its secret again.
func (o *options) place() string {
	if o.ipc != "" {
		return strings.ToLower("ipc " + o.ipc)
	}
	return strings.ToLower(strings.TrimSpace(o.server))
}

func (o *options) dial(ctx context.Context, secret []byte) (transport.Conn, error) {
	if o.ipc != "" {
		return ipc.Dial(ctx, o.ipc, transport.ClientConfig{Secret: secret})
	}
	_, key, err := o.keys()
	if err != nil {
		return nil, err
	}
	dial := multi.Dial
	if o.tcp {
		dial = tcp.Dial
	}
	conn, err := dial(ctx, o.server, transport.ClientConfig{Key: key, Secret: secret})
	if errors.Is(err, tandem.ErrTimeout) || errors.Is(err, transport.ErrWrongKey) {
		err = fmt.Errorf("%w (another machine's server needs --key)", err)
	}
	return conn, err
}
