package rules

import "encoding/binary"

// Buttons is what a player holds, laid out as on a GameCube pad.
type Buttons uint16

// The buttons. Where two bits do one job, either is enough.
const (
	Left   Buttons = 1 << 0
	Right  Buttons = 1 << 1
	Down   Buttons = 1 << 2 // crouch under jabs; with Strike, sweep
	Up     Buttons = 1 << 3 // jump
	Grab   Buttons = 1 << 4 // Z
	Guard  Buttons = 1 << 5 // R, or L on bit 6
	Strike Buttons = 1 << 8 // A
	Fire   Buttons = 1 << 9 // B

	otherGuard Buttons = 1 << 6
	otherUp    Buttons = 1<<10 | 1<<11 // X and Y
)

// Append appends b as a player's input: two bytes, little-endian.
func (b Buttons) Append(dst []byte) []byte { return binary.LittleEndian.AppendUint16(dst, uint16(b)) }

func (b Buttons) has(button Buttons) bool { return b&button != 0 }

// readButtons takes an input of any other length than two for an idle pad.
func readButtons(input []byte) Buttons {
	if len(input) != 2 {
		return 0
	}
	b := Buttons(binary.LittleEndian.Uint16(input))
	if b.has(otherGuard) {
		b |= Guard
	}
	if b.has(otherUp) {
		b |= Up
	}
	return b
}

// direction is -1 for left, 1 for right, and 0 for neither or both.
func (b Buttons) direction() int8 { return int8(b&Right>>1) - int8(b&Left) }
