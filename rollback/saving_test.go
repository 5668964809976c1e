package rollback_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
)

func saving(s rollback.Saving) func(*rig.Config) { return func(c *rig.Config) { c.Saving = s } }

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// The windows are full, because the links are too long for them.
func TestSparseOrDeltaSavingHoldsAWindowInAQuarterOfTheMemory(t *testing.T) {
	const size, unit = 2 << 20, 32
	held := func(s rollback.Saving) float64 {
		r := rig.New(t, 1, rig.Trip(400, 0), 0, 1)
		r.Bare = true
		r.NewGame = func() *rig.Game {
			g := &rig.Game{Ballast: make([]byte, size)}
			g.OnStep = func(*tandem.Tick) {
				dice := rng.New(g.Mix)
				for range size / unit / 50 {
					for i, at := 0, dice.IntN(size/unit)*unit; i < unit; i++ {
						g.Ballast[at+i]++
					}
				}
			}
			return g
		}
		before := liveHeap()
		peers := r.AddAll(saving(s), func(c *rig.Config) { c.Record = nil })
		r.Reach(60, peers...)
		states := (liveHeap()-before)/2/size - 1 // less the game's own
		runtime.KeepAlive(r)
		return states
	}
	whole, sparse, deltas := held(rollback.SaveWhole), held(rollback.SaveSparse), held(rollback.SaveDeltas)
	t.Logf("in states of 2 MiB: whole %.2f, with its evidence; sparse %.2f; deltas %.2f", whole, sparse, deltas)
	assert.Less(t, sparse, whole/4)
	assert.Less(t, deltas, whole/4)
	// Sparse holds one state, so the rest of it is what any session and the network take.
	const window = 9 // the states before 8 frames, and the newest
	assert.Less(t, deltas-(sparse-1), window/4.0)
}

func TestSparseOrDeltaSavingStillFindsADesyncAndItsField(t *testing.T) {
	for _, s := range []rollback.Saving{rollback.SaveSparse, rollback.SaveDeltas} {
		r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1)
		r.NewGame = func() *rig.Game { return &rig.Game{Ballast: make([]byte, 1001)} }
		peers := r.AddAll(saving(s))
		inner := peers[1].Game.OnStep
		peers[1].Game.OnStep = func(tick *tandem.Tick) {
			if inner(tick); tick.Frame == 50 {
				peers[1].Game.Ballast[1000] += 100
			}
		}
		r.Run(8 * time.Second)
		for _, p := range peers {
			require.Len(t, p.Saw(tandem.Desync), 1)
			require.Len(t, p.Saw(tandem.Evidence), 1)
			assert.Regexp(t, `^frame 50: by frame 230, byte 1064 is`, p.Saw(tandem.Evidence)[0].Report.String())
		}
	}
}
