package rules

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// FullHealth is the number of hits that kill.
const FullHealth = 4

const (
	speed         = 7 * fixed.One / Rate
	radius        = fixed.One / 2 // of a fighter, to a shot
	reloadFrames  = Rate / 3
	respawnFrames = 2 * Rate
	rewindFrames  = Rate / 2 // the most that a shooter's lag is made up for
)

// World is the whole state of a match, or what one player knows of it.
type World struct {
	Fighters []Fighter // by player

	past authority.History[[]Body]
	rand rng.Rand
	// A partial world is a player's view, in which only that player's fighter acts.
	partial bool
	viewer  int32

	goal int32 `state:"-"` // the kills that end the match, if any; the match says it, not the state
}

// Body is the part of a fighter that can be seen and shot. It is zero for one who
// is dead, absent or out of sight.
type Body struct {
	At    fixed.Vec2
	Alive bool
}

// Fighter is one seat's part of the world. The score stays with the seat.
type Fighter struct {
	Body
	Present       bool
	Health        int16
	Kills, Deaths int32

	wait int16 // frames until the next shot or, for the dead, the next life
}

// Over makes a World a [tandem.Finisher].
func (w *World) Over() bool {
	return w.goal > 0 && slices.ContainsFunc(w.Fighters, func(f Fighter) bool { return f.Kills >= w.goal })
}

// Ranks makes a World a [tandem.Ranker]: each fighter comes after all who have more kills.
func (w *World) Ranks() []int {
	ranks := make([]int, len(w.Fighters))
	for p, f := range w.Fighters {
		for _, other := range w.Fighters {
			if other.Kills > f.Kills {
				ranks[p]++
			}
		}
	}
	return ranks
}

// Step implements [tandem.Stepper].
func (w *World) Step(t *tandem.Tick) {
	if !w.partial {
		bodies := make([]Body, len(w.Fighters))
		for p := range bodies {
			bodies[p] = w.Fighters[p].Body
		}
		w.past.Record(t.Frame, rewindFrames, bodies)
	}
	// Whoever acts first wins a tie, so the first seat changes with each frame.
	seats := min(len(w.Fighters), len(t.Inputs))
	for i := range seats {
		if p := int((uint64(t.Frame) + uint64(i)) % uint64(seats)); !w.partial || p == int(w.viewer) {
			w.act(t, p)
		}
	}
}

func (w *World) act(t *tandem.Tick, p int) {
	f, controls := &w.Fighters[p], readControls(t.Inputs[p].Data)
	f.Present, f.wait = t.Inputs[p].Present, max(f.wait-1, 0)
	switch {
	case !f.Present:
		f.Body, f.Health = Body{}, 0
	case f.Alive:
		if controls.Buttons&Fire != 0 && f.wait == 0 {
			w.fire(t, p, controls)
		}
		f.walk(controls.Buttons.Direction().Scale(speed))
	case f.wait == 0 && !w.partial:
		f.Body, f.Health = Body{At: w.anyFreeTile(), Alive: true}, FullHealth
	}
}

// walk moves along each axis by itself, so that a fighter slides along a wall.
func (f *Fighter) walk(by fixed.Vec2) {
	for _, part := range [...]fixed.Vec2{{X: by.X}, {Y: by.Y}} {
		if next := f.At.Add(part); !Wall(next) {
			f.At = next
		}
	}
}

func (w *World) anyFreeTile() fixed.Vec2 {
	for {
		if at := Tile(w.rand.IntN(Width), w.rand.IntN(Height)); !Wall(at) {
			return at
		}
	}
}
