package state

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

type mood uint8

func (m mood) String() string { return [...]string{"calm", "\x1b[31mangry"}[m] }

type unit struct {
	Mood  mood
	X     int32
	alive bool
}

type column[T any] struct{ values []T }

type world struct {
	Frame  int
	Name   string
	Units  [2]unit
	Scores column[int16]
	Spare  []uint
	Zoom   float64 `state:"-"`
	_      int64
}

func (w *world) Step(*tandem.Tick) { w.Frame++ }
func (w *world) Over() bool        { return w.Frame > 0 }

func sample() world {
	return world{Frame: -2, Name: "a\n", Units: [2]unit{{0, 0x01020304, true}, {1, -1, false}}, Scores: column[int16]{[]int16{-3}}}
}

const sampleHex = "feffffffffffffff" + "02000000610a" +
	"00000000" + "04030201" + "01000000" + "01000000" + "ffffffff" + "00000000" +
	"01000000fdff" + "ffffffff"

func codecOf[T any](t testing.TB) *Codec[T] {
	t.Helper()
	codec, err := NewCodec[T]()
	require.NoError(t, err)
	return codec
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

func TestEncodingIsPinned(t *testing.T) {
	codec, want := codecOf[world](t), sample()
	want.Zoom = 2
	assert.Equal(t, "aa"+sampleHex, hex.EncodeToString(codec.Append([]byte{0xAA}, &want)))

	got := world{Zoom: 2, Spare: []uint{1}}
	src := unhex(t, sampleHex)
	require.NoError(t, codec.Load(&got, src))
	clear(src)
	assert.Equal(t, want, got)
}

func TestGameWrapsTheWorld(t *testing.T) {
	w := new(world)
	game, err := Game(w)
	require.NoError(t, err)
	start := game.AppendState(nil)
	finisher, ok := tandem.As[tandem.Finisher](game)
	require.True(t, ok)
	game.Step(&tandem.Tick{})
	assert.True(t, finisher.Over())
	require.NoError(t, game.LoadState(start))
	assert.False(t, finisher.Over())
}

type byValue struct{}

func (byValue) Step(*tandem.Tick) {}

func TestGameNeedsAPointer(t *testing.T) {
	for _, w := range []tandem.Stepper{nil, byValue{}, (*world)(nil)} {
		_, err := Game(w)
		assert.ErrorContains(t, err, "needs a pointer")
	}
}

func setUpError[T any]() error {
	_, err := NewCodec[T]()
	return err
}

func TestUnsupportedTypesAreNamed(t *testing.T) {
	type ship struct{ Parts [2]struct{ mass float32 } }
	type fleet struct{ Ships []ship }
	type cache struct {
		Sprite *int `state:"-"`
	}
	type typo struct {
		X int `state:"skip"`
	}
	for want, err := range map[string]error{
		"fleet.Ships[].Parts[].mass (float32)": setUpError[fleet](),
		".M (map[int]int)":                     setUpError[struct{ M map[int]int }](),
		".P (*int)":                            setUpError[struct{ P *int }](),
		".E (error)":                           setUpError[struct{ E error }](),
		".F (func())":                          setUpError[struct{ F func() }](),
		".U (uintptr)":                         setUpError[struct{ U uintptr }](),
		".When.loc (*time.Location)":           setUpError[struct{ When time.Time }](),
		"elements is left out":                 setUpError[[]cache](),
		`typo.X has the tag state:"skip"`:      setUpError[typo](),
		"over the limit":                       setUpError[[tandem.MaxState/8 + 1]int](),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestIntsBeyond32Bits(t *testing.T) {
	var n int
	err := codecOf[int](t).Load(&n, unhex(t, "0000008000000000"))
	if strconv.IntSize == 32 {
		assert.ErrorContains(t, err, "32-bit")
	} else {
		require.NoError(t, err)
		assert.EqualValues(t, int64(1<<31), n)
	}
	u := uint(math.MaxUint32)
	assert.Equal(t, unhex(t, "ffffffff00000000"), codecOf[uint](t).Append(nil, &u))
}

func TestFieldsNameEveryByte(t *testing.T) {
	codec, src := codecOf[world](t), unhex(t, sampleHex)
	want := []tandem.Field{
		{Path: "Frame", Offset: 0, Size: 8, Value: "-2"},
		{Path: "Name", Offset: 8, Size: 6, Value: `"a\n"`},
		{Path: "Units[0].Mood", Offset: 14, Size: 4, Value: "calm"},
		{Path: "Units[0].X", Offset: 18, Size: 4, Value: "16909060"},
		{Path: "Units[0].alive", Offset: 22, Size: 4, Value: "true"},
		{Path: "Units[1].Mood", Offset: 26, Size: 4, Value: `"\x1b[31mangry"`},
		{Path: "Units[1].X", Offset: 30, Size: 4, Value: "-1"},
		{Path: "Units[1].alive", Offset: 34, Size: 4, Value: "false"},
		{Path: "len(Scores.values)", Offset: 38, Size: 4, Value: "1"},
		{Path: "Scores.values[0]", Offset: 42, Size: 2, Value: "-3"},
		{Path: "len(Spare)", Offset: 44, Size: 4, Value: "nil"},
	}
	for i, field := range want {
		for offset := field.Offset; offset < field.Offset+field.Size; offset++ {
			assert.Equal(t, want[i:], slices.Collect(codec.Fields(src, offset)), "from %d", offset)
			assert.Len(t, slices.Collect(codec.Fields(src[:offset], 0)), i, "cut at %d", offset)
		}
	}
	assert.Empty(t, slices.Collect(codec.Fields(src, math.MaxInt)))
	assert.Equal(t, want, slices.Collect(codec.Fields(src, math.MinInt)))
}

func TestFieldValuesAreSafe(t *testing.T) {
	offTheTable := slices.Collect(codecOf[mood](t).Fields([]byte{9}, 0))
	assert.Equal(t, "9", offTheTable[0].Value, "String panicked")

	codec, long := codecOf[string](t), strings.Repeat("x", 1000)
	fields := slices.Collect(codec.Fields(codec.Append(nil, &long), 0))
	assert.Equal(t, `"`+long[:maxPrinted]+`"... (1000 bytes)`, fields[0].Value)
}

func TestAStepOnAValueReceiverIsRefused(t *testing.T) {
	_, err := Game(&byValue{})
	require.ErrorContains(t, err, "value receiver")
}
