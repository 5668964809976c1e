package wire

import (
	"fmt"
	"strings"
	"time"
)

// A hello's mode is all that tells a relay, which has no game, that a match is
// played in turns.
const (
	turnMode     = "turn"
	limitedTurns = turnMode + " of %d frames"
)

// MaxTurnLimit is the most time that a turn may be given.
const MaxTurnLimit = 24 * time.Hour

// TurnMode names turns that may take so many frames, or any time if that is 0.
func TurnMode(limit int64) string {
	if limit == 0 {
		return turnMode
	}
	return fmt.Sprintf(limitedTurns, limit)
}

// TakesTurns reports whether the mode is a [TurnMode].
func (t *Terms) TakesTurns() bool { return strings.HasPrefix(t.Mode, turnMode) }

// TurnLimit is the time that a turn may take, at most [MaxTurnLimit], or 0 if there is none.
func (t *Terms) TurnLimit() time.Duration {
	var frames uint32
	if _, err := fmt.Sscanf(t.Mode, limitedTurns, &frames); err != nil {
		return 0
	}
	return min(time.Duration(frames)*time.Second/time.Duration(t.Rate), MaxTurnLimit)
}
