package inputbuf

import "math/bits"

// maxWaitingPresses keeps a player who mashes through a stall from seeing it all played afterwards.
const maxWaitingPresses = 3

// Latch carries buttons, one bit each, from the front end's frames to the game's. A session may
// call Input no, one or several times in an Update, so polling there loses or doubles a short tap.
// Through a Latch each press is one rise of its bit, for at least one frame.
//
// The zero value is ready. Use a new one for each match, and for each player.
type Latch[Buttons ~uint8 | ~uint16 | ~uint32 | ~uint64] struct {
	down, read Buttons
	waiting    [64]uint8 // presses that Read has yet to show, by bit
}

// Hold says which buttons are down now. Call it whenever they may have changed, or on every
// frame of the front end.
func (l *Latch[Buttons]) Hold(down Buttons) {
	l.Tap(down &^ l.down)
	l.down = down
}

// Tap adds one press of some buttons, for an engine that reports "just pressed". Use either
// it or Hold for a button. At most three presses of one wait.
func (l *Latch[Buttons]) Tap(pressed Buttons) {
	for rest := uint64(pressed); rest != 0; rest &= rest - 1 {
		if count := &l.waiting[bits.TrailingZeros64(rest)]; *count < maxWaitingPresses {
			*count++
		}
	}
}

// Read returns the buttons for the game's next frame. Call it once in each call of Input.
// Between two presses of a button it shows a frame without it.
func (l *Latch[Buttons]) Read() Buttons {
	next := l.down
	for bit := range l.waiting {
		if button := Buttons(1) << bit; l.waiting[bit] > 0 && l.read&button != 0 {
			next &^= button
		} else if l.waiting[bit] > 0 {
			next |= button
			l.waiting[bit]--
		}
	}
	l.read = next
	return next
}
