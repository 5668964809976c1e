package rerun_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

const brokenFrom = 20

// flawed goes wrong from a certain frame on.
type flawed struct {
	Score  int64
	Hidden int64         `state:"-"`
	Flaw   func(*flawed) `state:"-"`
}

func (g *flawed) Step(t *tandem.Tick) {
	if t.Frame >= brokenFrom {
		g.Flaw(g)
	}
}

// sharing keeps the slice that it is given to load.
type sharing struct{ cells []byte }

func (g *sharing) Step(*tandem.Tick)             { g.cells[1]++ }
func (g *sharing) AppendState(dst []byte) []byte { return append(dst, g.cells...) }
func (g *sharing) LoadState(src []byte) error    { g.cells = src; return nil }

func syncTest(t *testing.T, game tandem.Game) *tandem.DesyncReport {
	s, err := rollback.New(game, rollback.Config{Match: tandem.Match{Rate: 60, Seats: rig.Seats(1)}, Options: tandem.Options{SyncTest: true}})
	require.NoError(t, err)
	var desyncs []tandem.Event
	for now := time.Unix(0, 0); s.Frame() < 100; now = now.Add(time.Second / 60) {
		require.NoError(t, s.Update(now))
		desyncs = append(desyncs, s.Events()...)
	}
	desyncs = slices.DeleteFunc(desyncs, func(e tandem.Event) bool { return e.Kind != tandem.Desync })
	require.Len(t, desyncs, 1)
	return desyncs[0].Report
}

func TestFlawsAreNamedByFrameAndField(t *testing.T) {
	targets := map[int64]bool{}
	for i := range int64(100_000) {
		targets[i] = true
	}
	for name, flaw := range map[string]func(*flawed){
		"a field left out": func(g *flawed) { g.Hidden++; g.Score += g.Hidden },
		"the clock": func(g *flawed) {
			for began := time.Now(); time.Since(began) == 0; { // some clocks are coarse
			}
			g.Score = time.Now().UnixNano()
		},
		"the first key of a map": func(g *flawed) {
			for g.Score = range targets {
				break
			}
		},
	} {
		game, err := state.Game(&flawed{Flaw: flaw})
		require.NoError(t, err)
		assert.Regexp(t, `^frame 2[01]: Score is \d+ here and \d+ on a second run$`, syncTest(t, game).String(), name)
	}
	assert.Equal(t, "frame 0: byte range 0-1 is 0x0000 here and 0x5555 on a second run", syncTest(t, &sharing{make([]byte, 2)}).String())
}

func TestASoundGamePassesInANetworkedMatch(t *testing.T) {
	for _, mode := range rig.Modes {
		r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1)
		r.Mode, r.Bare = mode, true
		a, b := r.Add(0, func(c *rig.Config) { c.SyncTest = true }), r.Add(1)
		a.After = func() {
			require.False(t, slices.ContainsFunc(a.Events(), func(e tandem.Event) bool { return e.Kind == tandem.Desync }))
		}
		require.NoError(t, b.Submit(1, []byte("an order")))
		r.Reach(200, a, b)
		assert.GreaterOrEqual(t, a.Game.Loads, 200)
	}
}
