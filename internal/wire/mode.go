package wire

import (
	"fmt"
	"strings"
)

// A hello's mode is all that tells a relay, which has no game, that a match is
// played in turns.
const turnMode = "turn"

// TurnMode names turns that may take so many frames, or any time if that is 0.
func TurnMode(limit int64) string {
	if limit == 0 {
		return turnMode
	}
	return fmt.Sprintf("%s of %d frames", turnMode, limit)
}

// TakesTurns reports whether the mode is a [TurnMode].
func (t *Terms) TakesTurns() bool { return strings.HasPrefix(t.Mode, turnMode) }
