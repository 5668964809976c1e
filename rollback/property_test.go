package rollback_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
)

func drawLink(t *rapid.T) netsim.Link {
	ms := func(most int, label string) time.Duration {
		return time.Duration(rapid.IntRange(0, most).Draw(t, label)) * time.Millisecond
	}
	share := func(most int, label string) float64 { return float64(rapid.IntRange(0, most).Draw(t, label)) / 100 }
	return netsim.Link{
		Delay: ms(150, "delay"), Jitter: ms(40, "jitter"), Loss: share(30, "loss"),
		Burst: float64(rapid.IntRange(0, 4).Draw(t, "burst")), Duplicate: share(20, "duplicate"), Reorder: share(20, "reorder"),
	}
}

// drawScript returns an input that is a function of player and frame.
func drawScript(t *rapid.T) func(tandem.Player, tandem.Frame, []byte) []byte {
	size := rapid.SampledFrom([]int{1, 2, 9, 40, tandem.MaxInput}).Draw(t, "size")
	script := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 0, size), 1, 12).Draw(t, "inputs")
	hold := rapid.IntRange(1, 20).Draw(t, "hold")
	return func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
		return append(dst, script[(int(f)/hold+int(p))%len(script)]...)
	}
}

func TestConfirmedFramesEqualAnOfflineRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const frames = 150
		machines := rapid.IntRange(2, 6).Draw(t, "machines")
		seats := rig.Seats(machines)
		for range rapid.IntRange(0, tandem.MaxMeshPlayers-machines).Draw(t, "more seats") {
			seats = slices.Insert(seats, rapid.IntRange(0, len(seats)).Draw(t, "at"), tandem.PeerID(rapid.IntRange(0, machines-1).Draw(t, "owner")))
		}
		script := drawScript(t)
		r := rig.New(t, rapid.Uint64().Draw(t, "seed"), drawLink(t), seats...)
		r.Match.Rate = rapid.SampledFrom([]int{60, 20, 120, 240}).Draw(t, "rate")
		peers := r.AddAll(func(c *rig.Config) {
			c.Input, c.Window, c.Delay = script, rapid.IntRange(0, tandem.MaxWindow).Draw(t, "window"), inputbuf.Delay{}
			if delay := rapid.IntRange(-1, 12).Draw(t, "input delay"); delay >= 0 {
				c.Delay = inputbuf.Fixed(delay)
			}
			c.Saving = rollback.Saving(rapid.IntRange(0, 2).Draw(t, "saving"))
			if rapid.Bool().Draw(t, "wild predictor") {
				c.Predict = func(_ tandem.Player, _ []byte, age int, dst []byte) []byte { return append(dst, byte(age)) }
			}
		})
		for _, p := range peers {
			p.Period = time.Second / time.Duration(rapid.SampledFrom([]int{r.Match.Rate, 30, 144}).Draw(t, "loop rate"))
		}
		r.Until(5*time.Minute, "playing", func() bool { return peers[0].Confirmed() >= frames })
		r.Finish(peers...)

		// The reference uses no session at all.
		var mix uint64
		for f, got := range peers[0].History {
			tick := tandem.Tick{Frame: tandem.Frame(f)}
			for p := range seats {
				tick.Inputs = append(tick.Inputs, tandem.Input{Data: script(tandem.Player(p), tick.Frame, nil), Present: true})
			}
			mix = rig.Fold(mix, &tick)
			require.Equal(t, mix, got, "frame %d", f)
		}
	})
}

// Whatever the guesses, the front end ends up with exactly the offline run's effects.
func TestEffectsAppearOnceAndAreSettled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rig.New(t, rapid.Uint64().Draw(t, "seed"), drawLink(t), 0, 1, 2)
		emit := func(tick *tandem.Tick) {
			for p, in := range tick.Inputs {
				if !in.Present {
					continue // a guess past the finish
				}
				for range in.Data[0] >> 1 & 3 { // some alike on purpose
					tick.Emit(tandem.Effect{Kind: int32(in.Data[0] >> 7), ID: int32(p), Args: [3]int32{int32(in.Data[1])}})
				}
			}
		}
		r.NewGame = func() *rig.Game { return &rig.Game{OnStep: emit} }
		peers := r.AddAll(func(c *rig.Config) { c.Saving = rollback.Saving(rapid.IntRange(0, 2).Draw(t, "saving")) })
		name := func(e tandem.EffectEvent) string { return fmt.Sprint(e.Frame, e.Kind, e.ID) }
		showing, confirmed := map[string]int{}, []tandem.EffectEvent{}
		peers[0].After = func() {
			for _, e := range peers[0].Effects() {
				showing[name(e)]--
				switch e.Status {
				case tandem.EffectAppeared:
					showing[name(e)] += 2
				case tandem.EffectConfirmed:
					confirmed = append(confirmed, e)
				}
				require.GreaterOrEqual(t, showing[name(e)], 0, "%+v was never shown", e)
				require.LessOrEqual(t, showing[name(e)], 3, "%+v was shown again", e)
			}
		}
		r.Reach(60, peers...)
		r.Finish(peers...)

		want := []tandem.EffectEvent{}
		for f := range peers[0].Confirmed() {
			tick := tandem.Tick{Frame: f}
			for p := range tandem.Player(3) {
				tick.Inputs = append(tick.Inputs, tandem.Input{Data: rig.Mash(p, f, nil), Present: true})
			}
			emit(&tick)
			for _, effect := range tick.Emitted {
				want = append(want, tandem.EffectEvent{Effect: effect, Frame: f, Status: tandem.EffectConfirmed})
			}
		}
		require.Equal(t, want, confirmed)
		for effect, count := range showing {
			require.Zero(t, count, effect)
		}
	})
}

func TestASeedRepeatsAMatchToTheByte(t *testing.T) {
	play := func() []byte {
		r := rig.New(t, 7, netsim.Link{Delay: 40 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2}, 0, 1, 2)
		peers := r.AddAll(rig.Adaptive)
		r.Reach(600, peers...)
		r.Finish(peers...)
		return fmt.Append(peers[1].Recording.Bytes(), peers[1].Stats())
	}
	require.True(t, bytes.Equal(play(), play()))
}
