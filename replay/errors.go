package replay

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// What can be wrong with a file. Test for these with [errors.Is].
var (
	// ErrIncomplete means that the file is sound as far as it goes, but stops
	// before its end: it was cut, or its recorder died or is still writing. From
	// [Verify], it also means that a relay's recording lacks the players' reports.
	ErrIncomplete = replayfile.ErrIncomplete
	// ErrCorrupt means that the file was altered, or is no replay.
	ErrCorrupt = replayfile.ErrCorrupt
	// ErrVersion means that the file is in a newer format than this package reads.
	ErrVersion = replayfile.ErrVersion
)

// DivergedError means that the file is sound, but the game does not do what the
// recorded one did.
type DivergedError struct {
	// Frame is the first checked frame whose result differs, or -1 for the
	// starting state.
	Frame tandem.Frame
}

func (e *DivergedError) Error() string {
	if e.Frame < 0 {
		return "the game differs from the recording in its starting state"
	}
	return fmt.Sprintf("the game differs from the recording at frame %d", e.Frame)
}
