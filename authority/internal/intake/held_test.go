package intake

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
)

func TestTheLateEndOfAPressThatWasLetGoIsNoSecondOne(t *testing.T) {
	held, down := NewHeld(60, 0), []byte{1}
	take := func(first, end tandem.Frame) {
		for f := first; f < end; f++ {
			held.Take(f, down, func([]byte) bool { return true })
		}
	}
	framesDown := func(frames int, interrupted bool) (count int) {
		for range frames {
			data, _ := held.Pick(interrupted)
			count += len(data)
		}
		return count
	}
	take(0, 1)
	assert.Equal(t, 10, framesDown(10, false))
	assert.Zero(t, framesDown(5, true))
	take(1, 3)
	held.Skip(3, 18)
	assert.Zero(t, framesDown(5, false))
	take(18, 19)
	assert.Equal(t, 1, framesDown(1, false), "a button that is still down is pressed anew, even if that is late")
}
