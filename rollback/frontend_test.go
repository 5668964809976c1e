package rollback_test

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/smooth"
)

// runners is a game in which each player runs back and forth as its first byte says.
type runners struct {
	tandem.Game
	x [2]int16
}

func (g *runners) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		if len(in.Data) > 0 {
			g.x[p] += int16(in.Data[0]%32) - 16
		}
	}
	g.Game.Step(t)
}

func (g *runners) AppendState(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, g.x)
	return g.Game.AppendState(dst)
}

func (g *runners) LoadState(src []byte) error {
	_, _ = binary.Decode(src, binary.LittleEndian, &g.x)
	return g.Game.LoadState(src[4:])
}

func TestOnlyWhatWasGuessedWrongIsSmoothed(t *testing.T) {
	for _, saving := range []rollback.Saving{rollback.SaveWhole, rollback.SaveSparse, rollback.SaveDeltas} {
		r, game := rig.New(t, 1, rig.Trip(120, 0.05), 0, 1), new(runners)
		scene := &smooth.Scene[int]{Places: func(yield func(int, [3]float64) bool) {
			_ = yield(0, [3]float64{float64(game.x[0])}) && yield(1, [3]float64{float64(game.x[1])})
		}}
		var before tandem.Frame
		var local *rig.Peer
		r.Mode = func(inner tandem.Game, c rig.Config) (*rollback.Session, error) {
			if c.Transport.Local() == 1 {
				return rollback.New(&runners{Game: inner}, c)
			}
			game.Game, c.Saving = inner, saving
			c.BeforeRollback = func() { before = local.Frame(); scene.BeforeRollback() }
			c.AfterRollback = func() { assert.Equal(t, before, local.Frame()); scene.AfterRollback() }
			return rollback.New(game, c)
		}
		local = r.AddAll()[0]
		local.Period = time.Second / 45 // so that some Updates run two frames
		var largest [2]float64
		local.After = func() {
			for p := range largest {
				largest[p] = max(largest[p], math.Abs(scene.Offset(p)[0]))
			}
			scene.Advance(local.Period)
		}
		r.Run(10 * time.Second)
		assert.Zero(t, largest[0])
		assert.Greater(t, largest[1], 17.0)
		scene.Advance(time.Second)
		assert.Zero(t, scene.Offset(1))
	}
}

// shots plays a match in which a shot sounds on each of some frames: on those while the remote
// button is guessed to be up, and shifted once it is known to be down.
func shots(t rig.T, tolerance int, saving rollback.Saving, guessed, real []tandem.Frame) (told []tandem.EffectEvent) {
	const pressedAt = 100
	r := rig.New(t, 1, rig.Trip(240, 0), 0, 1)
	r.NewGame = func() *rig.Game {
		return &rig.Game{OnStep: func(t *tandem.Tick) {
			frames := guessed
			if data := t.Inputs[1].Data; len(data) > 0 {
				frames = real
			}
			for _, f := range frames {
				if t.Frame == pressedAt+f {
					t.Emit(tandem.Effect{Kind: 1})
				}
			}
		}}
	}
	p := r.AddAll(rig.Delay(0), func(c *rig.Config) {
		c.EffectTolerance, c.Saving, c.Window = tolerance, saving, 12
		c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, 1)[:min(f/pressedAt, 1)] }
	})
	p[0].After = func() { told = append(told, p[0].Effects()...) }
	r.Reach(pressedAt+40, p...)
	r.Finish(p...)
	for i := range told {
		told[i].Frame -= pressedAt
	}
	return told
}

func TestAnEffectThatARollbackMovesALittlePlaysOn(t *testing.T) {
	const appeared, confirmed, cancelled = tandem.EffectAppeared, tandem.EffectConfirmed, tandem.EffectCancelled
	type step = [2]int
	for name, c := range map[string]struct {
		tolerance int
		real      []tandem.Frame
		want      []step
	}{
		"off by default":     {0, []tandem.Frame{4}, []step{{3, int(appeared)}, {3, int(cancelled)}, {4, int(appeared)}, {4, int(confirmed)}}},
		"later":              {3, []tandem.Frame{6}, []step{{3, int(appeared)}, {3, int(confirmed)}}},
		"earlier":            {3, []tandem.Frame{0}, []step{{3, int(appeared)}, {3, int(confirmed)}}},
		"beyond the present": {9, []tandem.Frame{12}, []step{{3, int(appeared)}, {3, int(confirmed)}}},
		"too far":            {8, []tandem.Frame{12}, []step{{3, int(appeared)}, {3, int(cancelled)}, {12, int(appeared)}, {12, int(confirmed)}}},
		"gone":               {3, nil, []step{{3, int(appeared)}, {3, int(cancelled)}}},
	} {
		var got []step
		for _, event := range shots(t, c.tolerance, rollback.SaveWhole, []tandem.Frame{3}, c.real) {
			got = append(got, step{int(event.Frame), int(event.Status)})
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestWithAToleranceEveryEffectStillAppearsOnceAndIsSettled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frames := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 15), func(f int) tandem.Frame { return tandem.Frame(f) }), 0, 5)
		real, saving := frames.Draw(t, "real"), rollback.Saving(rapid.IntRange(0, 2).Draw(t, "saving"))
		playing, confirmed := map[tandem.Frame]int{}, 0
		for _, event := range shots(t, rapid.IntRange(1, 60).Draw(t, "tolerance"), saving, frames.Draw(t, "guessed"), real) {
			switch event.Status {
			case tandem.EffectAppeared:
				playing[event.Frame]++
				continue
			case tandem.EffectConfirmed:
				confirmed++
			}
			playing[event.Frame]--
			require.GreaterOrEqual(t, playing[event.Frame], 0)
		}
		require.Len(t, real, confirmed)
		for _, count := range playing {
			require.Zero(t, count)
		}
	})
}

func TestThroughALatchEachTapReachesStepOnce(t *testing.T) {
	for _, perSecond := range []time.Duration{30, 59, 61, 144} {
		r := rig.New(t, 1, rig.Trip(80, 0), 0)
		var latch inputbuf.Latch[uint8]
		rises, held := 0, byte(0)
		r.NewGame = func() *rig.Game {
			return &rig.Game{OnStep: func(t *tandem.Tick) {
				rises, held = rises+int(t.Inputs[0].Data[0]&^held), t.Inputs[0].Data[0]
			}}
		}
		p := r.Add(0, func(c *rig.Config) {
			c.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, latch.Read()) }
		})
		drawn, taps := 0, 0
		p.Period, p.After = time.Second/perSecond, func() {
			if drawn++; drawn%7 == 0 && taps < 100 {
				latch.Tap(1)
				taps++
			}
		}
		r.Run(30 * time.Second)
		assert.Equal(t, 100, rises, perSecond)
	}
}
