package state_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/internal/gamecall/statediff"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

func TestAMapBehavesAsGosAndHasOneEncoding(t *testing.T) {
	codec, err := state.NewCodec[state.Map[int8, int32]]()
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		var m state.Map[int8, int32]
		model, keys := map[int8]int32{}, rapid.Int8Range(-6, 6)
		set := func(t *rapid.T) {
			key, value := keys.Draw(t, "key"), rapid.Int32().Draw(t, "value")
			m.Set(key, value)
			model[key] = value
		}
		remove := func(t *rapid.T) {
			key := keys.Draw(t, "key")
			_, had := model[key]
			require.Equal(t, had, m.Delete(key))
			delete(model, key)
		}
		t.Repeat(map[string]func(*rapid.T){
			"set": set, "delete": remove,
			"clear": func(*rapid.T) { m.Clear(); clear(model) },
			"load":  func(t *rapid.T) { require.NoError(t, codec.Load(&m, codec.Append(nil, &m))) },
			"change in a loop": func(t *rapid.T) {
				after := func(last int8) []int8 {
					return slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(key int8) bool { return key <= last })
				}
				last := int8(-7)
				for key := range m.All() {
					require.Equal(t, after(last)[0], key)
					last = key
					rapid.SampledFrom([]func(*rapid.T){set, remove}).Draw(t, "change")(t)
				}
				require.Empty(t, after(last))
			},
			"": func(t *rapid.T) {
				require.Equal(t, model, maps.Collect(m.All()))
				require.Equal(t, len(model), m.Len())
				key := keys.Draw(t, "key")
				want, had := model[key]
				got, has := m.Get(key)
				require.Equal(t, []any{want, had}, []any{got, has})

				var shuffled state.Map[int8, int32]
				for key, value := range model {
					*shuffled.At(key) += value
				}
				require.Equal(t, codec.Append(nil, &shuffled), codec.Append(nil, &m))
			},
		})
	})
}

type realm struct {
	Owners state.Map[entity.ID, bool]
	Towns  [1]struct {
		Stock state.Map[string, state.Map[int16, struct{}]]
		Size  uint8
	}
}

func (*realm) Step(*tandem.Tick) {}

func newRealm() *realm {
	var r realm
	r.Owners.Set(1<<32|7, true)
	r.Towns[0].Stock.At("wood").At(-3)
	r.Towns[0].Stock.At("ore")
	return &r
}

func TestADesyncReportNamesAMapsEntries(t *testing.T) {
	for want, change := range map[string]func(*realm){
		`[Owners[7v1]: true false]`: func(r *realm) { r.Owners.Set(1<<32|7, false) },
		`[Towns[0].Size: 0 1]`:      func(r *realm) { r.Towns[0].Size++ },
		`[len(Towns[0].Stock): 2 1 keys(Towns[0].Stock)[0]: "ore" "wood"]`:           func(r *realm) { r.Towns[0].Stock.Delete("ore") },
		`[len(Towns[0].Stock): 2 1 keys(Towns[0].Stock)[1]: "wood" none]`:            func(r *realm) { r.Towns[0].Stock.Delete("wood") },
		`[len(Towns[0].Stock["ore"]): 0 1 keys(Towns[0].Stock["ore"])[0]: none 300]`: func(r *realm) { r.Towns[0].Stock.At("ore").At(300) },
	} {
		other := newRealm()
		change(other)
		local, err := state.Game(newRealm())
		require.NoError(t, err)
		remote, err := state.Game(other)
		require.NoError(t, err)
		var got []string
		for _, d := range statediff.Compare(local, local.AppendState(nil), remote.AppendState(nil)) {
			got = append(got, fmt.Sprintf("%s: %s %s", d.Path, d.Local, d.Remote))
		}
		assert.Equal(t, want, fmt.Sprint(got))
	}
}

func TestAMapLoadsOnlyWhatItCouldHaveSaved(t *testing.T) {
	small, err := state.NewCodec[state.Map[int8, uint8]]()
	require.NoError(t, err)
	var m state.Map[int8, uint8]
	require.NoError(t, small.Load(&m, []byte{2, 0, 0, 0, 0xff, 9, 1, 9}))
	assert.ErrorContains(t, small.Load(&m, []byte{2, 0, 0, 0, 1, 9, 0xff, 9}), "(keys()[1]), a map's keys are out of order")
	assert.ErrorContains(t, small.Load(&m, []byte{2, 0, 0, 0, 1, 9, 1, 9}), "out of order")
	assert.ErrorContains(t, small.Load(&m, []byte{0xff, 0xff, 0xff, 0xff}), "over the limit")

	codec, err := state.NewCodec[realm]()
	require.NoError(t, err)
	honest, r := codec.Append(nil, newRealm()), rng.New(1)
	for range 20_000 {
		forged := slices.Clone(honest)[:len(honest)-r.IntN(2)*r.IntN(len(honest))]
		forged[r.IntN(len(forged))] = byte(r.Uint64() >> 56 >> r.IntN(8))
		named := 0
		for field := range codec.Fields(forged, 0) {
			named += field.Size
		}
		for range codec.Fields(forged, r.IntN(len(honest))) {
		}
		if loaded := new(realm); codec.Load(loaded, forged) == nil {
			require.Equal(t, forged, codec.Append(nil, loaded))
			require.Len(t, forged, named)
		}
	}
}

func TestAMapAllocatesNothingOnceWarm(t *testing.T) {
	r := newRealm()
	game, err := state.Game(r)
	require.NoError(t, err)
	saved := game.AppendState(nil)
	frame := func() {
		_ = game.LoadState(saved)
		r.Owners.Set(3, true)
		for name := range r.Towns[0].Stock.All() {
			r.Towns[0].Stock.At(name)
		}
	}
	frame()
	assert.Zero(t, testing.AllocsPerRun(10, frame))
}
