package authority

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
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
	RefusedInputs   int64 // not allowed, too early, or unlike an earlier copy for the same frame
	RefusedCommands int64

	// On a client with a Position.
	Corrections                    int64   // rollbacks that moved the player
	TotalCorrection, MaxCorrection float64 // how far
}

// timeouts are a Config's InterruptAfter and DropAfter, with the defaults filled in.
type timeouts struct{ interrupt, drop time.Duration }

func newTimeouts(interrupt, drop time.Duration) (timeouts, error) {
	if interrupt < 0 || drop < 0 {
		return timeouts{}, errors.New("InterruptAfter and DropAfter must not be negative")
	}
	return timeouts{cmp.Or(interrupt, 500*time.Millisecond), cmp.Or(drop, 5*time.Second)}, nil
}

// checkSubmit says whether a command may join those that are waiting.
func checkSubmit(command []byte, waiting, waitingBytes int) error {
	if err := limit.Within("size of a command", len(command), 0, tandem.MaxCommand); err != nil {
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
	return append(dst[:0], data...), limit.Within("size of an input", len(data), 0, tandem.MaxInput)
}
