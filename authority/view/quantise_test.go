package view_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/authority/view"
)

var nan, inf = math.NaN(), math.Inf(1)

func errorOf[T any](_ T, err error) error { return err }

func TestRangeIsWithinHalfAStep(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(checkRange[float32](1<<22-2, 0x1p-23)))
	t.Run("float64", rapid.MakeCheck(checkRange[float64](1<<31-2, 0x1p-51)))
}

func checkRange[F float32 | float64](maxSteps, precision float64) func(*rapid.T) {
	return func(t *rapid.T) {
		step := F(rapid.Float64Range(1e-6, 1e6).Draw(t, "step"))
		ends := rapid.Float64Range(-maxSteps, maxSteps)
		a, b := F(ends.Draw(t, "a")*float64(step)), F(ends.Draw(t, "b")*float64(step))
		low, high := min(a, b), max(a, b)
		r, err := view.NewRange[F, int32](low, high, step)
		require.NoError(t, err)

		x := F(rapid.OneOf(rapid.Float64Range(float64(low), float64(high)), rapid.Float64()).Draw(t, "x"))
		rounded, want := r.Round(x), float64(min(max(x, low), high))
		assert.InDelta(t, want, float64(rounded), float64(step)/2+(math.Abs(want)+float64(step))*precision)
		assert.Equal(t, rounded, r.Round(rounded))
		assert.Equal(t, r.Pack(x), r.Pack(rounded))
		stray := r.Unpack(rapid.Int32().Draw(t, "steps"))
		assert.True(t, r.Round(low) <= stray && stray <= r.Round(high))
	}
}

func TestRangeOfOddValues(t *testing.T) {
	r := must(view.NewRange[float64, int8](-32, 31.75, 0.25))
	for x, want := range map[float64]int8{nan: 0, inf: 127, -inf: -128, 1e300: 127, -0.01: 0, 1.13: 5} {
		assert.Equal(t, want, r.Pack(x), "%v", x)
	}
	assert.Zero(t, math.Float64bits(r.Round(-0.01)))
	assert.Zero(t, math.Float64bits(must(view.NewRange[float64, int8](-0.1, 9, 1)).Round(-5)))
	assert.Zero(t, math.Float64bits(r.Round(math.Pi))<<24, "the low five bytes")
	assert.Equal(t, 10.0, must(view.NewRange[float64, uint8](10, 20, 1)).Round(nan))
	assert.Zero(t, view.Range[float64, int8]{}.Round(5))
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, err := range map[string]error{
		"the step is 0":                       errorOf(view.NewRange[float64, int16](0, 1, 0)),
		"the step is NaN":                     errorOf(view.NewRange[float64, int16](0, 1, nan)),
		"the range is 2 to 1":                 errorOf(view.NewRange[float64, int16](2, 1, 1)),
		"the range is 0 to +Inf":              errorOf(view.NewRange[float64, int16](0, inf, 1)),
		"32768 steps of 1, which int16":       errorOf(view.NewRange[float64, int16](0, 32768, 1)),
		"-1 steps of 1, which uint8":          errorOf(view.NewRange[float64, uint8](-1, 1, 1)),
		"float32 is too coarse":               errorOf(view.NewRange[float32, int32](0, 1e5, 0.001)),
		"a turn is NaN":                       errorOf(view.NewCircle[float64, uint8](nan, 8)),
		"uint8 has 1 to 8 bits, not 9":        errorOf(view.NewCircle[float64, uint8](360, 9)),
		"uint16 has 1 to 16 bits, not 0":      errorOf(view.NewCircle[float64, uint16](360, 0)),
		"radii are 2 to enter and 1 to leave": errorOf(view.NewNear(2, 1)),
		"radii are NaN":                       errorOf(view.NewNear(nan, 1)),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestCircleIsWithinHalfAStep(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(checkCircle[float32]))
	t.Run("float64", rapid.MakeCheck(checkCircle[float64]))
}

func checkCircle[F float32 | float64](t *rapid.T) {
	turn, bits := rapid.SampledFrom([]F{1, 2 * math.Pi, 360}).Draw(t, "turn"), rapid.IntRange(1, 16).Draw(t, "bits")
	c := must(view.NewCircle[F, uint16](turn, bits))
	apart := func(a, b F) float64 { return math.Abs(math.Remainder(float64(a)-float64(b), float64(turn))) }
	slack := float64(turn) * 1e-7

	angles := rapid.Float64Range(-1e4, 1e4)
	angle := F(angles.Draw(t, "angle"))
	rounded := c.Round(angle)
	assert.LessOrEqual(t, apart(angle, rounded), math.Ldexp(float64(turn), -bits-1)+slack)
	assert.True(t, -turn/2 <= rounded && rounded < turn/2)
	assert.Equal(t, rounded, c.Round(rounded))
	direction := rapid.Uint16().Draw(t, "direction")
	assert.Equal(t, direction&(1<<bits-1), c.Pack(c.Unpack(direction)))

	to, fraction := F(angles.Draw(t, "to")), rapid.Float64Range(0, 1).Draw(t, "fraction")
	between := c.Lerp(angle, to, fraction)
	assert.InDelta(t, apart(angle, to)*fraction, apart(angle, between), slack)
	assert.InDelta(t, apart(angle, to)*(1-fraction), apart(between, to), slack)
}

func TestCircleOfOddValues(t *testing.T) {
	c := must(view.NewCircle[float64, uint8](360, 8))
	for angle, want := range map[float64]float64{nan: 0, inf: 0, -inf: 0, 180: -180, 179.9: -180, 359.9: 0, -450: -90, 0x1p900 * 360: 0} {
		assert.Equal(t, want, c.Round(angle), "%v", angle)
	}
	assert.Equal(t, -150.0, c.Lerp(170, -170, 2), "extrapolating")
	assert.Equal(t, 5.0, c.Lerp(nan, 10, 0.5))
	assert.Zero(t, c.Lerp(10, 20, inf))
	assert.Zero(t, view.Circle[float64, uint8]{}.Round(5))
}
