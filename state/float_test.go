package state

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
)

func floatCodecOf[T any](t testing.TB) *Codec[T] {
	t.Helper()
	codec, err := NewFloatCodec[T]()
	require.NoError(t, err)
	return codec
}

type metres float32

func (m metres) String() string { return fmt.Sprintf("%g m", float32(m)) }

type flight struct {
	Speed  float32
	Height float64
	Range  metres
}

func (f *flight) Step(*tandem.Tick) { f.Height += 0.5 }

func TestFloatEncodingIsPinned(t *testing.T) {
	encoded := floatCodecOf[flight](t).Append(nil, &flight{1.5, math.Copysign(0, -1), -2})
	assert.Equal(t, unhex(t, "0000c03f"+"00000000"+"0000000000000080"+"000000c0"+"00000000"), encoded)
	assert.Equal(t, unhex(t, sampleHex), floatCodecOf[world](t).Append(nil, new(sample())), "other types are as ever")
}

// mixed is saved in each way that there is: as a block, under a mask, and field by field.
type mixed[Narrow, Wide any] struct {
	Block  [2]Narrow
	Masked [2]struct {
		On bool
		V  Wide
	}
	Name string
	List []Wide
}

func TestAFloatIsSavedAsTheIntegerWithItsBits(t *testing.T) {
	floats, integers := floatCodecOf[mixed[float32, float64]](t), codecOf[mixed[uint32, uint64]](t)
	// -0, infinity, a signalling NaN and a negative quiet one
	odd32 := rapid.SampledFrom([]uint32{1 << 31, 0x7f800000, 0x7f800001, 0xffc00123})
	odd64 := rapid.SampledFrom([]uint64{1 << 63, 0x7ff << 52, 0x7ff<<52 | 1, 0xfff8<<48 | 0x123})
	rapid.Check(t, func(t *rapid.T) {
		var bits mixed[uint32, uint64]
		bits.Block[1] = rapid.OneOf(odd32, rapid.Uint32()).Draw(t, "narrow")
		bits.List = rapid.SliceOfN(rapid.OneOf(odd64, rapid.Uint64()), 1, 4).Draw(t, "wide")
		bits.Masked[1].V = bits.List[0]
		encoded := integers.Append(nil, &bits)

		var value mixed[float32, float64]
		require.NoError(t, floats.Load(&value, encoded))
		assert.Equal(t, bits.Block[1], math.Float32bits(value.Block[1]))
		assert.Equal(t, bits.List[0], math.Float64bits(value.Masked[1].V))
		assert.Equal(t, encoded, floats.Append(nil, &value))
	})
}

func TestFieldsShowFloatsAsNumbers(t *testing.T) {
	codec := floatCodecOf[flight](t)
	shown := func(f flight) (values []string) {
		for field := range codec.Fields(codec.Append(nil, &f), 0) {
			values = append(values, field.Value)
		}
		return values
	}
	assert.Equal(t, []string{"0.1", "-0", "3 m"}, shown(flight{0.1, math.Copysign(0, -1), 3}))
	assert.Equal(t, []string{"NaN(0x7fc00001)", "-Inf", "0 m"}, shown(flight{math.Float32frombits(0x7fc00001), math.Inf(-1), 0}))
}

func TestOnlyAFloatGameTakesFloatsAndIsInexact(t *testing.T) {
	_, err := Game(new(flight))
	assert.ErrorContains(t, err, "flight.Speed (float32)")
	assert.ErrorContains(t, err, "state.FloatGame")
	assert.ErrorContains(t, setUpError[[]float64](), "NewFloatCodec")
	_, err = NewFloatCodec[complex64]()
	assert.ErrorContains(t, err, "complex")
	_, err = FloatGame(nil)
	assert.ErrorContains(t, err, "FloatGame needs a pointer")

	exact, err := Game(new(world))
	require.NoError(t, err)
	assert.NotImplements(t, (*tandem.Inexact)(nil), exact)

	game, err := FloatGame(new(flight))
	require.NoError(t, err)
	assert.Implements(t, (*tandem.Inexact)(nil), game)
	assert.Implements(t, (*tandem.Inspector)(nil), game)
	game.Step(nil)
	saved := game.AppendState(nil)
	game.Step(nil)
	require.NoError(t, game.LoadState(saved))
	inside, _ := tandem.As[*flight](game)
	assert.Equal(t, &flight{Height: 0.5}, inside)
}
