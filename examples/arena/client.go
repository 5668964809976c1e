//go:build !js

package main

import (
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
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/smooth"
)

// guest plays one seat on a server: its own fighter predicted, the others interpolated.
type guest struct {
	*authority.Client
	world     *rules.World
	snapshots authority.Buffer[[]rules.Fighter]
	offset    smooth.Offset
}

func newGuest(conn tandem.Transport, secret []byte, pilot pilot) (g *guest, err error) {
	g = &guest{offset: smooth.Offset{Snap: 3}} // further than that is a new life
	newGame := func(match tandem.Match) (tandem.Game, error) {
		game, err := rules.New(match)
		g.world, _ = tandem.As[*rules.World](game)
		return game, err
	}
	g.Client, err = authority.NewClient(newGame, authority.ClientConfig{
		Match:     tandem.Match{Game: rules.Name, Version: rules.Version},
		Transport: conn,
		Secret:    secret,
		Input: func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
			controls := pilot.Controls(g.fighters(p), p)
			controls.Lag = g.Lag()
			return controls.Append(dst)
		},
		OnSnapshot: func(f tandem.Frame) { g.snapshots.Add(f, slices.Clone(g.world.Fighters)) },
		Position: func(p tandem.Player) [3]float64 {
			at := g.own(p).At
			return [3]float64{at.X.Float64(), at.Y.Float64()}
		},
	})
	return g, err
}

// own is p's predicted fighter. A server's state may have any number of them.
func (g *guest) own(p tandem.Player) rules.Fighter {
	if int(p) >= len(g.world.Fighters) {
		return rules.Fighter{}
	}
	return g.world.Fighters[p]
}

// fighters are as p sees them, which is what the server rewinds to for p's shots.
func (g *guest) fighters(p tandem.Player) []rules.Fighter {
	from, to, fraction := g.snapshots.At(g.Viewed())
	fighters := make([]rules.Fighter, max(len(from), int(p)+1))
	for other := range min(len(from), len(to)) {
		fighters[other] = to[other]
		fighters[other].Body = from[other].Toward(to[other].Body, fixed.FromFloat(fraction))
	}
	fighters[p] = g.own(p)
	return fighters
}

func (g *guest) scene(elapsed time.Duration) (scene, bool) {
	if g.Frame() == 0 {
		return scene{}, false
	}
	me := g.Players()[0]
	g.offset.Correct(g.Correction())
	offset, fighters := g.offset.Advance(elapsed), g.fighters(me)
	fighters[me].At = fighters[me].At.Add(fixed.Vec2{X: fixed.FromFloat(offset[0]), Y: fixed.FromFloat(offset[1])})

	stats, status := g.Stats(), ""
	for _, link := range stats.Peers {
		status = fmt.Sprintf("ping %d ms  loss %.0f%%  corrections %d", link.RoundTrip.Milliseconds(), link.Loss*100, stats.Corrections)
	}
	return scene{me: me, frame: g.Frame(), fighters: fighters, effects: g.Effects(), status: status}, true
}

func (o options) join(ctx context.Context, out io.Writer) (err error) {
	var seated bool
	secret, release, claimErr := play.ClientSecret(rules.Name, o.place())
	if claimErr != nil {
		fmt.Fprintf(out, "after a crash this player cannot come back: %v\n", claimErr)
	} else {
		defer func() { release(err != nil, seated) }()
	}
	conn, err := o.dial(ctx, secret)
	if err != nil {
		return err
	}
	defer conn.Close()

	var controls pilot = rules.NewBot(rand.Uint64())
	var screen *view
	if device, noScreen := terminal.Find(o.headless); noScreen == nil {
		screen = &view{device: device}
		controls = &screen.keys
	}
	g, err := newGuest(conn, secret, controls)
	if err != nil {
		return err
	}
	defer func() { seated, err = len(g.Players()) > 0, errors.Join(err, g.Close()) }()
	if screen != nil {
		return screen.run(ctx, g, out)
	}
	var quiet time.Duration
	return run(ctx, g, out, func(elapsed time.Duration) (quit bool) {
		if s, started := g.scene(elapsed); started {
			if quiet += elapsed; quiet >= time.Second {
				quiet = 0
				fmt.Fprintf(out, "playing as player %d  %s  %s\n", s.me, s.score(), s.status)
			}
		}
		return false
	})
}
