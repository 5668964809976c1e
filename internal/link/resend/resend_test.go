package resend

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
)

func TestOnlyAnOverdueAcknowledgementRewinds(t *testing.T) {
	for _, c := range []struct {
		acked, want tandem.Frame
		dueBefore   time.Duration
	}{{4, 9, 1}, {5, 9, 2}, {4, 0, 2}, {5, 0, 3}, {9, 9, 3}} {
		l := New(1)
		for i, end := range []tandem.Frame{5, 9} {
			l.Sent(0, end)
			l.Expect(end, time.Duration(1+i))
		}
		assert.EqualValues(t, 5, l.End(0, 1))
		l.BeginRound(c.acked, c.dueBefore, 3)
		assert.Equal(t, c.want, l.End(0, 0), "%+v", c)
		assert.Equal(t, c.want == 0, l.Depth(0, 1, 4) == 1, "%+v", c)
	}
}

func TestTheDepthFollowsTheLoss(t *testing.T) {
	for loss, want := range map[float64]int{0: 0, 0.001: 0, 0.02: 1, 0.1: 2, 0.5: MaxDepth} {
		assert.Equal(t, want, New(1).Depth(loss, 1, 0), loss)
	}
}
