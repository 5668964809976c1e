package tandem

import "time"

// Limits. Past one, a caller gets a [*LimitError] at once, and a remote peer's
// packet is dropped and counted.
const (
	MaxPacket          = 1100     // bytes
	MaxInput           = 256      // bytes of held input for one player and frame
	MaxCommand         = 64 << 10 // bytes
	MaxWaitingBytes    = 1 << 20  // of one player's commands that have no frame yet
	MaxWaitingCommands = 4096     // of one player
	MaxMeshPlayers     = 16       // without a relay
	MaxPlayers         = 64       // through a relay
	MaxRate            = 240      // frames per second
	MaxWindow          = 60       // frames
	MaxDelay           = 60       // frames
	MaxName            = 255      // bytes of Match.Game, and of Match.Version
	MaxSetup           = 64 << 10 // bytes
	MaxState           = 64 << 20 // bytes
)

// MaxElapsed is the most that [Tick.Elapsed] can be. The rest of a longer freeze is left out.
const MaxElapsed = time.Second
