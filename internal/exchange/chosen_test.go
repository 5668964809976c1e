package exchange_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
)

func TestACommandRunsOnItsChosenFrameOrIsRefused(t *testing.T) {
	var ran, refusedByRelay int
	rapid.Check(t, func(t *rapid.T) {
		r := rig.New(t, rapid.Uint64().Draw(t, "seed"), rig.Trip(60, 0.05), 0, 1, 2)
		r.Mode = rig.Modes[rapid.SampledFrom([]string{"rollback", "lockstep"}).Draw(t, "mode")]
		if rapid.Bool().Draw(t, "relay") {
			r.Deadline = 50 * ms
			r.AddRelay()
		}
		peers := r.AddAll(rig.Delay(5))
		sender, witness := peers[0], peers[1]
		heard, inner := listen(witness, 0), witness.Game.OnStep
		witness.Game.OnStep = func(tick *tandem.Tick) {
			for _, command := range tick.Inputs[0].Commands {
				if len(command) == 8 {
					require.EqualValues(t, tick.Frame, binary.BigEndian.Uint64(command))
				}
			}
			inner(tick)
		}
		r.Reach(90, peers...)
		chosen, plain := map[tandem.Frame]int{}, 0
		for range 60 {
			switch rapid.IntRange(0, 9).Draw(t, "act") {
			case 0:
				r.Net.Cut(0, rig.RelayID)
				r.Run(150 * ms)
				r.Net.Heal()
			case 1, 2:
				require.NoError(t, sender.Submit(0, make([]byte, rapid.SampledFrom([]int{0, 500, 3000}).Draw(t, "size"))))
				plain++
			default:
				f := sender.Frame() + tandem.Frame(rapid.IntRange(0, 40).Draw(t, "ahead"))
				require.NoError(t, sender.SubmitAt(0, f, binary.BigEndian.AppendUint64(nil, uint64(f))))
				chosen[f]++
			}
			r.Run(20 * ms)
		}
		r.Run(8 * time.Second)
		for _, command := range heard() {
			if len(command) == 8 {
				chosen[tandem.Frame(binary.BigEndian.Uint64(command))]--
				ran++
			} else {
				plain--
			}
		}
		for _, event := range sender.Saw(tandem.CommandRefused) {
			require.ErrorIs(t, event.Err, tandem.ErrTooLate)
			chosen[event.Frame]--
		}
		for f, unsettled := range chosen {
			require.Zero(t, unsettled, "frame %d", f)
		}
		require.Zero(t, plain)
		refusedByRelay += len(witness.Saw(tandem.CommandRefused))
		r.Finish(peers...)
	})
	assert.Greater(t, ran, refusedByRelay)
	assert.Positive(t, refusedByRelay)
}

func TestAChosenFrameHasLimits(t *testing.T) {
	eachMode(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll()
		p, heard := peers[0], listen(peers[1], 0)
		require.NoError(t, p.SubmitAt(0, 30, make([]byte, 501)), "before the start too")
		assert.ErrorContains(t, p.SubmitAt(0, 30, nil), "is 523, over the limit of 512")
		assert.ErrorContains(t, p.SubmitAt(0, -1, nil), "no match has a frame -1")
		assert.Error(t, p.SubmitAt(1, 30, nil))
		require.NoError(t, p.SubmitAt(0, 9999, nil))
		r.Reach(60, peers...)
		require.NoError(t, p.SubmitAt(0, p.Frame()+2, nil), "the delay is 2")
		require.NoError(t, p.SubmitAt(0, p.Frame()+1, nil))
		late := p.Frame() + 1
		r.Reach(90, peers...)
		p.Leave()
		r.End(p)
		assert.Len(t, heard(), 2)
		assert.Equal(t, []tandem.Event{
			{Kind: tandem.CommandRefused, Frame: late, Peer: tandem.NoPeer, Err: tandem.ErrTooLate},
			{Kind: tandem.CommandRefused, Frame: 9999, Peer: tandem.NoPeer, Err: tandem.ErrEnded},
		}, p.Saw(tandem.CommandRefused))
	})
}

func TestEachChosenCommandRunsOrIsRefusedAtTheFinish(t *testing.T) {
	eachMode(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll()
		p, heard := peers[0], listen(peers[1], 0)
		const first, end = 40, 140
		for f := tandem.Frame(first); f < end; f++ {
			require.NoError(t, p.SubmitAt(0, f, nil))
		}
		r.Reach(60, peers...)
		require.NoError(t, peers[1].Finish())
		r.End(peers...)
		refused := p.Saw(tandem.CommandRefused)
		require.Len(t, heard(), int(p.Ending().Frames-first))
		require.Len(t, refused, int(end-p.Ending().Frames))
		for _, event := range refused {
			assert.ErrorIs(t, event.Err, tandem.ErrEnded)
		}
	})
}

func TestChosenCommandsOnEveryFrameMakeRoomForALargeOne(t *testing.T) {
	eachMode(t, rig.Trip(60, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll()
		p, heard := peers[0], listen(peers[1], 0)
		r.Reach(30, peers...)
		accepted, busy := 0, 0
		for f := tandem.Frame(40); f < 200; f++ {
			if r.Reach(f-10, peers...); f == 60 || f == 120 {
				require.NoError(t, p.Submit(0, make([]byte, map[tandem.Frame]int{60: 3000, 120: 505}[f])))
			}
			if err := p.SubmitAt(0, f, []byte{1}); err != nil {
				require.ErrorIs(t, err, tandem.ErrBusy)
				busy++
			} else {
				accepted++
			}
		}
		assert.Equal(t, 2, busy)
		r.Reach(220, peers...)
		assert.Len(t, heard(), accepted+2)
	})
}
