package rules

// Buttons are what a player holds. They travel as one byte.
type Buttons uint8

// The buttons. The direction that is held with Strike chooses the [Move].
const (
	Left Buttons = 1 << iota
	Right
	Up
	Down
	Jump
	Strike
	Shoot
)

// Has reports whether any of the others is among b.
func (b Buttons) Has(others Buttons) bool { return b&others != 0 }

// ReadButtons accepts any bytes, as a peer may send them.
func ReadButtons(data []byte) Buttons {
	if len(data) == 0 {
		return 0
	}
	return Buttons(data[0])
}

// steers reports whether just one of Left and Right is held.
func (b Buttons) steers() bool { return b.Has(Left) != b.Has(Right) }
