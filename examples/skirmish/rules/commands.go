package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

const (
	// MaxSelection is how many units are sure to fit in one command.
	MaxSelection = 8000
	// MaxQueued is how many recruits a building takes orders for.
	MaxQueued = 5
)

// Move sends units to stand in a square around To. With Fight they take on the
// enemies that they see on the way.
//
// Like every command, it passes over units that are dead, not the sender's, or
// unable to obey.
type Move struct {
	Units []entity.ID
	To    fixed.Vec2
	Fight bool
}

// Attack sets units on an enemy until it is dead.
type Attack struct {
	Units  []entity.ID
	Target entity.ID
}

// Stop makes units drop their orders.
type Stop struct{ Units []entity.ID }

// Build sends a worker to found a building. It is paid for on arrival, and given
// up if by then gold or supply is short, or another stands within [Clearance].
type Build struct {
	Worker entity.ID
	Kind   Kind
	At     fixed.Vec2
}

// Train pays for a recruit. A building's queue holds one kind at a time.
type Train struct {
	Building entity.ID
	Kind     Kind
}

var (
	commands      = command.NewRegistry[*World]()
	moveCommand   = command.Register(commands, 1, "move", (*World).orderMove)
	attackCommand = command.Register(commands, 2, "attack", (*World).orderAttack)
	stopCommand   = command.Register(commands, 3, "stop", (*World).orderStop)
	buildCommand  = command.Register(commands, 4, "build", (*World).orderBuild)
	trainCommand  = command.Register(commands, 5, "train", (*World).orderTrain)
)

// Encode returns the bytes to submit.
func (c Move) Encode() ([]byte, error) { return moveCommand.Encode(c) }

// Encode returns the bytes to submit.
func (c Attack) Encode() ([]byte, error) { return attackCommand.Encode(c) }

// Encode returns the bytes to submit.
func (c Stop) Encode() ([]byte, error) { return stopCommand.Encode(c) }

// Encode returns the bytes to submit.
func (c Build) Encode() ([]byte, error) { return buildCommand.Encode(c) }

// Encode returns the bytes to submit.
func (c Train) Encode() ([]byte, error) { return trainCommand.Encode(c) }

// FormatCommand makes a World a [tandem.CommandFormatter].
func (*World) FormatCommand(command []byte) string { return commands.Format(command) }

// owned returns a unit if it is the player's, and else nil.
func (w *World) owned(player tandem.Player, id entity.ID) *Unit {
	if u := w.Units.Get(id); u != nil && tandem.Player(u.Owner) == player {
		return u
	}
	return nil
}

func (w *World) orderMove(from tandem.Player, c *Move) {
	order := Moving
	if c.Fight {
		order = Advancing
	}
	for i, id := range c.Units {
		if u := w.owned(from, id); u != nil && !u.Kind.IsBuilding() {
			u.Order, u.Target, u.Goal = order, entity.None, w.onGround(c.To.Add(place(i, len(c.Units))))
		}
	}
}

func (w *World) orderAttack(from tandem.Player, c *Attack) {
	if target := w.Units.Get(c.Target); target == nil || tandem.Player(target.Owner) == from {
		return
	}
	for _, id := range c.Units {
		if u := w.owned(from, id); u != nil && u.Kind.Spec().Damage > 0 {
			u.Order, u.Target = Attacking, c.Target
		}
	}
}

func (w *World) orderStop(from tandem.Player, c *Stop) {
	for _, id := range c.Units {
		if u := w.owned(from, id); u != nil {
			u.Order, u.Target = Idle, entity.None
		}
	}
}

func (w *World) orderBuild(from tandem.Player, c *Build) {
	if u := w.owned(from, c.Worker); u != nil && u.Kind == Worker && c.Kind.IsBuilding() {
		u.Order, u.Making, u.Goal = Building, c.Kind, w.onGround(c.At)
	}
}

func (w *World) orderTrain(from tandem.Player, c *Train) {
	u := w.owned(from, c.Building)
	if u == nil || !u.canTrain(c.Kind) || !w.pay(u.Owner, c.Kind) {
		return
	}
	u.Queued++
	if u.Queued == 1 {
		u.Making, u.Wait = c.Kind, c.Kind.Spec().Frames
	}
}

func (u *Unit) canTrain(kind Kind) bool {
	readyMaker := u.Kind.IsBuilding() && u.Kind == kind.Spec().Maker && u.Unbuilt == 0
	queueTakesIt := u.Queued == 0 || u.Making == kind && u.Queued < MaxQueued
	return readyMaker && queueTakesIt
}
