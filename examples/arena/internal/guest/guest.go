// Package guest is arena's client, for a terminal and a browser alike.
package guest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/smooth"
	"github.com/tandem/tandem/transport"
)

// Patience is how long a client waits, by default, for a server that has gone.
const Patience = 30 * time.Second

// Pilot is a bot or a keyboard.
type Pilot interface {
	Controls(fighters []rules.Fighter, p tandem.Player) rules.Controls
}

// Guest plays one seat on a server, or watches: its own fighter is predicted, the others interpolated.
type Guest struct {
	*authority.Client
	conn      transport.Conn // nil on a simulated network
	world     *rules.World
	snapshots authority.Buffer[[]rules.Fighter]
	offset    smooth.Offset
	cutOff    bool // the server is silent
}

// New completes cfg, of which the caller sets the Transport and who the client is.
func New(cfg authority.ClientConfig, pilot Pilot) (g *Guest, err error) {
	g = &Guest{offset: smooth.Offset{Snap: 3}} // further than that is a new life
	g.conn, _ = cfg.Transport.(transport.Conn)
	cfg.Match = tandem.Match{Game: rules.Name, Version: rules.Version}
	cfg.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		controls := pilot.Controls(g.fighters(p), p)
		controls.Lag = g.Lag()
		return controls.Append(dst)
	}
	cfg.OnSnapshot = func(f tandem.Frame) { g.snapshots.Put(f, slices.Clone(g.world.Fighters)) }
	cfg.Position = func(p tandem.Player) [3]float64 {
		at := g.own(p).At
		return [3]float64{at.X.Float64(), at.Y.Float64()}
	}
	g.Client, err = authority.NewClient(func(match tandem.Match) (tandem.Game, error) {
		game, err := rules.New(match)
		g.world, _ = tandem.As[*rules.World](game)
		return game, err
	}, cfg)
	return g, err
}

// own is p's predicted fighter. A server's state may have any number of them.
func (g *Guest) own(p tandem.Player) rules.Fighter {
	if int(p) >= len(g.world.Fighters) {
		return rules.Fighter{}
	}
	return g.world.Fighters[p]
}

// fighters are as p sees them, which is what the server rewinds to for p's shots.
func (g *Guest) fighters(p tandem.Player) []rules.Fighter {
	from, to, fraction := g.snapshots.At(g.Viewed())
	fighters := make([]rules.Fighter, max(len(from), int(p)+1))
	for other := range min(len(from), len(to)) {
		fighters[other] = to[other]
		fighters[other].Body = from[other].Toward(to[other].Body, fixed.FromFloat(fraction))
	}
	if p != authority.Spectator {
		fighters[p] = g.own(p)
	}
	return fighters
}

// Scene is called once after an Update, with the time since the last.
func (g *Guest) Scene(elapsed time.Duration) Scene {
	s := Scene{Me: authority.Spectator, Frame: g.Frame(), Effects: g.Effects(), Seats: g.Seats(), Notice: notices[g.Phase()]}
	if players := g.Players(); len(players) > 0 {
		s.Me = players[0]
	}
	stats := g.Stats()
	for _, link := range stats.Peers {
		s.Status = fmt.Sprintf("ping %d ms  loss %.0f%%  corrections %d", link.RoundTrip.Milliseconds(), link.Loss*100, stats.Corrections)
	}
	for _, event := range g.Events() {
		if event.Kind == tandem.Interrupted || event.Kind == tandem.Restored || event.Kind == tandem.Started {
			g.cutOff = event.Kind == tandem.Interrupted
		}
	}
	if g.cutOff {
		s.Notice = notices[authority.Connecting]
	}
	if g.conn != nil {
		s.Status += "  " + transport.Network(g.conn, transport.Server)
	}
	if s.Frame == 0 {
		s.Notice = cmp.Or(s.Notice, notices[authority.Loading])
		return s
	}
	if s.Fighters = g.fighters(s.Me); s.Me != authority.Spectator {
		g.offset.Correct(g.Correction())
		offset, own := g.offset.Advance(elapsed), &s.Fighters[s.Me]
		own.At = own.At.Add(fixed.Vec2{X: fixed.FromFloat(offset[0]), Y: fixed.FromFloat(offset[1])})
	}
	return s
}
