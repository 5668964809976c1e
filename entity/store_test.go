package entity

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/state"
)

type world struct {
	Pool  Pool
	Store Store[int32]
	Grid  Grid
}

func TestAStoreAgreesWithAMapAcrossSnapshots(t *testing.T) {
	codec, err := state.NewCodec[world]()
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		var straight, loaded world
		model, given := map[ID]int32{}, []ID{None}
		t.Repeat(map[string]func(*rapid.T){
			"create": func(t *rapid.T) {
				id, value := straight.Pool.Create(), rapid.Int32().Draw(t, "value")
				require.Equal(t, id, loaded.Pool.Create())
				require.NotContains(t, given, id)
				require.True(t, straight.Store.Set(id, value) && loaded.Store.Set(id, value))
				model[id], given = value, append(given, id)
			},
			"destroy": func(t *rapid.T) {
				id := rapid.SampledFrom(given).Draw(t, "id")
				_, alive := model[id]
				for _, w := range []*world{&straight, &loaded} {
					require.Equal(t, alive, w.Pool.Destroy(id))
					require.Equal(t, alive, w.Store.Remove(id))
				}
				delete(model, id)
			},
			"load": func(t *rapid.T) { require.NoError(t, codec.Load(&loaded, codec.Append(nil, &straight))) },
			"": func(t *rapid.T) {
				require.Equal(t, codec.Append(nil, &straight), codec.Append(nil, &loaded))
				require.Equal(t, len(model), loaded.Store.Len())
				for _, id := range given {
					want, alive := model[id]
					got := loaded.Store.Get(id)
					require.True(t, alive == loaded.Pool.Alive(id) && alive == (got != nil) && (!alive || *got == want), id)
				}
			},
		})
	})
}

func TestSlotsAreReusedLastFreedFirstUntilTheyRunOutOfGenerations(t *testing.T) {
	p := Pool{generations: []uint32{1, 1, math.MaxUint32}}
	for slot, generation := range slices.Clone(p.generations) {
		require.True(t, p.Destroy(makeID(uint32(slot), generation)))
	}
	for _, want := range []string{"1v2", "0v2", "3v1"} {
		assert.Equal(t, want, p.Create().String())
	}
}

func TestAFullPoolGivesNone(t *testing.T) {
	p := Pool{generations: make([]uint32, MaxEntities-1)}
	assert.True(t, p.Alive(p.Create()))
	assert.Equal(t, None, p.Create())
}

func TestSetRefusesStaleAndImpossibleIDs(t *testing.T) {
	var s Store[int32]
	assert.True(t, s.Set(makeID(0, 1), 1))
	assert.True(t, s.Set(makeID(0, 3), 2))
	for _, id := range []ID{None, makeID(0, 1), makeID(1, 2), makeID(MaxEntities, 1)} {
		assert.False(t, s.Set(id, 3), id)
	}
	assert.Equal(t, []int32{2}, s.Values())
}

func TestAllVisitsEachOnceWhileTheLoopRemovesAndAdds(t *testing.T) {
	var w world
	for i := range int32(5) {
		w.Store.Set(w.Pool.Create(), i)
	}
	var seen []int32
	for id, value := range w.Store.All() {
		seen = append(seen, *value)
		if *value%2 == 1 {
			w.Store.Remove(id)
			w.Store.Set(w.Pool.Create(), 9)
		}
	}
	assert.Equal(t, []int32{4, 3, 2, 1, 0}, seen)
	assert.Equal(t, []int32{0, 9, 2, 4, 9}, w.Store.Values())
}

func TestAForgedStateStaysUsable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.OneOf(rapid.Uint32Range(0, 6), rapid.Uint32()), 0, 6)
		ids := rapid.SliceOfN(rapid.Map(rapid.Uint32Range(0, 7), func(slot uint32) ID { return makeID(slot, 1) }), 0, 6)
		shift := rapid.OneOf(rapid.Uint8Max(1), rapid.Uint8())
		w := world{
			Pool{numbers.Draw(t, "generations"), numbers.Draw(t, "free")},
			Store[int32]{make([]int32, rapid.IntRange(0, 6).Draw(t, "values")), ids.Draw(t, "ids"), numbers.Draw(t, "rows")},
			Grid{
				0, 0, shift.Draw(t, "cell"), shift.Draw(t, "columns"), shift.Draw(t, "rows"), numbers.Draw(t, "starts"),
				make([]fixed.Vec2, 3), make([]int32, rapid.IntRange(0, 6).Draw(t, "indices")),
			},
		}
		for id := range w.Store.All() {
			w.Store.Remove(id)
			w.Pool.Destroy(id)
		}
		id := w.Pool.Create()
		require.True(t, w.Pool.Alive(id))
		if w.Store.Set(id, 7) {
			require.Equal(t, int32(7), *w.Store.Get(id))
		}
		_, found := w.Grid.Nearest(fixed.Vec2{}, fixed.Max, func(int) bool { return false })
		require.False(t, found)
	})
}
