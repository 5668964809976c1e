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
	"github.com/tandem/tandem/transport/shm"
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

// nearby is a way to another process on this machine.
type nearby struct {
	network, name string
	listen        func(string, transport.ServerConfig) (transport.Conn, error)
	dial          func(context.Context, string, transport.ClientConfig) (transport.Conn, error)
}

// nearby returns the way that --ipc or --shm asks for, if either does.
func (o *options) nearby() (way nearby, asked bool) {
	if o.shm != "" {
		return nearby{"shm", o.shm, shm.Listen, shm.Dial}, true
	}
	return nearby{"ipc", o.ipc, ipc.Listen, ipc.Dial}, o.ipc != ""
}

// place names the server that a client wants, for finding its secret again.
func (o *options) place() string {
	if way, asked := o.nearby(); asked {
		return strings.ToLower(way.network + " " + way.name)
	}
	return strings.ToLower(strings.TrimSpace(o.server))
}

func (o *options) dial(ctx context.Context, secret []byte) (transport.Conn, error) {
	if way, asked := o.nearby(); asked {
		return way.dial(ctx, way.name, transport.ClientConfig{Secret: secret})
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
