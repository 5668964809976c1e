package bubble

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// Under -race this crashes in a plain synctest.Test.
func TestTimersThatFireTogetherKeepTime(t *testing.T) {
	processors := runtime.GOMAXPROCS(0)
	Test(t, func(t *testing.T) {
		began := time.Now()
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				for i := range 5000 {
					<-time.After(time.Duration(i % 2))
					time.AfterFunc(0, func() {})
				}
			})
		}
		all.Wait()
		assert.Equal(t, 2500*time.Nanosecond, time.Since(began))
	})
	assert.Equal(t, processors, runtime.GOMAXPROCS(0))
}
