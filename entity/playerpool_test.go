package entity

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

var twoPlayers = make([]tandem.Input, 2)

func at(f tandem.Frame) *tandem.Tick { return &tandem.Tick{Frame: f, Inputs: twoPlayers} }

func playerPoolCodec(t testing.TB) *state.Codec[PlayerPool] {
	codec, err := state.NewCodec[PlayerPool]()
	require.NoError(t, err)
	return codec
}

// Replays depend on these ids and bytes, so they never change.
func TestAPlayerPoolReusesItsOldestSlotAfterTheWindow(t *testing.T) {
	var p PlayerPool
	a, b := p.Create(at(0), 1), p.Create(at(0), 1)
	got := []ID{a, b, p.Create(at(0), Neutral), p.Create(at(0), 0)}
	require.True(t, p.Destroy(at(10), b))
	require.True(t, p.Destroy(at(10), a))
	require.False(t, p.Destroy(at(10), a))
	for _, f := range []tandem.Frame{70, 71, 71, 71} {
		got = append(got, p.Create(at(f), 1))
	}
	assert.Equal(t, []ID{makeID(2, 1), makeID(5, 1), makeID(0, 1), makeID(1, 1), makeID(8, 1), makeID(5, 3), makeID(2, 3), makeID(11, 1)}, got)

	var small PlayerPool
	alone := &tandem.Tick{Frame: 7, Inputs: twoPlayers[:1]}
	small.Destroy(alone, small.Create(alone, 0))
	assert.Equal(t, []byte{
		2, 0, 0, 0,
		255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0,
		1, 0, 0, 0, 2, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0,
	}, playerPoolCodec(t).Append(nil, &small))
}

func TestAPlayerPoolAgreesWithAMapAcrossSnapshots(t *testing.T) {
	codec := playerPoolCodec(t)
	rapid.Check(t, func(t *rapid.T) {
		var straight, loaded PlayerPool
		var now tandem.Frame
		owners, given := map[ID]tandem.Player{}, []ID{None}
		free := map[tandem.Player][]tandem.Frame{}
		t.Repeat(map[string]func(*rapid.T){
			"wait": func(t *rapid.T) { now += tandem.Frame(rapid.IntRange(1, 70).Draw(t, "frames")) },
			"load": func(t *rapid.T) { require.NoError(t, codec.Load(&loaded, codec.Append(nil, &straight))) },
			"create": func(t *rapid.T) {
				owner := tandem.Player(rapid.IntRange(-1, 1).Draw(t, "owner"))
				id := straight.Create(at(now), owner)
				require.Equal(t, id, loaded.Create(at(now), owner))
				require.NotContains(t, given, id)
				due := len(free[owner]) > 0 && now-free[owner][0] > tandem.MaxWindow
				require.Equal(t, due, id.generation() > 1, "a slot is reused as soon as it may be")
				if due {
					free[owner] = free[owner][1:]
				}
				owners[id], given = owner, append(given, id)
			},
			"destroy": func(t *rapid.T) {
				id := rapid.SampledFrom(given).Draw(t, "id")
				owner, alive := owners[id]
				require.Equal(t, alive, straight.Destroy(at(now), id))
				require.Equal(t, alive, loaded.Destroy(at(now), id))
				if alive {
					free[owner] = append(free[owner], now)
					delete(owners, id)
				}
			},
			"": func(t *rapid.T) {
				for _, id := range given {
					want, alive := owners[id]
					owner, ok := loaded.Owner(id)
					require.Equal(t, []bool{alive, alive}, []bool{ok, loaded.Alive(id)})
					require.True(t, alive && owner == want || !alive && owner == Neutral)
				}
			},
		})
	})
}

func TestNothingThatOthersDoWithinAWindowMovesAPlayersIDs(t *testing.T) {
	codec := playerPoolCodec(t)
	rapid.Check(t, func(t *rapid.T) {
		var guessed, actual PlayerPool
		given := []ID{None}
		owner := rapid.SampledFrom([]tandem.Player{Neutral, 0, 1})
		const confirmed = 100
		for f := range tandem.Frame(confirmed) {
			given = append(given, guessed.Create(at(f), owner.Draw(t, "owner")))
			guessed.Destroy(at(f), rapid.SampledFrom(given).Draw(t, "victim"))
		}
		require.NoError(t, codec.Load(&actual, codec.Append(nil, &guessed)))
		for f := tandem.Frame(confirmed); f <= confirmed+tandem.MaxWindow; f++ {
			for _, p := range []*PlayerPool{&guessed, &actual} {
				p.Create(at(f), rapid.SampledFrom([]tandem.Player{Neutral, 1}).Draw(t, "other"))
				p.Destroy(at(f), rapid.SampledFrom(given).Draw(t, "victim"))
			}
			id := guessed.Create(at(f), 0)
			require.Equal(t, id, actual.Create(at(f), 0), "frame %d", f)
			given = append(given, id)
		}
	})
}

