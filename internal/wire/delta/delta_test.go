package delta

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func roundTrip(t require.TestingT, base, target []byte) int {
	changes := Append(nil, base, target)
	got, err := Apply(base, changes, len(target))
	require.NoError(t, err)
	require.True(t, bytes.Equal(target, got))
	return len(changes)
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		similar := rapid.SliceOfN(rapid.ByteRange(0, 1), 0, 200)
		roundTrip(t, similar.Draw(t, "base"), similar.Draw(t, "target"))
	})
}

func TestAListThatChangesSizeCostsLittle(t *testing.T) {
	base := make([]byte, 10_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(base)
	grown := slices.Insert(slices.Clone(base), 3000, 1, 2, 3)
	require.Less(t, roundTrip(t, base, grown), 16)
	require.Less(t, roundTrip(t, grown, base), 16)
}

func FuzzApply(f *testing.F) {
	f.Add([]byte("a base of some size"), Append(nil, []byte("a base of some size"), []byte("a base, of some size")))
	f.Fuzz(func(t *testing.T, base, changes []byte) {
		target, _ := Apply(base, changes, 100)
		require.LessOrEqual(t, cap(target), 100)
		roundTrip(t, base, changes)
	})
}
