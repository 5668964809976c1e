//go:build unix

package stopwatch

import (
	"syscall"
	"time"
)

// CPUTime returns the processor time that the process spends during work, which
// unlike the wall clock stands still while other programs run.
func CPUTime(work func()) time.Duration {
	start := spent()
	work()
	return spent() - start
}

func spent() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err) // only for a bad argument
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
