//go:build !js

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"

	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/host"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/tcp"
)

const defaultRecording = "arena.rep"

// serve says what is arena's own, and leaves the rest to package host.
func (o *options) serve(ctx context.Context, out io.Writer) error {
	ctx = untilSignal(ctx)
	if o.pooling.Ladder != "" {
		return servePool(ctx, o.pooling, o.hosting)
	}
	key, forClients, err := o.keys()
	if err != nil {
		return err
	}
	var (
		m      match
		server *authority.Server
		at     net.Addr
	)
	cfg, bots := o.hosting, residentBots
	cfg.New, cfg.Key, cfg.Record = m.newGame, key, cmp.Or(cfg.Record, defaultRecording)
	cfg.AfterUpdate = func(s *authority.Server) { server = s }
	if o.botsYield {
		cfg.Server.Bots, bots = o.bots, 0
	}
	m.configure(&cfg.Server, rand.Uint64(), o.maxPlayers, bots)
	if o.waitFor > 0 {
		cfg.Server.Phases = &authority.Phases{Players: o.waitFor}
	}
	if cfg.WebListen != "" {
		if cfg.Page, err = newPage(ctx, o.page, forClients); err != nil {
			return err
		}
	}
	if o.tcp {
		conn, err := tcp.Listen(cfg.Listen, transport.ServerConfig{Key: key})
		if err != nil {
			return err
		}
		defer conn.Close()
		cfg.Server.Transport, at = conn, conn.Addr()
	}
	h, err := host.Listen(cfg)
	if err != nil {
		return err
	}
	at = cmp.Or(at, h.Addrs().Game)
	fmt.Fprintf(out, "listening on %s (%s)\n", at, at.Network())
	if address, _ := netip.ParseAddrPort(at.String()); o.hosting.Key != "" || !address.Addr().IsLoopback() {
		fmt.Fprintf(out, "give clients --key %s\n", forClients)
	}
	if web := h.Addrs().Web; web != nil {
		fmt.Fprintf(out, "open http://%s/\n", web)
	}
	defer context.AfterFunc(ctx, h.Drain)() // for a signal that has come already
	err = h.RunUntilSignal()
	summarise(out, server)
	return err
}
