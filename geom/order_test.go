package geom

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// No result depends on the curve, only the speed.
func TestTheCurveStepsFromNeighbourToNeighbour(t *testing.T) {
	const axisBits, side = 6, 1 << 6
	var path [side * side]vec
	for i := range uint32(len(path)) {
		path[hilbert(i%side, i/side, axisBits)] = vec{int64(i % side), int64(i / side)}
	}
	for i := range path[1:] {
		step := path[i+1].sub(path[i])
		require.EqualValues(t, 1, abs(step.x)+abs(step.y), "step %d", i)
	}
}
