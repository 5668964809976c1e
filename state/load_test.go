package state

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

type tree struct {
	Label    string
	Children []branch
	Marks    []struct{}
}

type branch struct {
	Tree  tree
	Units []unit
}

type nest []nest

func allocatedBytes(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBadBytesChangeNothing(t *testing.T) {
	codec, good := codecOf[world](t), unhex(t, sampleHex)
	refused := func(src []byte, want string) {
		t.Helper()
		w := world{Frame: 5, Name: "kept", Spare: []uint{7}}
		assert.ErrorContains(t, codec.Load(&w, src), want)
		assert.Equal(t, world{Frame: 5, Name: "kept", Spare: []uint{7}}, w)
	}
	with := func(offset int, b byte) []byte { return slices.Replace(bytes.Clone(good), offset, offset+1, b) }
	for cut := range good {
		refused(good[:cut], "ends too soon")
	}
	refused(append(bytes.Clone(good), 0), "ends at byte 48 of 49")
	refused(with(34, 2), "(Units[1].alive), a bool")
	refused(with(16, 1), "(Units[0].Mood)")
	refused(with(11, 0xFF), "ends too soon")
	refused(with(41, 0x7F), "over the limit")

	var limit *tandem.LimitError
	assert.ErrorAs(t, codec.Load(new(world), make([]byte, tandem.MaxState+1)), &limit)
}

func TestEveryStrayBitInALongArrayIsFound(t *testing.T) {
	codec, units := codecOf[[300]unit](t), new([300]unit)
	src := codec.Append(nil, units)
	for offset := range src {
		src[offset] = 0x80
		free := offset%12 == 0 || offset%12 >= 4 && offset%12 < 8
		require.Equal(t, free, codec.Load(units, src) == nil, "offset %d", offset)
		src[offset] = 0
	}
}

func TestDirtyPaddingIsNotSaved(t *testing.T) {
	codec, units := codecOf[[301]unit](t), new([301]unit)
	for i := range units {
		copy(memory(unsafe.Pointer(&units[i]), 12), "\x00ppp\x00\x00\x00\x00\x00ppp")
	}
	dirty := bytes.Repeat([]byte{0xFF}, 301*12)
	assert.Equal(t, make([]byte, 301*12), codec.Append(dirty[:0], units))
}

func TestHugeLengthsCostNothing(t *testing.T) {
	wide, marks := codecOf[[][]int64](t), codecOf[[][1 << 20]struct{}](t)
	huge := unhex(t, "00000004")
	var loaded [][1 << 20]struct{}
	assert.Less(t, allocatedBytes(func() {
		assert.Error(t, wide.Load(new([][]int64), bytes.Repeat(huge, 100)))
		assert.NoError(t, marks.Load(&loaded, huge))
		assert.Len(t, slices.Collect(marks.Fields(huge, 0)), 1)
	}), uint64(1<<20))
	assert.Equal(t, 1<<26, len(loaded))
}

func TestNestingIsBounded(t *testing.T) {
	codec := codecOf[nest](t)
	nested := func(depth int) []byte { return append(bytes.Repeat([]byte{1, 0, 0, 0}, depth-1), 0, 0, 0, 0) }
	var n nest
	require.NoError(t, codec.Load(&n, nested(maxDepth)))
	assert.Equal(t, nested(maxDepth), codec.Append(nil, &n))
	assert.ErrorContains(t, codec.Load(&n, nested(maxDepth+1)), "nest over the limit")
	assert.ErrorContains(t, codec.Load(&n, nested(1e6)), "nest over the limit")

	n[0] = n
	assert.PanicsWithValue(t, "state: a state.nest is nested over 1000 deep, or contains itself", func() { codec.Append(nil, &n) })
}

func TestLoadIsNotFooledByAliases(t *testing.T) {
	type paths struct{ A, B, C []int16 }
	codec, want := codecOf[paths](t), paths{[]int16{1, 2}, []int16{3, 4}, []int16{5}}
	src, static := codec.Append(nil, &want), []int16{9, 9, 9}

	got := paths{static, static, static[1:]}
	for range 3 {
		require.NoError(t, codec.Load(&got, src))
		got.A = append(got.A, 8)[:2]
		assert.Equal(t, want, got)
		got.A, got.C = got.B, static
	}
	assert.Equal(t, []int16{9, 9, 9}, static)
}

func TestViewsOfABigTableStaySmall(t *testing.T) {
	codec, table, views := codecOf[[][]byte](t), make([]byte, 1<<20), make([][]byte, 20_000)
	for i := range views {
		views[i] = table[i : i+1]
	}
	src := codec.Append(nil, &views)
	require.NoError(t, codec.Load(&views, src))
	for i := range views {
		views[i] = table[i : i+1]
	}
	assert.Less(t, allocatedBytes(func() { assert.NoError(t, codec.Load(&views, src)) }), uint64(4<<20))
}

func TestOneCodecServesSeveralValues(t *testing.T) {
	codec := codecOf[[]byte](t)
	var first, second []byte
	require.NoError(t, codec.Load(&first, unhex(t, "0100000001")))
	require.NoError(t, codec.Load(&second, unhex(t, "0100000002")))
	assert.Equal(t, [][]byte{{1}, {2}}, [][]byte{first, second})
}

func TestLoadFromTheValuesOwnSlice(t *testing.T) {
	codec := codecOf[[2][]byte](t)
	inner := [2][]byte{bytes.Repeat([]byte{0x7F}, 20), {1}}
	value := [2][]byte{append(make([]byte, 1), codec.Append(nil, &inner)...), nil}
	require.NoError(t, codec.Load(&value, codec.Append(nil, &value)))
	require.NoError(t, codec.Load(&value, value[0][1:]))
	assert.Equal(t, inner, value)
}

func TestReusedElementsKeepNoLeftovers(t *testing.T) {
	type actor struct {
		Path   []byte
		Sprite *int `state:"-"`
	}
	codec, actors := codecOf[[]actor](t), []actor{{Path: []byte{1}}, {Path: []byte{2}}}
	two, one := codec.Append(nil, &actors), codec.Append(nil, &[]actor{{Path: []byte{3}}})
	require.NoError(t, codec.Load(&actors, two))
	actors[0].Sprite = new(int)
	require.NoError(t, codec.Load(&actors, one))
	assert.Equal(t, []actor{{Path: []byte{3}}, {}}, actors[:2])
}

func TestRollbackAllocatesNothingOnceWarm(t *testing.T) {
	type actor struct {
		Pose   string
		Path   []int32
		Sprite *int `state:"-"`
	}
	type scene struct {
		Title  string
		Actors []actor
		Hits   []unit
		Table  []byte
	}
	static := []byte{1, 2, 3}
	s := scene{Title: string(make([]byte, 1000)), Actors: []actor{{Pose: "idle", Path: []int32{1}}}, Hits: []unit{}}
	codec := codecOf[scene](t)
	saved := codec.Append(nil, &s)
	var later []byte
	var err error
	rollback := func() {
		s.Actors[0].Pose, s.Table = "run", static
		s.Actors[0].Path = append(s.Actors[0].Path, 2, 3, 4)
		s.Actors = append(s.Actors, actor{Pose: "new"})
		s.Hits = append(s.Hits, unit{}, unit{}, unit{})[:0]
		later = codec.Append(later[:0], &s)
		err = codec.Load(&s, saved)
	}
	for range 3 {
		rollback()
	}
	assert.Zero(t, testing.AllocsPerRun(20, rollback))
	require.NoError(t, err)
	assert.Equal(t, saved, codec.Append(nil, &s))
}

func FuzzLoad(f *testing.F) {
	type all struct {
		World world
		Tree  tree
	}
	codec := codecOf[all](f)
	f.Add(codec.Append(nil, &all{}), 0)
	f.Add(codec.Append(nil, &all{sample(), tree{"a", []branch{{Units: make([]unit, 7)}}, make([]struct{}, 2)}}), 50)
	var value all
	f.Fuzz(func(t *testing.T, src []byte, offset int) {
		want := codec.Append(nil, &value)
		if codec.Load(&value, src) == nil {
			want = src
		}
		require.Equal(t, want, codec.Append(nil, &value))
		for field := range codec.Fields(src, offset) {
			require.Greater(t, field.Offset+field.Size, offset)
			require.LessOrEqual(t, field.Offset+field.Size, len(src))
		}
	})
}
