package exchange_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
)

const ms = time.Millisecond

// eachMode runs a test on a rig of each mode.
func eachMode(t *testing.T, link netsim.Link, seats []tandem.PeerID, test func(*testing.T, *rig.Rig)) {
	for name, mode := range rig.Modes {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, 1, link, seats...)
			r.Mode = mode
			test(t, r)
		})
	}
}

// listen returns a function that lists a player's commands on p's confirmed frames.
func listen(p *rig.Peer, player tandem.Player) func() [][]byte {
	byFrame, inner := map[tandem.Frame][][]byte{}, p.Game.OnStep
	p.Game.OnStep = func(t *tandem.Tick) {
		delete(byFrame, t.Frame)
		for _, command := range t.Inputs[player].Commands {
			byFrame[t.Frame] = append(byFrame[t.Frame], append([]byte{}, command...))
		}
		inner(t)
	}
	return func() (all [][]byte) {
		for _, f := range slices.Sorted(maps.Keys(byFrame)) {
			if f < p.Confirmed() {
				all = append(all, byFrame[f]...)
			}
		}
		return all
	}
}

func order(number, size int) []byte {
	return bytes.Repeat([]byte{byte(number), byte(number >> 8), 7}, size)[:size]
}

func TestCommandsRunOnceWholeAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		link := netsim.Link{Delay: 40 * ms, Jitter: 20 * ms, Loss: float64(rapid.IntRange(0, 25).Draw(t, "loss")) / 100, Duplicate: 0.1, Reorder: 0.1}
		r := rig.New(t, rapid.Uint64().Draw(t, "seed"), link, 0, 1, 2, 1)
		r.Mode = rig.Modes[rapid.SampledFrom([]string{"rollback", "lockstep"}).Draw(t, "mode")]
		peers := r.AddAll(rig.Adaptive)
		heard, want := listen(peers[2], 3), [][]byte{}
		sizes := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(500, 520), rapid.IntRange(0, 3000), rapid.IntRange(tandem.MaxCommand-2, tandem.MaxCommand))
		for i, size := range rapid.SliceOfN(sizes, 1, 12).Draw(t, "sizes") {
			command := order(i, size)
			want = append(want, order(i, size))
			require.NoError(t, peers[1].Submit(3, command))
			clear(command)
			r.Run(time.Duration(rapid.SampledFrom([]int{0, 0, 10, 300}).Draw(t, "wait")) * ms)
		}
		r.Until(2*time.Minute, "the commands", func() bool { return peers[1].Stats().WaitingCommands == 0 })
		r.Finish(peers[1], peers[0], peers[2])
		require.True(t, slices.EqualFunc(want, heard(), bytes.Equal))
	})
}

func TestABigOrderAndThenMoreWhileAcksAreLost(t *testing.T) {
	eachMode(t, rig.Trip(100, 0.05), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Delay(5))
		heard, want := listen(peers[1], 0), [][]byte{}
		r.Run(time.Second)
		r.Net.Cut(1, 0)
		for i := range 30 {
			want = append(want, order(i, []int{2500, 40, 900}[i%3]))
			require.NoError(t, peers[0].Submit(0, want[i]))
			r.Run(100 * ms)
		}
		r.Net.Heal()
		r.Run(5 * time.Second)
		assert.Empty(t, peers[0].Saw(tandem.Left))
		r.Finish(peers...)
		assert.Equal(t, want, heard())
	})
}

func TestTooMuchWaitingIsRefusedAtOnce(t *testing.T) {
	eachMode(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Delay(4))
		a, heard := peers[0], listen(peers[1], 0)
		var limit *tandem.LimitError
		assert.ErrorAs(t, a.Submit(0, make([]byte, tandem.MaxCommand+1)), &limit)
		assert.ErrorContains(t, a.Submit(1, nil), "not one of this peer's")
		assert.ErrorContains(t, a.Submit(-1, nil), "not one of this peer's")
		total := 0
		for _, c := range [][2]int{{tandem.MaxWaitingCommands, 1}, {16, tandem.MaxCommand}} {
			for i := range c[0] {
				require.NoError(t, a.Submit(0, order(i, c[1])))
			}
			err := a.Submit(0, []byte{1})
			assert.ErrorIs(t, err, tandem.ErrBusy)
			assert.ErrorAs(t, err, &limit)
			assert.Equal(t, []int{c[0], c[0] * c[1]}, []int{a.Stats().WaitingCommands, a.Stats().WaitingBytes})
			r.Run(8 * time.Second)
			total += c[0]
			assert.Equal(t, total, len(heard()))
		}
		r.Finish(peers...)
		assert.ErrorIs(t, a.Submit(0, nil), tandem.ErrEnded)
	})
}

func TestHeldInputNeverWaitsForALargeCommand(t *testing.T) {
	for _, bandwidth := range []int{0, 250_000, 100_000} {
		link := netsim.Link{Delay: 30 * ms, Bandwidth: bandwidth}
		r := rig.New(t, 1, link, 0, 1)
		peers := r.AddAll()
		r.Run(2 * time.Second)
		calls, began := r.Tally(peers[1]), r.Net.Now()
		for i := range 16 {
			require.NoError(t, peers[0].Submit(0, order(i, tandem.MaxCommand)))
		}
		r.Until(time.Minute, "the commands", func() bool { return peers[0].Stats().WaitingCommands == 0 })
		t.Logf("1 MiB in %v at %d bytes/s", r.Net.Now().Sub(began), bandwidth)
		assert.Zero(t, calls.Idle)
		r.Finish(peers...)
	}
}

func TestALateCommandRollsBackAndIsNeverGuessed(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), 0, 1)
	peers := r.AddAll(rig.Delay(0), func(c *rig.Config) { c.Input = nil })
	runs, inner := 0, peers[1].Game.OnStep
	peers[1].Game.OnStep = func(tick *tandem.Tick) {
		runs += len(tick.Inputs[0].Commands)
		inner(tick)
	}
	r.Run(time.Second)
	require.NoError(t, peers[0].Submit(0, nil))
	r.Run(time.Second)
	assert.Equal(t, []int{1, 1}, []int{runs, peers[1].Game.Loads})
}

func TestCommandsGoOutBeforeLeaving(t *testing.T) {
	for name, hinder := range map[string]func(*rig.Peer){
		"plainly": func(*rig.Peer) {}, "while another dies": (*rig.Peer).Kill, "in a pause": func(p *rig.Peer) { require.NoError(t, p.Pause()) },
	} {
		t.Run(name, func(t *testing.T) {
			eachLayout(t, rig.Trip(100, 0.1), rig.Seats(4), func(t *testing.T, r *rig.Rig) {
				peers := r.AddAll(rig.Adaptive)
				heard, want := listen(peers[1], 0), [][]byte{}
				r.Run(time.Second)
				hinder(peers[3])
				r.Run(time.Second)
				for i := range 16 {
					want = append(want, order(i, tandem.MaxCommand))
					require.NoError(t, peers[0].Submit(0, want[i]))
				}
				peers[0].Leave()
				r.End(peers[0])
				assert.True(t, slices.EqualFunc(want, heard(), bytes.Equal))
			})
		})
	}
}

func TestABusyLoopStillSendsLargeCommands(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(10, 0), 0, 1)
	peers := r.AddAll()
	peers[0].Period = 5 * time.Microsecond
	require.NoError(t, peers[0].Submit(0, order(1, 5000)))
	r.Until(time.Second, "the command", func() bool { return peers[0].Stats().WaitingCommands == 0 })
}
