package ladder

import (
	"errors"

	"github.com/tandem/tandem/ladder/internal/call"
)

// Error is a ladder's refusal. Its text is safe to print.
type Error struct {
	Status int    // of HTTP
	Code   string // such as "name-taken"; the guide lists them
	Detail string // the cause, for people
}

func (e *Error) Error() string { return e.Detail }

// Is makes an Error equal to any with its Code, such as those below.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// The refusals that a game has most reason to tell apart, with errors.Is.
var (
	ErrNameTaken  error = &Error{409, "name-taken", "the name is taken"}
	ErrWrongLogin error = &Error{401, "wrong-login", "the name or the password is wrong"}
	ErrSignedOut  error = &Error{401, "signed-out", "this client is not signed in"}
	ErrBanned     error = &Error{403, "banned", "the account is banned"}
	ErrNotFound   error = &Error{404, "not-found", "there is no such thing"}
	// ErrOtherTicket means that the account is in another queue or party; see [Client.Follow].
	ErrOtherTicket error = &Error{409, "other-ticket", "the account has another ticket"}
	ErrCoolingDown error = &Error{429, "cooling-down", "the player has let too many matches down"}
	ErrTooOften    error = &Error{429, "too-often", "there have been too many requests"}
)

func public(err error) error {
	if refusal, ok := errors.AsType[*call.Refusal](err); ok {
		return &Error{refusal.Status, refusal.Code, refusal.Detail}
	}
	return err
}
