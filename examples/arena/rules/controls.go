package rules

import (
	"encoding/binary"

	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
)

// Buttons is a set of held buttons.
type Buttons uint8

// The buttons. Opposite directions cancel.
const (
	Left Buttons = 1 << iota
	Right
	Up
	Down
	Fire
)

// Controls are what a player intends on one frame. None of their values can
// make a fighter walk or fire faster, so a server need not check them.
type Controls struct {
	Buttons Buttons
	Aim     fixed.Num // radians from -π to π, clockwise from the right
	Lag     authority.Lag
}

const (
	controlsSize = 5
	aimUnit      = 8 // so that a half turn fits an int16
)

// Append appends the controls as a player's held input.
func (c Controls) Append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint16(append(dst, byte(c.Buttons)), uint16(c.Aim/aimUnit))
	return c.Lag.Append(dst)
}

// readControls takes input of any other size for no controls.
func readControls(data []byte) Controls {
	if len(data) != controlsSize {
		return Controls{}
	}
	aim := fixed.Num(int16(binary.LittleEndian.Uint16(data[1:]))) * aimUnit
	return Controls{Buttons: Buttons(data[0]), Aim: aim, Lag: authority.ReadLag(data[3:])}
}

// Direction is the way that the buttons point: a unit vector, or zero.
func (b Buttons) Direction() fixed.Vec2 {
	held := func(button Buttons) fixed.Num { return fixed.FromInt(int(b & button / button)) }
	return fixed.Vec2{X: held(Right) - held(Left), Y: held(Down) - held(Up)}.Normalize()
}
