package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/geom"
)

// Speeds are pixels a frame.
const (
	runSpeed  = 17 * fixed.One / 4
	jumpSpeed = 23 * fixed.One / 2
	fallSpeed = 10 * fixed.One
	gravity   = 11 * fixed.One / 20
	grip      = 7 * fixed.One / 10 // how fast the speed changes on a floor
	airGrip   = 7 * fixed.One / 20
	stunGrip  = fixed.One / 10

	halfWidth = 13 * fixed.One
	height    = 42 * fixed.One

	respawnFrames = Rate
	shieldFrames  = 2 * Rate
)

// Fighter is one player's figure. Its timers count frames.
type Fighter struct {
	geom.Body
	Bolt       Bolt
	Plays      bool // the seat was taken at the start
	FacesRight bool
	Stocks     uint8
	Damage     uint16 // in percent
	Move       Move
	MoveAge    uint8
	Stun       uint8  // it does not obey
	Shield     uint8  // it cannot be hit
	Respawn    uint8  // it is off the stage
	Absent     uint16 // its seat has been empty

	home      fixed.Num // where it enters
	held      Buttons
	airJumped bool
	struck    [MaxPlayers]bool // whom this Move has hit
	outAt     int32            // the Age at which it lost its last stock
}

// OnStage reports whether f is there to be drawn, and hit.
func (f *Fighter) OnStage() bool { return f.Stocks > 0 && f.Respawn == 0 }

// Chest is the middle of f.
func (f *Fighter) Chest() fixed.Vec2 { return f.Pos.Sub(fixed.Vec2{Y: height / 2}) }

// enter starts a life, and keeps only what outlasts one.
func (f *Fighter) enter() {
	*f = Fighter{
		Body:  geom.Body{Pos: fixed.Vec2{X: f.home, Y: top - tileSize}, HalfWidth: halfWidth, Height: height},
		Plays: f.Plays, Stocks: f.Stocks, Shield: shieldFrames, Absent: f.Absent,
		home: f.home, held: f.held,
		FacesRight: f.home < 0 || f.home == 0 && f.FacesRight, // inward, and in the middle as before
	}
}

func (f *Fighter) step(t *tandem.Tick, p int, input tandem.Input, stage *geom.TileMap) {
	if f.Stocks == 0 {
		return
	}
	// A fighter without a player stands there and can be hit, so pulling the cable is no escape.
	if f.Absent++; input.Present {
		f.Absent = 0
	}
	// A press is found from the state, not sent: a guess that repeats the last input then repeats no press.
	held := ReadButtons(input.Data)
	pressed := held &^ f.held
	f.held = held

	if f.Respawn > 0 {
		if f.Respawn--; f.Respawn == 0 {
			f.enter()
		}
		return
	}
	if f.Shield > 0 {
		f.Shield--
	}
	if f.Stun > 0 {
		f.Stun--
		f.Vel.X = approach(f.Vel.X, 0, stunGrip)
	} else {
		f.attack(held, pressed)
		f.run(held)
		f.jump(t, p, pressed)
	}
	f.Drop = held.Has(Down) && f.Move == NoMove && f.Stun == 0
	f.Vel.Y = approach(f.Vel.Y, fallSpeed, gravity)
	stage.Move(&f.Body)
	if f.Floor {
		f.airJumped = false
	}
}

func (f *Fighter) run(held Buttons) {
	var speed fixed.Num
	if held.steers() && (f.Move == NoMove || !f.Floor) {
		speed = toward(held.Has(Right), runSpeed)
	}
	if held.steers() && f.MoveAge == 0 {
		f.FacesRight = held.Has(Right)
	}
	if f.Floor {
		f.Vel.X = approach(f.Vel.X, speed, grip)
	} else {
		f.Vel.X = approach(f.Vel.X, speed, airGrip)
	}
}

func (f *Fighter) jump(t *tandem.Tick, p int, pressed Buttons) {
	if pressed.Has(Jump) && (f.Floor || !f.airJumped) {
		f.Vel.Y, f.airJumped = -jumpSpeed, !f.Floor
		emit(t, Jumped, p, f.Pos, 0)
	}
}

func (f *Fighter) knockOut(t *tandem.Tick, p int, stocks uint8, age int32) {
	emit(t, KnockedOut, p, f.Chest(), 0)
	f.Stocks -= stocks
	f.Respawn, f.Damage, f.Move, f.Bolt = respawnFrames, 0, NoMove, Bolt{}
	if f.Stocks == 0 {
		f.outAt = age
	}
}

func approach(from, to, step fixed.Num) fixed.Num { return to.Clamp(from.Sub(step), from.Add(step)) }

func toward(right bool, n fixed.Num) fixed.Num {
	if right {
		return n
	}
	return n.Neg()
}