func TestAPlayerPoolRefusesWhomItDoesNotKnow(t *testing.T) {
	var p PlayerPool
	assert.False(t, p.Alive(makeID(0, 1)))
	assert.Equal(t, None, p.Create(&tandem.Tick{}, Neutral), "no players")
	for _, owner := range []tandem.Player{-2, 2, math.MaxInt32, math.MinInt32} {
		assert.Equal(t, None, p.Create(at(0), owner))
	}
	assert.True(t, p.Alive(p.Create(at(0), 1)))
}

func TestAnOwnerCannotUseUpAnothersSlots(t *testing.T) {
	var p PlayerPool
	tick := &tandem.Tick{Inputs: make([]tandem.Input, tandem.MaxPlayers)}
	const last = tandem.MaxPlayers - 1
	var id ID
	for range MaxEntities / (tandem.MaxPlayers + 1) {
		id = p.Create(tick, last)
	}
	require.True(t, new(Store[bool]).Set(id, true))
	assert.Equal(t, None, p.Create(tick, last))
	assert.NotEqual(t, None, p.Create(tick, 0))
	p.Destroy(tick, id)
	assert.Equal(t, None, p.Create(tick, last), "the Destroy may yet be undone")
	tick.Frame += tandem.MaxWindow + 1
	assert.Equal(t, makeID(id.slot(), 3), p.Create(tick, last))
}

func TestAPlayersSlotRetiresAfterItsLastGeneration(t *testing.T) {
	p := PlayerPool{lanes: []lane{{slots: []laneSlot{{generation: math.MaxUint32}}}, {}}}
	require.True(t, p.Destroy(at(0), makeID(0, math.MaxUint32)))
	assert.Equal(t, makeID(2, 1), p.Create(at(1000), Neutral))
}

func TestAWarmPlayerPoolNeitherGrowsNorAllocates(t *testing.T) {
	var p PlayerPool
	tick := at(math.MaxUint32 - 500) // the low bits wrap on the way
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 1000 {
			p.Destroy(tick, p.Create(tick, 0))
			tick.Frame++
		}
	}))
	assert.Len(t, p.lanes[1].slots, tandem.MaxWindow+1)
}

func FuzzPlayerPool(f *testing.F) {
	codec := playerPoolCodec(f)
	for _, l := range []lane{
		{},
		{slots: []laneSlot{{generation: 2, next: 1}}, oldest: 1, newest: 1}, // a ring
		{slots: []laneSlot{{generation: 1, next: 9}}, oldest: 1, newest: 1}, // free and in use
		{slots: []laneSlot{{generation: 1}, {next: math.MaxUint32}}, oldest: 2, newest: 77},
		{slots: []laneSlot{{generation: 1}}, oldest: math.MaxUint32},
	} {
		for _, lanes := range []int{0, 1, 3, 100} {
			f.Add(codec.Append(nil, &PlayerPool{slices.Repeat([]lane{l}, lanes)}), uint64(makeID(0, 1)))
		}
	}
	f.Fuzz(func(t *testing.T, saved []byte, victim uint64) {
		var p PlayerPool
		if codec.Load(&p, saved) != nil {
			return
		}
		require.Equal(t, p.Alive(ID(victim)), p.Destroy(at(0), ID(victim)))
		var given []ID
		for f := range tandem.Frame(12) {
			owner := tandem.Player(f%3) - 1
			id := p.Create(at(f*40), owner)
			if id == None {
				continue
			}
			got, alive := p.Owner(id)
			require.True(t, alive && got == owner && !slices.Contains(given, id), "%v", id)
			if given = append(given, id); f%2 == 0 {
				require.True(t, p.Destroy(at(f*40), id))
			}
		}
	})
}
