//go:build js && wasm

package main

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/session"
)

// scene is what the page draws: the world as it is now, guesses and all.
type scene struct {
	Frame    tandem.Frame
	Local    []tandem.Player
	Fighters [rules.Players]fighter
	Heart    *point
	Effects  []effect
	Fighting bool
	Seconds  int16
	Banner   commentary.Banner
	Network  network
}

type point struct{ X, Y float64 }

type fighter struct {
	point
	Name     string
	Facing   int8
	Action   string
	Extended bool
	Health   float64 // from 0 to 1
	Combo    uint8
	Wins     int32
	Fireball *point
	Heading  int8 // of the fireball
}

// effect is news of one: that it has appeared, or that a rollback has cancelled it.
type effect struct {
	point
	Frame     tandem.Frame
	Kind      string
	Player    int32
	Health    int32
	Cancelled bool
}

type network struct {
	Ping, Loss        float64 // in milliseconds, and as a share
	Delay, Depth      int
	Rollbacks, Stalls int64
	StandIns          []int64 // for each seat; nil without a relay that keeps time
}

var (
	actions = map[rules.Action]string{
		rules.Standing: "stand", rules.Walking: "walk", rules.Crouching: "crouch", rules.Jumping: "jump",
		rules.Blocking: "block", rules.Bracing: "brace", rules.Reeling: "reel", rules.Fallen: "fall",
		rules.Jab: "jab", rules.Sweep: "sweep", rules.Kick: "kick", rules.Throw: "grab", rules.Cast: "cast",
	}
	kinds = map[int32]string{
		rules.Hit: "hit", rules.Critical: "critical", rules.Block: "block", rules.Launch: "launch",
		rules.Clash: "clash", rules.Heal: "heal", rules.Knockout: "knockout",
	}
)

func sceneOf(s *session.Session, w *rules.World, banner commentary.Banner) scene {
	view := scene{
		Frame: s.Frame(), Local: s.Players(), Heart: ifLive(w.Heart.Live, w.Heart.Pos),
		Fighting: w.Phase == rules.Fighting, Seconds: (w.Clock + rules.Rate - 1) / rules.Rate,
		Banner: banner, Network: networkOf(s.Stats()),
	}
	for p := range w.Fighters {
		f := &w.Fighters[p]
		view.Fighters[p] = fighter{
			point: pointOf(f.Pos), Name: commentary.Names[p], Facing: f.Facing, Action: actions[f.Action], Extended: f.Extended(),
			Health: float64(f.Health) / rules.FullHealth, Combo: f.Combo, Wins: f.Wins,
			Fireball: ifLive(f.Fireball.Live, f.Fireball.Pos), Heading: f.Fireball.Direction,
		}
	}
	for _, e := range s.Effects() {
		if cancelled := e.Status == tandem.EffectCancelled; cancelled || e.Status == tandem.EffectAppeared {
			view.Effects = append(view.Effects, effect{
				point: pointOf(fixed.Vec2{X: fixed.Num(e.Args[0]), Y: fixed.Num(e.Args[1])}),
				Frame: e.Frame, Kind: kinds[e.Kind], Player: e.ID, Health: e.Args[2], Cancelled: cancelled,
			})
		}
	}
	return view
}

func networkOf(stats tandem.Stats) network {
	n := network{Delay: stats.Delay, Depth: stats.RollbackDepth, Rollbacks: stats.Rollbacks, Stalls: stats.Stalls, StandIns: stats.StandIns}
	for _, link := range stats.Peers {
		n.Ping, n.Loss = max(n.Ping, link.RoundTrip.Seconds()*1000), max(n.Loss, link.Loss)
	}
	return n
}

func pointOf(v fixed.Vec2) point {
	return point{float64(v.X) / float64(fixed.One), float64(v.Y) / float64(fixed.One)}
}

func ifLive(live bool, v fixed.Vec2) *point {
	if !live {
		return nil
	}
	return new(pointOf(v))
}
