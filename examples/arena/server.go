//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

const (
	bots             = 3 // as far as there are seats left
	defaultRecording = "arena.rep"
)

// host runs the true game. Its seats are the clients', then the bots', and last
// that of a person at this machine.
type host struct {
	*authority.Server
	world *rules.World
}

// newHost completes cfg, of which the caller sets the Transport and the Record.
// person may be nil.
func newHost(cfg authority.ServerConfig, seed uint64, clients int, person pilot) (*host, error) {
	pilots := make([]pilot, clients)
	for range min(bots, tandem.MaxPlayers-clients) {
		pilots = append(pilots, rules.NewBot(seed+uint64(len(pilots))))
	}
	if person != nil {
		pilots = append(pilots, person)
	}
	seats := slices.Repeat([]tandem.PeerID{tandem.NoPeer}, clients)
	for range pilots[clients:] {
		seats = append(seats, transport.Server)
	}
	cfg.Match = tandem.Match{Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Seed: seed, Seats: seats}
	game, err := rules.New(cfg.Match)
	if err != nil {
		return nil, err
	}
	codec, err := state.NewCodec[rules.World]()
	if err != nil {
		return nil, err
	}
	world, _ := tandem.As[*rules.World](game)
	cfg.View = func(p tandem.Player, dst []byte) []byte { return codec.Append(dst, world.SeenBy(p)) }
	cfg.Reveal = world.Reveals
	cfg.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		return pilots[p].Controls(world.Fighters, p).Append(dst)
	}
	server, err := authority.NewServer(game, cfg)
	return &host{server, world}, err
}

// scene is what the last seat sees.
func (h *host) scene(time.Duration) (scene, bool) {
	me := tandem.Player(len(h.world.Fighters) - 1)
	effects := slices.DeleteFunc(slices.Clone(h.Effects()), func(e tandem.EffectEvent) bool {
		return !h.world.Reveals(me, e.Effect)
	})
	return scene{me: me, frame: h.Frame(), fighters: h.world.SeenBy(me).Fighters, effects: effects}, true
}

func (o options) serve(ctx context.Context, out io.Writer) error {
	conn, err := o.listen(out)
	if err != nil {
		return err
	}
	defer conn.Close()
	o.headless, o.output = true, cmp.Or(o.output, defaultRecording)
	return o.hostMatch(ctx, out, conn, o.maxPlayers)
}

func (o options) playLocally(ctx context.Context, out io.Writer) error {
	if o.ipc == "" {
		return o.hostMatch(ctx, out, nil, 0)
	}
	conn, err := ipc.Listen(o.ipc, transport.ServerConfig{})
	if err != nil {
		return err
	}
	defer conn.Close()
	fmt.Fprintf(out, "listening on %s (ipc)\n", conn.Addr())
	return o.hostMatch(ctx, out, conn, 1)
}

func (o options) hostMatch(ctx context.Context, out io.Writer, conn tandem.Transport, clients int) (err error) {
	cfg := authority.ServerConfig{Transport: conn}
	if o.output != "" {
		file, name, createErr := play.NewRecording(o.output)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		fmt.Fprintf(out, "recording to %s\n", name)
		cfg.Record = file
	}
	var person pilot
	var screen *view
	if device, noScreen := terminal.Find(o.headless); noScreen == nil {
		screen = &view{device: device}
		person = &screen.keys
	}
	h, err := newHost(cfg, rand.Uint64(), clients, person)
	if err != nil {
		return err
	}
	if screen != nil {
		err = screen.run(ctx, h, out)
	} else {
		err = run(ctx, h, out, func(time.Duration) bool { return false })
	}
	stats := h.Stats()
	fmt.Fprintf(out, "%d frames, %d late inputs, %d snapshots in %d bytes\n", h.Frame(), stats.LateInputs, stats.Snapshots, stats.SnapshotBytes)
	return errors.Join(err, h.Close())
}
