package rules

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// Nobody is the Winner of a match that is drawn or not yet over.
const Nobody = -1

// The Kinds of skirmish's [tandem.Effect]s. An effect's ID is the low half of its
// unit's; its Args are X and Y, as raw fixed.Nums, and the owner.
const (
	Destroyed int32 = iota + 1
	Completed       // a building or a recruit
)

const (
	maxUnits = 200_000
	maxGold  = 1_000_000
	// However units pile up, a frame's work stays in proportion to their number.
	maxPerCell    = 32
	unitsPerPiece = 512
)

// Player is one side.
type Player struct {
	Home      fixed.Vec2 // where its first base stood
	Gold      int32
	Units     int32 // buildings included
	Buildings int32
	Worth     int32 // the cost of all its units
	Present   bool
}

// Defeated reports whether the player is out of the match.
func (p Player) Defeated() bool { return p.Buildings == 0 }

// World is all of a skirmish's state. A front end reads it between updates, and
// never writes to it.
type World struct {
	Size    fixed.Num // the map runs from 0 to Size on both axes
	Clock   int32     // frames left
	Supply  int32     // the most Units that a player may have
	Ended   bool
	Winner  int8 // a player or Nobody
	Players []Player

	Units entity.Store[Unit]
	Pos   []fixed.Vec2 // by row of Units
	Vel   []fixed.Vec2 // by row of Units, in tiles a second

	ids  entity.Pool
	rand rng.Rand

	walls   *walls                 `state:"-"`
	grid    entity.Grid            `state:"-"` // of Pos, built anew each frame
	inRange []bool                 `state:"-"` // by row: steer found the unit's target in range on this frame
	workers entity.Workers[*World] `state:"-"`
}

// Over makes a World a [tandem.Finisher].
func (w *World) Over() bool { return w.Ended }

// Step runs one frame.
func (w *World) Step(t *tandem.Tick) {
	if w.Ended {
		return
	}
	if !w.valid() {
		w.Ended, w.Winner = true, Nobody
		return
	}
	for p := range w.Players {
		w.Players[p].Present = p < len(t.Inputs) && t.Inputs[p].Present
	}
	commands.Dispatch(w, t)
	w.grid.Cell, w.grid.MaxPerCell = 2*spacing, maxPerCell
	w.grid.Build(w.Pos)
	w.inRange = slices.Grow(w.inRange[:0], len(w.Pos))[:len(w.Pos)]
	clear(w.inRange)
	w.workers.Run(w.Units.Len(), unitsPerPiece, w, (*World).steer)
	w.act(t)
	w.move()
	w.removeDead(t)
	w.countUnits()
	w.Clock--
	w.judge()
}

// valid reports whether the state can be indexed safely. Only a forged one cannot.
func (w *World) valid() bool {
	units := w.Units.Values()
	if len(w.Pos) != len(units) || len(w.Vel) != len(units) || len(units) > maxUnits || len(w.Players) > MaxPlayers {
		return false
	}
	for i := range units {
		if int(units[i].Owner) >= len(w.Players) {
			return false
		}
	}
	return true
}

func (w *World) middle() fixed.Vec2 { return fixed.Vec2{X: w.Size, Y: w.Size}.Scale(fixed.Half) }

func (w *World) onMap(p fixed.Vec2) fixed.Vec2 {
	return fixed.Vec2{X: p.X.Clamp(0, w.Size), Y: p.Y.Clamp(0, w.Size)}
}

// onGround is onMap, and out of any wall.
func (w *World) onGround(p fixed.Vec2) fixed.Vec2 { return w.walls.beside(w.onMap(p)) }

// spawn adds a unit, which voids pointers to the others.
func (w *World) spawn(owner uint8, kind Kind, at fixed.Vec2) entity.ID {
	id := w.ids.Create()
	w.Units.Set(id, Unit{Kind: kind, Owner: owner, Health: kind.Spec().Health})
	if w.Units.Len() > len(w.Pos) {
		w.Pos, w.Vel = append(w.Pos, w.onGround(at)), append(w.Vel, fixed.Vec2{})
	}
	w.Players[owner].Units++
	return id
}

func (w *World) move() {
	frame := fixed.Ratio(1, Rate)
	if w.walls != nil {
		for i, p := range w.Pos {
			w.Pos[i] = w.walls.slide(p, w.onMap(p.Add(w.Vel[i].Scale(frame))))
		}
		return
	}
	fixed.MulAdd(w.Pos, w.Vel, frame)
	for i, p := range w.Pos {
		w.Pos[i] = w.onMap(p)
	}
}

// removeDead removes the dead, and the units of defeated players.
func (w *World) removeDead(t *tandem.Tick) {
	for id, u := range w.Units.All() {
		if u.Health > 0 && !w.Players[u.Owner].Defeated() {
			continue
		}
		if row, ok := w.Units.Row(id); ok {
			emit(t, Destroyed, id, w.Pos[row], u.Owner)
			w.Units.Remove(id)
			w.ids.Destroy(id)
			last := w.Units.Len()
			w.Pos[row], w.Vel[row] = w.Pos[last], w.Vel[last]
			w.Pos, w.Vel = w.Pos[:last], w.Vel[:last]
		}
	}
}

func (w *World) countUnits() {
	for p := range w.Players {
		player := &w.Players[p]
		player.Units, player.Buildings, player.Worth = 0, 0, 0
	}
	units := w.Units.Values()
	for i := range units {
		player, kind := &w.Players[units[i].Owner], units[i].Kind
		player.Units++
		player.Worth += int32(specs[kind.index()].Cost)
		if kind.IsBuilding() {
			player.Buildings++
		}
	}
}

func (w *World) judge() {
	standing, leader, best := 0, Nobody, int32(0)
	for p, player := range w.Players {
		if player.Defeated() {
			continue
		}
		standing++
		if player.Worth > best {
			leader, best = p, player.Worth
		} else if player.Worth == best {
			leader = Nobody
		}
	}
	if standing <= 1 || w.Clock <= 0 {
		w.Ended, w.Winner = true, int8(leader)
	}
}

func emit(t *tandem.Tick, kind int32, id entity.ID, at fixed.Vec2, owner uint8) {
	t.Emit(tandem.Effect{Kind: kind, ID: int32(id), Args: [3]int32{int32(at.X), int32(at.Y), int32(owner)}})
}
