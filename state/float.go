package state

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tandem/tandem"
)

// FloatGame is [Game] for a world that may also hold float32 and float64. The result
// is a [tandem.Inexact]: package authority runs it, and the peer-to-peer modes refuse it.
func FloatGame(world tandem.Stepper) (tandem.Game, error) {
	g, err := newGame("FloatGame", world, takeFloats)
	if err != nil {
		return nil, err
	}
	return floatGame{g}, nil
}

type floatGame struct{ *game }

func (floatGame) Inexact() {}

// NewFloatCodec is [NewCodec] for a T that may also hold float32 and float64. Each
// keeps its exact bits, those of -0 and of any NaN included.
func NewFloatCodec[T any]() (*Codec[T], error) { return newCodec[T](takeFloats) }

// formatFloat gives different text for different bits, or a report could show two equal sides.
func formatFloat(bits uint64, size int) string {
	value := math.Float64frombits(bits)
	if size == 4 {
		value = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(value) {
		return fmt.Sprintf("NaN(%#x)", bits)
	}
	return strconv.FormatFloat(value, 'g', -1, 8*size)
}
