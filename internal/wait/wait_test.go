package wait

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/internal/testkit/bubble"
)

func TestSleepEndsWithItsTimeOrItsContext(t *testing.T) {
	for _, c := range []struct {
		timeout, slept time.Duration
		live           bool
	}{
		{time.Hour, time.Minute, true},
		{time.Second, time.Second, false},
		{0, 0, false},
	} {
		bubble.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			start := time.Now()
			assert.Equal(t, c.live, Sleep(ctx, time.Minute))
			assert.Equal(t, c.slept, time.Since(start))
		})
	}
}

func TestNudgesCountAsOne(t *testing.T) {
	c := make(chan struct{}, 1)
	Nudge(c)
	Nudge(c)
	assert.Len(t, c, 1)
}

func TestTrySendKeepsTheFirstValue(t *testing.T) {
	c := make(chan int, 1)
	assert.True(t, TrySend(c, 1))
	assert.False(t, TrySend(c, 2))
	assert.Equal(t, 1, <-c)
}
