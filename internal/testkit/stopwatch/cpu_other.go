//go:build !unix

package stopwatch

import "time"

// CPUTime is [Time] where the system has no fine count of processor time.
func CPUTime(work func()) time.Duration { return Time(work) }
