package tandem

import (
	"fmt"
	"slices"
)

type (
	// Frame numbers a step of the game. Frames count from 0.
	Frame int64
	// Player is the index of a seat.
	Player int
	// PeerID names a machine in the match.
	PeerID uint16
)

// NoPeer marks an empty seat.
const NoPeer PeerID = 0xFFFF

// Match is what all peers agree on before frame 0. The handshake compares it,
// and the starting state's hash.
type Match struct {
	Game, Version string
	Seed          uint64
	Rate          int      // frames per second
	Seats         []PeerID // Seats[p] plays player p at frame 0; one peer may hold several seats
	Setup         []byte   // the game's own: map, characters
}

// Validate reports the first field that is past a limit, as a [*LimitError].
func (m Match) Validate() error {
	if m.Game == "" && m.Rate == 0 && m.Seats == nil {
		return fmt.Errorf("the Match is not set: %w", &LimitError{"its rate", 0, 1, MaxRate})
	}
	for _, field := range [...]LimitError{
		{"length of the game's name", len(m.Game), 0, MaxName},
		{"length of the game's version", len(m.Version), 0, MaxName},
		{"rate", m.Rate, 1, MaxRate},
		{"number of players", len(m.Seats), 1, MaxPlayers},
		{"size of the setup", len(m.Setup), 0, MaxSetup},
	} {
		if field.Got < field.Min || field.Got > field.Max {
			return fmt.Errorf("match: %w", &field)
		}
	}
	return nil
}

// Clone returns a copy that shares no memory with m.
func (m Match) Clone() Match {
	m.Seats, m.Setup = slices.Clone(m.Seats), slices.Clone(m.Setup)
	return m
}

// Snapshot is a match stopped between two frames. A session can start from one.
type Snapshot struct {
	Match Match
	Frame Frame  // the next frame to run
	State []byte // from Game.AppendState
	// Owners is nil, or has for each seat a mark by which its player is recognised. It tells
	// nothing of a Secret.
	Owners [][]byte
	// Server is nil, or what else an authority server needs to go on, such as a turn's orders
	// so far. Other modes ignore it.
	Server []byte
}
