// Package wait has the small ways in which goroutines wait and wake each other.
package wait

import (
	"context"
	"time"
)

// Sleep waits for d or until ctx ends, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// Nudge wakes whoever reads c, without blocking. With a buffer of one, nudges that
// come before the reader does count as one, and none is lost.
func Nudge(c chan<- struct{}) { TrySend(c, struct{}{}) }

// TrySend sends value if that does not block, and reports whether it did.
func TrySend[T any](c chan<- T, value T) bool {
	select {
	case c <- value:
		return true
	default:
		return false
	}
}
