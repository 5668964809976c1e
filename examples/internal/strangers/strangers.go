// Package strangers says what the examples' players may do to each other.
package strangers

import (
	"time"

	"github.com/tandem/tandem"
)

// Conduct lets nobody win by a kick, or wear another out with pauses. Anyone may finish, as
// --frames does, since a match that is stopped so has no winner.
var Conduct = tandem.Conduct{Kick: tandem.Nobody, MaxPauses: 3, MaxPause: time.Minute}
