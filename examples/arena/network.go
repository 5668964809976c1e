//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
	"github.com/tandem/tandem/transport/tcp"
	"github.com/tandem/tandem/transport/udp"
)

// keys returns the key that was given, or else this machine's, and its form for clients.
func (o options) keys() (key, forClients transport.Key, err error) {
	if o.key == "" {
		key, err = play.MachineKey(rules.Name)
	} else {
		key, err = transport.ParseKey(o.key)
	}
	if err != nil {
		return "", "", fmt.Errorf("--key: %w", err)
	}
	forClients, err = key.ForClients()
	return key, forClients, err
}

// listen takes more connections than there are seats, so that it is the game's
// server which turns one away, and can tell a newcomer from a seat's owner.
func (o options) listen(log io.Writer) (transport.Conn, error) {
	key, forClients, err := o.keys()
	if err != nil {
		return nil, err
	}
	listen := udp.Listen
	if o.tcp {
		listen = tcp.Listen
	}
	conn, err := listen(net.JoinHostPort(o.host, strconv.Itoa(int(o.port))), transport.ServerConfig{Key: key})
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "listening on %s (%s)\n", conn.Addr(), conn.Addr().Network())
	if at, _ := netip.ParseAddrPort(conn.Addr().String()); o.key != "" || !at.Addr().IsLoopback() {
		fmt.Fprintf(log, "give clients --key %s\n", forClients)
	}
	return conn, nil
}

// place names the server that a client wants, for finding its secret again.
func (o options) place() string {
	if o.ipc != "" {
		return strings.ToLower("ipc " + o.ipc)
	}
	return strings.ToLower(strings.TrimSpace(o.server))
}

func (o options) dial(ctx context.Context, secret []byte) (transport.Conn, error) {
	if o.ipc != "" {
		return ipc.Dial(ctx, o.ipc, transport.ClientConfig{Secret: secret})
	}
	_, key, err := o.keys()
	if err != nil {
		return nil, err
	}
	dial := udp.Dial
	if o.tcp {
		dial = tcp.Dial
	}
	conn, err := dial(ctx, o.server, transport.ClientConfig{Key: key, Secret: secret})
	if errors.Is(err, tandem.ErrTimeout) || errors.Is(err, transport.ErrWrongKey) {
		err = fmt.Errorf("%w (both ends or neither must give --tcp, and another machine's server needs --key)", err)
	}
	return conn, err
}
