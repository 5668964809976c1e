package main

// #include "border.h"
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/turn"
)

type result = C.tandem_result

// codedError is an error whose result the library chooses itself.
type codedError struct {
	code result
	error
}

func (e codedError) Unwrap() error { return e.error }

func errorf(code result, format string, args ...any) error {
	return codedError{code, fmt.Errorf(format, args...)}
}

func badArgument(format string, args ...any) error {
	return errorf(C.TANDEM_ERROR_ARGUMENT, format, args...)
}

// blame gives a code to an error that has none, for a call that knows what those are about.
func blame(code result, err error) error {
	if resultOf(err) == C.TANDEM_ERROR_OTHER {
		return codedError{code, err}
	}
	return err
}

func blameArguments(err error) error { return blame(C.TANDEM_ERROR_ARGUMENT, err) }

// Two results that are no errors travel as such.
var (
	errNone    = errorf(C.TANDEM_NONE, "none")
	errPending = errorf(C.TANDEM_PENDING, "pending")
)

// causes is in order: an error may be several of them, and the first says most.
var causes = []struct {
	code result
	errs []error
}{
	{C.TANDEM_ENDED, []error{tandem.ErrEnded}},
	{C.TANDEM_ERROR_INCOMPLETE, []error{replay.ErrIncomplete}},
	{C.TANDEM_ERROR_CORRUPT, []error{replay.ErrCorrupt}},
	{C.TANDEM_ERROR_NEWER, []error{replay.ErrVersion}},
	{C.TANDEM_ERROR_DROPPED, []error{tandem.ErrDropped, p2p.ErrReplaced, p2p.ErrRemoved, transport.ErrReplaced}},
	{C.TANDEM_ERROR_MISMATCH, []error{p2p.ErrWrongGame, p2p.ErrWrongVersion, p2p.ErrWrongSettings}},
	{C.TANDEM_ERROR_FULL, []error{p2p.ErrRoomFull, transport.ErrFull, authority.ErrFull}},
	{C.TANDEM_ERROR_NO_ROOM, []error{p2p.ErrUnknownRoom, p2p.ErrRoomClosed, p2p.ErrRoomExpired}},
	{C.TANDEM_ERROR_CREDENTIAL, []error{p2p.ErrBadToken, transport.ErrWrongKey, authority.ErrTicket}},
	{C.TANDEM_ERROR_MATCH_OVER, []error{tandem.ErrMatchOver}},
	{C.TANDEM_ERROR_REFUSED, []error{tandem.ErrRefused}},
	{C.TANDEM_ERROR_SERVER_LOST, []error{p2p.ErrServerLost}},
	{C.TANDEM_ERROR_TIMEOUT, []error{tandem.ErrTimeout}},
	{C.TANDEM_ERROR_NO_OPPONENT, []error{p2p.ErrNoOpponent, p2p.ErrPeerLeft}},
	{C.TANDEM_ERROR_NOT_ALLOWED, []error{tandem.ErrNotAllowed, p2p.ErrNotOwner}},
	{C.TANDEM_ERROR_NOT_NOW, []error{p2p.ErrNoLobby, transport.ErrNotConnected}},
	{C.TANDEM_ERROR_TOO_LATE, []error{tandem.ErrTooLate}},
	{C.TANDEM_ERROR_NOT_TO_MOVE, []error{turn.ErrNotToMove}},
	{C.TANDEM_ERROR_UNSUPPORTED, []error{errors.ErrUnsupported}},
	{C.TANDEM_ERROR_BUSY, []error{tandem.ErrBusy}},
}

func resultOf(err error) result {
	if err == nil {
		return C.TANDEM_OK
	}
	if coded, ok := err.(codedError); ok { //nolint:errorlint // the outermost decides, and this path allocates nothing
		return coded.code
	}
	switch {
	case is[*replay.DivergedError](err):
		return C.TANDEM_ERROR_DIVERGED
	case is[*tandem.MismatchError](err):
		return C.TANDEM_ERROR_MISMATCH
	}
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	if joining, ok := errors.AsType[*p2p.JoinError](err); ok && joining.Stage == p2p.StageDial && !errors.Is(err, tandem.ErrRefused) {
		return C.TANDEM_ERROR_SERVER_LOST
	}
	for _, cause := range causes {
		for _, known := range cause.errs {
			if errors.Is(err, known) {
				return cause.code
			}
		}
	}
	switch {
	case is[*tandem.LimitError](err):
		return C.TANDEM_ERROR_LIMIT
	case is[*fs.PathError](err), is[*os.LinkError](err):
		return C.TANDEM_ERROR_FILE
	}
	return C.TANDEM_ERROR_OTHER
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// oneLine makes a text that may hold a peer's or a file's words safe to print.
func oneLine(text string) string { return rendezvous.Printable(strings.ReplaceAll(text, "\n", "; ")) }

// guard is around every export: it gives call's error, or its panic, to the calling thread.
func guard(call func() error) (code result) {
	defer func() {
		if cause := recover(); cause != nil {
			code = report(panicError(cause))
		}
	}()
	return report(call())
}

func panicError(cause any) error {
	if stopped, ok := cause.(gameStopped); ok {
		return stopped.error
	}
	return errorf(C.TANDEM_ERROR_INTERNAL, "a fault in Tandem: %v", cause)
}

func report(err error) result {
	code := resultOf(err)
	if code < 0 {
		text := oneLine(err.Error())
		C.border_error(code, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.size_t(len(text)))
	}
	return code
}
