package gamecall

import (
	"fmt"
	"runtime"
)

const maxStackDepth = 32

// PanicError is a panic of the game's code. It does not unwrap to Cause, so that a
// game cannot pass its panic off as one of Tandem's errors.
type PanicError struct {
	Cause any       // what was given to panic
	Stack []uintptr // the innermost calls, for [runtime.CallersFrames]
}

func (e *PanicError) Error() string { return fmt.Sprintf("the game panicked: %v", e.Cause) }

// Catch runs call, and returns its panic or nil. It is for game code that is given
// bytes from a file or a peer. It allocates only after a panic.
func Catch(call func()) (panicked *PanicError) {
	defer func() {
		if cause := recover(); cause != nil {
			const skipped = 2 // Callers and this function
			stack := make([]uintptr, maxStackDepth)
			panicked = &PanicError{Cause: cause, Stack: stack[:runtime.Callers(skipped, stack)]}
		}
	}()
	call()
	return nil
}

// Guard is [Catch] for a call that can fail. It returns call's error as it is, or
// else a [*PanicError].
func Guard(call func() error) (err error) {
	if panicked := Catch(func() { err = call() }); panicked != nil {
		return panicked
	}
	return err
}
