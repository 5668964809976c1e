package inputbuf

import "github.com/tandem/tandem"

// Predictor guesses a player's held input. last is the newest real one, which is
// age frames older than the frame in question, and must not be changed or kept.
// The guess is appended to dst.
//
// Peers need not guess alike: a wrong guess costs a rollback, never a desync.
type Predictor func(p tandem.Player, last []byte, age int, dst []byte) []byte

// RepeatLast is the default [Predictor]: players keep holding what they held.
func RepeatLast(_ tandem.Player, last []byte, _ int, dst []byte) []byte {
	return append(dst, last...)
}
