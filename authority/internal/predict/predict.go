// Package predict runs a client's game ahead of the server's.
package predict

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/authority/internal/uplink"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
)

// Config is the game, and what it is run on.
type Config struct {
	Game          tandem.Game
	Players       []tandem.Player
	SnapshotEvery int
	Newest        *scene.Newest
	Inputs        *uplink.Inputs
	Effects       *Effects
	// OnSnapshot and Position may be nil.
	OnSnapshot func(tandem.Frame)
	Position   func(tandem.Player) [3]float64
}

// Game is the newest snapshot's state, run on by the local players' own input. The others hold
// what they held in that snapshot.
type Game struct {
	// Elapsed is for the Tick of each frame.
	Elapsed time.Duration

	cfg              Config
	loaded           uint64 // the id of the scene
	frame, confirmed tandem.Frame
	tick             tandem.Tick
	hashes           []hashed // of the predicted states for which a snapshot may come
	shown            hashed   // to OnSnapshot
	state            []byte
	moves            [][3]float64
}

type hashed struct {
	frame tandem.Frame
	hash  uint64
}

// New leaves the game alone until Reconcile.
func New(cfg Config) *Game { return &Game{cfg: cfg, moves: make([][3]float64, len(cfg.Players))} }

// Started reports whether the game has had a state of the server's.
func (g *Game) Started() bool { return g.loaded != 0 }

// Frame is the number of frames that the game has run.
func (g *Game) Frame() tandem.Frame { return g.frame }

// Confirmed is the number in the last snapshot that it was given.
func (g *Game) Confirmed() tandem.Frame { return g.confirmed }

// Moves are how far Reconcile has moved each local player. Clear them before each call.
func (g *Game) Moves() [][3]float64 { return g.moves }

// Reconcile loads the newest snapshot, and runs the frames since then again unless the game is to
// stand on it. If the prediction was wrong, it returns how many those were, and otherwise -1.
func (g *Game) Reconcile(stand bool) (depth int, err error) {
	newest := g.cfg.Newest
	fresh, started, predictedUntil := newest.ID != g.loaded, g.Started(), g.frame
	if !fresh && (!stand || g.frame == g.confirmed) {
		return -1, nil
	}
	truth := hashed{newest.Frame, digest.State(newest.State)}
	i := slices.Index(g.hashes, truth)
	guessedRight := i >= 0
	g.loaded, g.confirmed = newest.ID, newest.Frame
	if guessedRight && !stand && g.cfg.OnSnapshot == nil {
		g.hashes = slices.Delete(g.hashes, 0, i+1)
		return -1, nil
	}
	measured := started && !stand && predictedUntil >= newest.Frame && !guessedRight
	if measured {
		g.measure()
	}
	if err := g.cfg.Game.LoadState(newest.State); err != nil {
		return -1, fmt.Errorf("loading the server's state after %d frames: %w", newest.Frame, err)
	}
	if g.frame, g.hashes = newest.Frame, g.hashes[:0]; g.cfg.OnSnapshot != nil && (!started || g.shown != truth) {
		g.shown = truth
		g.cfg.OnSnapshot(newest.Frame)
	}
	for !stand && g.frame < predictedUntil {
		g.step()
	}
	if !measured {
		return -1, nil
	}
	g.measure()
	return int(predictedUntil - newest.Frame), nil
}

// measure turns zeros into where the players are, and that into how far they have moved.
func (g *Game) measure() {
	if g.cfg.Position == nil {
		return
	}
	for i, p := range g.cfg.Players {
		for axis, at := range g.cfg.Position(p) {
			g.moves[i][axis] = at - g.moves[i][axis]
		}
	}
}

// RunTo runs the frames before end that have not run yet.
func (g *Game) RunTo(end tandem.Frame) {
	for g.frame < end {
		g.step()
		g.cfg.Effects.guess(g.tick.Emitted, g.frame-1)
	}
}

func (g *Game) step() {
	inputs := g.tick.Inputs[:0]
	for _, seat := range g.cfg.Newest.Seats {
		inputs = append(inputs, gamecall.Input(seat.Present, seat.Data, nil))
	}
	for seat, p := range g.cfg.Players {
		inputs[p] = gamecall.Input(true, g.cfg.Inputs.At(seat, g.frame), nil)
	}
	g.tick = gamecall.Tick(g.frame, inputs, g.tick.Emitted)
	g.tick.Elapsed = g.Elapsed
	g.cfg.Game.Step(&g.tick)
	g.frame++
	if (g.frame-g.confirmed)%tandem.Frame(g.cfg.SnapshotEvery) == 0 {
		g.state = g.cfg.Game.AppendState(g.state[:0])
		g.hashes = append(g.hashes, hashed{g.frame, digest.State(g.state)})
	}
}
