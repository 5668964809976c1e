package rng_test

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

var _ rand.Source = (*rng.Rand)(nil)

func draws(r rng.Rand, n int) []uint64 {
	out := make([]uint64, n)
	for i := range out {
		out[i] = r.Uint64()
	}
	return out
}

func shuffled(r *rng.Rand, n int) []int {
	deck := make([]int, n)
	for i := range deck {
		deck[i] = i
	}
	r.Shuffle(n, func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

func TestPublishedVectors(t *testing.T) {
	var r rng.Rand
	require.NoError(t, r.UnmarshalBinary([]byte{0: 1, 8: 2, 16: 3, 24: 4, 31: 0}))
	assert.Equal(t, []uint64{11520, 0, 1509978240, 1215971899390074240}, draws(r, 4), "xoshiro256**")

	state, err := rng.New(1477776061723855037).MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, uint64(1985237415132408290), binary.LittleEndian.Uint64(state), "SplitMix64")
	assert.Equal(t, uint64(2979275885539914483), binary.LittleEndian.Uint64(state[8:]), "SplitMix64")
}

// A change that alters one of these values breaks recorded replays.
func TestDrawsAreFrozen(t *testing.T) {
	r := rng.New(42)
	assert.Equal(t, uint64(1546998764402558742), r.Uint64())
	assert.Equal(t, -3, r.Range(-10, 10))
	assert.Equal(t, fixed.Num(44567), r.Fixed())
	assert.Equal(t, fixed.Num(1824042310), r.FixedRange(fixed.Min, fixed.Max))
	assert.Equal(t, []int{0, 1, 4, 2, 3, 5}, shuffled(&r, 6))
	assert.Equal(t, 3, r.Weighted([]uint32{10, 0, 30, 60}))
	for _, want := range []uint64{2681029139591840946, 7388145106668446555, 8095973720557042685, 7852687488934748778} {
		assert.Equal(t, want, r.Uint64N(1<<63+1)) // half of these draws are rejected
	}
	assert.Equal(t, []uint64{16864174147776250571, 17691197725724412885, 16784414638634906925}, draws(rng.Stream(42, 7), 3))
}

func TestZeroValueDrawsAsSeedZero(t *testing.T) {
	assert.Equal(t, draws(rng.New(0), 8), draws(rng.Rand{}, 8))
}

func TestOddArgumentsTakeOneDraw(t *testing.T) {
	r := rng.New(1)
	assert.Zero(t, r.Uint64N(0))
	assert.Zero(t, r.IntN(math.MinInt))
	assert.Equal(t, 5, r.Range(5, 5))
	assert.Equal(t, math.MaxInt, r.Range(math.MaxInt, math.MinInt))
	assert.Equal(t, fixed.One, r.FixedRange(fixed.One, 0))
	assert.False(t, r.Chance(0))
	assert.True(t, r.Chance(fixed.One))
	assert.Equal(t, -1, r.Weighted(nil))
	assert.Equal(t, -1, r.Weighted([]uint32{0, 0}))
	for _, n := range []int{math.MinInt, 0, 1} {
		r.Shuffle(n, nil) // takes none
	}
	assert.Equal(t, draws(rng.New(1), 10)[9], r.Uint64())
}

func TestRangeStaysInBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rng.New(rapid.Uint64().Draw(t, "seed"))
		lo := rapid.IntMax(math.MaxInt-1).Draw(t, "lo")
		hi := rapid.IntMin(lo+1).Draw(t, "hi")
		got := r.Range(lo, hi)
		require.True(t, lo <= got && got < hi, "got %d", got)
	})
}

func TestDistributions(t *testing.T) {
	r := rng.New(2)
	third := []float64{1. / 3, 1. / 3, 1. / 3}
	for _, c := range []struct {
		name    string
		outcome func() int
		odds    []float64
	}{
		// At this size a plain modulo favours low results, and a plain multiply every third.
		{"Uint64N high", func() int { return int(r.Uint64N(3<<62) >> 62) }, third},
		{"Uint64N low", func() int { return int(r.Uint64N(3<<62) % 3) }, third},
		{"Shuffle", func() int { d := shuffled(&r, 3); return 2*d[0] + (d[1]-d[0]+2)%3 }, []float64{1. / 6, 1. / 6, 1. / 6, 1. / 6, 1. / 6, 1. / 6}},
		{"Weighted", func() int { return r.Weighted([]uint32{1 << 30, 0, 3 << 30}) }, []float64{0.25, 0, 0.75}},
		{"Chance", func() int { return map[bool]int{true: 1}[r.Chance(fixed.One/8)] }, []float64{0.875, 0.125}},
	} {
		const trials = 60_000
		counts := make([]int, len(c.odds))
		for range trials {
			counts[c.outcome()]++
		}
		for i, p := range c.odds {
			assert.InDelta(t, p*trials, counts[i], 4*math.Sqrt(trials*p*(1-p)), "%s, outcome %d", c.name, i)
		}
	}
}

func TestNearbyStreamsAreUnrelated(t *testing.T) {
	const size, length = 32, 4
	seen := map[uint64]bool{}
	differingBits := 0
	for seed := range uint64(size) {
		previous := draws(rng.New(seed), length)
		for id := range uint64(size) {
			current := draws(rng.Stream(seed, id), length)
			for i, value := range current {
				seen[value] = true
				differingBits += bits.OnesCount64(value ^ previous[i])
			}
			previous = current
		}
	}
	assert.Equal(t, size*size*length, len(seen))
	assert.InDelta(t, 32, float64(differingBits)/(size*size*length), 0.25)
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(make([]byte, 31))
	f.Add(make([]byte, 32))
	f.Add([]byte{0: 1, 31: 2})
	f.Fuzz(func(t *testing.T, data []byte) {
		r := rng.New(3)
		err := r.UnmarshalBinary(data)
		if len(data) != 32 {
			require.ErrorContains(t, err, "want 32")
			require.Equal(t, rng.New(3), r)
			return
		}
		require.NoError(t, err)
		again, err := r.MarshalBinary()
		require.NoError(t, err)
		require.Equal(t, data, again)
		require.Less(t, r.IntN(3), 3)
	})
}
