package delta

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func roundTrip(t require.TestingT, base, target []byte) int {
	changes := Append(nil, base, target)
	got, err := AppendTarget(nil, base, changes, len(target))
	require.NoError(t, err)
	require.True(t, bytes.Equal(target, got))
	require.LessOrEqual(t, len(changes), len(target)+len(target)/64+16)
	require.True(t, bytes.Equal(changes, Append([]byte("head"), base, target)[4:]), "it depends on base and target alone")
	return len(changes)
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		similar := rapid.SliceOfN(rapid.ByteRange(0, 1), 0, 200)
		roundTrip(t, similar.Draw(t, "base"), similar.Draw(t, "target"))
	})
}

func TestRoundTripOfPiecesOfTheBase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := noise(rapid.Byte().Draw(t, "seed"), rapid.IntRange(0, 20_000).Draw(t, "size"))
		most := rapid.SampledFrom([]byte{255, 40, 2}).Draw(t, "largest byte")
		for i, b := range base {
			if b > most {
				base[i] = 0
			}
		}
		var target []byte
		for range rapid.IntRange(0, 12).Draw(t, "pieces") {
			from := rapid.IntRange(0, len(base)).Draw(t, "from")
			to := rapid.IntRange(from, len(base)).Draw(t, "to")
			target = slices.Concat(target, base[from:to], rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "new"))
		}
		roundTrip(t, base, target)
	})
}

// Replays hold deltas, so these bytes, which docs/replay-format.md has too, must keep their meaning.
func TestTheDocumentedExample(t *testing.T) {
	changes := []byte{0x0e, 0x00, 0x08, 0x02, 'X', 'Y', 0x09, 0x03, 0x01, '-', 0x04, 0x01, '!'}
	target, err := AppendTarget([]byte("> "), []byte("abcdefghijkl"), changes, 14)
	require.NoError(t, err)
	require.Equal(t, "> abcdXYefgh-jk!", string(target))
}

func TestMalformedDeltasAreRefused(t *testing.T) {
	base := []byte("abcdefgh")
	for name, changes := range map[string][]byte{
		"empty":                  {},
		"cut":                    {8, 0},
		"over the limit":         append([]byte{21, 21}, make([]byte, 21)...),
		"a literal past the end": {1, 2, 0, 0},
		"a copy past the end":    {2, 0, 3 << 1},
		"an empty copy":          {1, 0, 0, 1, 0},
		"before the base":        {2, 0, 2<<1 | 1, 1},
		"after the base":         {2, 0, 2<<1 | 1, 7 << 1},
		"a huge shift":           binary.AppendVarint([]byte{2, 0, 2<<1 | 1}, math.MaxInt64),
		"followed by more":       {1, 1, 0, 0},
	} {
		kept, err := AppendTarget([]byte("kept"), base, changes, 20)
		assert.ErrorIs(t, err, ErrMalformed, name)
		assert.Equal(t, "kept", string(kept), name)
	}
	_, err := AppendTarget(nil, base, []byte{32, 0, 17, 0, 0, 17, 15, 0, 17, 15, 0, 17, 15}, 100)
	assert.ErrorIs(t, err, ErrMalformed, "the base four times over")
	_, err = AppendTarget(nil, base, []byte{0}, -1)
	assert.ErrorIs(t, err, ErrMalformed)
}

func FuzzApply(f *testing.F) {
	f.Add([]byte("a base of some size"), Append(nil, []byte("a base of some size"), []byte("a base, of some size")))
	long := noise(0, 300)
	f.Add(long, slices.Concat(long[200:], long[:150]))
	f.Add(long, Append(nil, long, slices.Concat(long[250:], long[:40])))
	f.Fuzz(func(t *testing.T, base, changes []byte) {
		target, err := AppendTarget(nil, base, changes, 100)
		require.LessOrEqual(t, cap(target), min(100, 2*len(base)+len(changes)))
		size, sizeErr := TargetSize(len(base), changes, 100)
		require.Equal(t, err, sizeErr)
		require.Len(t, target, size)
		roundTrip(t, base, changes)
	})
}
