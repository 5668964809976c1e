// Package digest defines the hashes that peers compare and replays store.
package digest

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
)

// State hashes an encoded state. The starting state's hash also starts the chain.
func State(state []byte) uint64 { return xxh3.Hash(state) }

// Chain folds a checked frame's state hash into the running hash, so that one
// comparison covers every checked frame so far.
func Chain(chain, state uint64) uint64 {
	var both [16]byte
	binary.LittleEndian.PutUint64(both[:], chain)
	binary.LittleEndian.PutUint64(both[8:], state)
	return xxh3.Hash(both[:])
}

// Checked reports whether the state after frame f is hashed, when one frame in
// every is.
func Checked(f tandem.Frame, every int) bool {
	return every == 1 || (f+1)%tandem.Frame(every) == 0
}
