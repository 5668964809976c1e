package smooth_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/smooth"
)

func Example() {
	offset := smooth.Offset{Fade: 100 * time.Millisecond, Snap: 50}
	x := 116.0 // it was 100 before the correction
	offset.Correct([3]float64{16})
	for range 5 {
		fmt.Printf("%.0f ", x+offset.Advance(25 * time.Millisecond)[0])
	}
	// Output: 107 112 115 116 116
}

func TestTheFadeIsAlikeAtAnyFrameRate(t *testing.T) {
	var slow, fast smooth.Offset
	slow.Correct([3]float64{1, 2, 3})
	fast.Correct([3]float64{1, 2, 3})
	assert.Equal(t, [3]float64{-1, -2, -3}, slow.Advance(-time.Second))
	for range 60 {
		fast.Correct([3]float64{})
		fast.Advance(time.Millisecond)
	}
	want, got := slow.Advance(60*time.Millisecond), fast.Advance(0)
	assert.InDeltaSlice(t, want[:], got[:], 1e-9)
	assert.NotZero(t, got)
	assert.Zero(t, fast.Advance(40*time.Millisecond))
}

func TestTooLargeAnOffsetSnaps(t *testing.T) {
	for _, second := range []float64{4.1, math.NaN(), math.Inf(1)} {
		offset := smooth.Offset{Snap: 5}
		offset.Correct([3]float64{3})
		assert.NotZero(t, offset.Advance(0))
		offset.Correct([3]float64{0, second})
		assert.Zero(t, offset.Advance(0))
	}
}
