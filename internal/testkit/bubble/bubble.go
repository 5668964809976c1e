// Package bubble runs tests in the virtual time of testing/synctest.
package bubble

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
)

var alone sync.Mutex

// Test is [synctest.Test], on one processor if the race detector is on. In Go 1.26 a bubble's
// timers share one context of the detector, which crashes when two fire at once (golang/go#78156).
func Test(t *testing.T, test func(*testing.T)) {
	t.Helper()
	if detectsRaces {
		alone.Lock()
		defer alone.Unlock()
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	synctest.Test(t, test)
}
