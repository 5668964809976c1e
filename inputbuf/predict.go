package inputbuf

import "github.com/tandem/tandem"

// Predictor guesses a player's held input. last is the newest real one, which is
// age frames older than the frame in question, and must not be changed or kept.
// The guess is appended to dst.
//
// A nil Predictor repeats last. Peers need not guess alike: a wrong guess
// costs a rollback, never a desync.
type Predictor func(p tandem.Player, last []byte, age int, dst []byte) []byte
