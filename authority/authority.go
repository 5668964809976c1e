// Package authority runs the true game on one server, for games that cannot be
// deterministic or cannot trust a client. Clients send only what they intend. They
// get the state as deltas, and run the same Step ahead of it, so that their own
// moves show at once.
//
// The [Server] and the [Client] are driven as a session of any other mode is:
//
//	for now := range time.Tick(time.Second / 60) {
//		if err := s.Update(now); err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//	}
//
// Neither owns a socket, clock or goroutine, or is safe for concurrent use. The
// game and the Config's functions may call their methods during Update, except
// for Update and Close.
//
// A client draws its own player from the predicted game, and everything else from
// a [Buffer] at [Client.Viewed], which is a little in the past. For shots to hit
// what was drawn, put [Client.Lag] into the input and keep a [History] in the state.
package authority

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
)

// ErrFull means that the server has no seat for this client. It is also a
// [tandem.ErrRefused].
var ErrFull = fmt.Errorf("%w: the server is full", tandem.ErrRefused)

// Stats are a server's or a client's figures. Counts are totals.
type Stats struct {
	// On a client, a rollback is a snapshot that differed from the prediction.
	tandem.Stats

	Snapshots     int64 // sent, or received
	SnapshotBytes int64 // their size as deltas
	StateBytes    int64 // their size as whole states

	// On a server.
	LateInputs      int64 // frames on which a client's input had to be replaced
	RefusedInputs   int64 // copies that were not allowed, too early, or unlike the first
	RefusedCommands int64

	// On a client with a Position.
	Corrections                    int64   // rollbacks that moved the player
	TotalCorrection, MaxCorrection float64 // how far
}

// patience holds the timeouts that both ends have.
type patience struct{ interrupt, drop time.Duration }

func newPatience(interrupt, drop time.Duration) (patience, error) {
	if interrupt < 0 || drop < 0 {
		return patience{}, errors.New("InterruptAfter and DropAfter must not be negative")
	}
	return patience{cmp.Or(interrupt, 500*time.Millisecond), cmp.Or(drop, 5*time.Second)}, nil
}

func within(what string, got, least, most int) error {
	if got < least || got > most {
		return &tandem.LimitError{What: what, Got: got, Min: least, Max: most}
	}
	return nil
}

// checkSubmit says whether a command may join those that are waiting.
func checkSubmit(command []byte, waiting, waitingBytes int) error {
	if err := within("size of a command", len(command), 0, tandem.MaxCommand); err != nil {
		return err
	}
	if waiting >= tandem.MaxWaitingCommands || waitingBytes+len(command) > tandem.MaxWaitingBytes {
		return tandem.ErrBusy
	}
	return nil
}

func notLocal(p tandem.Player) error { return fmt.Errorf("player %d is not a local player", p) }

// readInput calls a Config's Input, which may be nil.
func readInput(input func(tandem.Player, tandem.Frame, []byte) []byte, p tandem.Player, f tandem.Frame, dst []byte) ([]byte, error) {
	if input == nil {
		return nil, nil
	}
	data := input(p, f, dst[:0])
	return append(dst[:0], data...), within("size of an input", len(data), 0, tandem.MaxInput)
}

// orNil makes empty data look as it does in a replay.
func orNil(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return data
}
