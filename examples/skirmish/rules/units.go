package rules

import (
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

// Kind is a type of unit. Buildings are units that do not move.
type Kind uint8

// The kinds.
const (
	Worker   Kind = iota + 1 // builds
	Soldier                  // fights hand to hand
	Archer                   // fights from afar
	Base                     // earns gold and trains workers
	Barracks                 // trains soldiers and archers
	Mine                     // earns gold
	Tower                    // shoots
)

// Spec is what all units of a Kind share.
type Spec struct {
	Name   string
	Speed  fixed.Num // tiles a second
	Range  fixed.Num // between centres
	Cost   int16     // gold
	Frames int16     // to train or build
	Health int16
	Damage int16 // of a blow, once a second
	Income int16 // gold a second
	Maker  Kind  // what trains or builds it
}

const arm = 3 * fixed.Half

var specs = [...]Spec{
	{Name: "nothing"},
	Worker:   {Name: "worker", Maker: Base, Cost: 40, Frames: 3 * Rate, Health: 30, Speed: 4 * fixed.One},
	Soldier:  {Name: "soldier", Maker: Barracks, Cost: 50, Frames: 3 * Rate, Health: 80, Speed: 4 * fixed.One, Damage: 12, Range: arm},
	Archer:   {Name: "archer", Maker: Barracks, Cost: 60, Frames: 4 * Rate, Health: 40, Speed: 7 * fixed.Half, Damage: 9, Range: 5 * fixed.One},
	Base:     {Name: "base", Maker: Worker, Cost: 400, Frames: 20 * Rate, Health: 800, Income: 8},
	Barracks: {Name: "barracks", Maker: Worker, Cost: 120, Frames: 6 * Rate, Health: 350},
	Mine:     {Name: "mine", Maker: Worker, Cost: 80, Frames: 5 * Rate, Health: 150, Income: 3},
	Tower:    {Name: "tower", Maker: Worker, Cost: 100, Frames: 8 * Rate, Health: 250, Damage: 14, Range: 6 * fixed.One},
}

// index maps an unknown kind to nothing.
func (k Kind) index() Kind {
	if k > Tower {
		return 0
	}
	return k
}

// Spec returns the kind's figures, which for an unknown kind are all 0.
func (k Kind) Spec() Spec { return specs[k.index()] }

// IsBuilding reports whether workers build the kind.
func (k Kind) IsBuilding() bool { return k >= Base && k <= Tower }

func (k Kind) String() string { return k.Spec().Name }

// Order is what a unit is doing.
type Order uint8

// The orders.
const (
	Idle      Order = iota // fights enemies in sight
	Moving                 // to Goal, past any enemy
	Advancing              // to Goal, fighting enemies in sight
	Attacking              // Target, wherever it goes
	Building               // walks to Goal, and there founds a Making
)

// Unit is all of a unit but its position and velocity.
type Unit struct {
	Target  entity.ID // whom it fights, if anyone
	Goal    fixed.Vec2
	Health  int16
	Unbuilt int16 // frames until a building works
	Wait    int16 // frames until the next blow, or until the next recruit
	Kind    Kind
	Owner   uint8 // a player
	Order   Order
	Making  Kind  // what a worker will found, or a building trains
	Queued  uint8 // recruits that are paid for
}

// ranks is the side of the smallest square that holds n units.
func ranks(n int) int {
	side := 1
	for side*side < n {
		side++
	}
	return side
}

// place is where the i-th of n units stands, from the middle of their square.
func place(i, n int) fixed.Vec2 {
	side := ranks(n)
	// In eighths of a tile, and neighbours stand ten apart.
	return fixed.Vec2{X: fixed.Ratio(10*(i%side)-5*(side-1), 8), Y: fixed.Ratio(10*(i/side)-5*((n-1)/side), 8)}
}
