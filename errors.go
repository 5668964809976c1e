package tandem

import (
	"errors"
	"fmt"
)

var (
	// ErrEnded is how Update reports an orderly end: the match finished, or this
	// peer left or closed its session.
	ErrEnded = errors.New("the session has ended")
	// ErrDropped means that the others play on without this peer. It can return
	// only as a new session.
	ErrDropped = errors.New("dropped from the match")
	// ErrTimeout means that a peer which the session needs did not answer.
	ErrTimeout = errors.New("timed out")
	// ErrRefused means that a running match would not let this peer join or watch.
	ErrRefused = errors.New("refused")
	// ErrMatchOver means that this peer came to join or watch after the end. It is also an [ErrRefused].
	ErrMatchOver = fmt.Errorf("%w: the match is over", ErrRefused)
	// ErrNotAllowed means that the match's [Conduct] forbids a call.
	ErrNotAllowed = errors.New("not allowed in this match")
	// ErrTooLate is why a command for a chosen frame is refused, when it could not be there by then.
	ErrTooLate = errors.New("too late for its frame")
	// ErrBusy means that too many commands are waiting. Submit again after a few frames.
	ErrBusy = errors.New("too many commands are waiting")
)

// LimitError reports a value outside its allowed range.
type LimitError struct {
	What          string
	Got, Min, Max int
}

func (e *LimitError) Error() string {
	if e.Got > e.Max {
		return fmt.Sprintf("%s is %d, over the limit of %d", e.What, e.Got, e.Max)
	}
	return fmt.Sprintf("%s is %d, outside the limits of %d to %d", e.What, e.Got, e.Min, e.Max)
}

// MismatchError reports that another peer was set up for a different match.
type MismatchError struct {
	Peer          PeerID
	Field         string // "protocol", "game", "version", "rate", "seats", "seed", "setup", "starting state", ...
	Local, Remote string // the two values, safe to print
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("%s differs: %s here and %s on peer %d", e.Field, e.Local, e.Remote, e.Peer)
}
