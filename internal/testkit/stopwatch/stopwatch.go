// Package stopwatch times two pieces of work against each other, for benchmarks.
package stopwatch

import (
	"testing"
	"time"
)

// Race runs first and second in turn and returns the best time of each. Their
// ratio holds on a busy machine, if each is shorter than a scheduler's time slice.
func Race(b *testing.B, first, second func()) (firstTime, secondTime time.Duration) {
	firstTime, secondTime = time.Hour, time.Hour
	for b.Loop() {
		firstTime = min(firstTime, Time(first))
		secondTime = min(secondTime, Time(second))
	}
	return firstTime, secondTime
}

// Time returns how long work takes.
func Time(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
