package local_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/local"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/wire"
)

type spreader struct{ calls int }

func (s *spreader) Spread(tandem.Player) { s.calls++ }

// seated has seats 0 and 2.
func seated(input func(tandem.Player, tandem.Frame, []byte) []byte) (*parts.Set, *local.Sampler, *spreader) {
	s, spread := parts.Running(parts.Setup{Seats: []tandem.PeerID{0, 1, 0}}), new(spreader)
	sampler := local.New(local.Config{Input: input, Life: s.Life, Logs: s.Logs, Spreader: spread})
	sampler.Seat(s.Members.Self())
	return s, sampler, spread
}

// sizes are those of the commands in seat 0's entry for a frame.
func sizes(s *parts.Set, f tandem.Frame) (sizes []int) {
	for list := wire.ReadExtra(s.Logs.Log(0).At(f).Extra).Commands; len(list) > 0; {
		var command []byte
		command, list = wire.NextCommand(list)
		sizes = append(sizes, len(command))
	}
	return sizes
}

func TestEachSeatIsAskedOnceAFrameInOrder(t *testing.T) {
	var asked []string
	s, sampler, _ := seated(func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
		asked = append(asked, fmt.Sprint(f, "/", p))
		return dst
	})
	for _, last := range []tandem.Frame{1, 1, 0, 2} {
		require.True(t, sampler.Sample(last))
	}
	assert.Equal(t, []string{"0/0", "0/2", "1/0", "1/2", "2/0", "2/2"}, asked)

	assert.True(t, sampler.Close())
	assert.False(t, sampler.Close())
	assert.Equal(t, []tandem.Frame{3, 3, 3, 4}, []tandem.Frame{s.Logs.End(0), s.Logs.End(2), s.Life.Limit(), sampler.Written()})
}

func TestAnOversizeInputEndsTheSession(t *testing.T) {
	s, sampler, _ := seated(func(tandem.Player, tandem.Frame, []byte) []byte { return make([]byte, tandem.MaxInput+1) })
	assert.False(t, sampler.Sample(5))
	assert.ErrorContains(t, s.Life.Err(), "player 0's input for frame 0")
	assert.Zero(t, s.Logs.Next(0))
}

func TestWhichEntryGetsEachCommand(t *testing.T) {
	for _, c := range []struct {
		name     string
		commands []int
		control  wire.Controls
		leaving  bool
		frames   [2][]int
	}{
		{name: "small ones share one", commands: []int{1, 2}, frames: [2][]int{{1, 2}}},
		{name: "what does not fit waits its turn", commands: []int{400, 200, 1}, frames: [2][]int{{400}, {200, 1}}},
		{name: "none during a pause", commands: []int{1}, control: wire.Pause},
		{name: "unless we are leaving", commands: []int{1}, control: wire.Pause, leaving: true, frames: [2][]int{{1}}},
	} {
		s, sampler, spread := seated(nil)
		for _, size := range c.commands {
			require.NoError(t, sampler.Enqueue(0, make([]byte, size)))
		}
		sampler.Steer(c.control)
		if c.leaving {
			s.Life.Leave(0)
		}
		sampler.Sample(1)
		assert.Equal(t, c.frames, [2][]int{sizes(s, 0), sizes(s, 1)}, c.name)
		assert.Equal(t, c.frames[0] != nil, sampler.Drained(), c.name)
		assert.Zero(t, spread.calls, c.name)
	}
}

func TestALargeCommandAndThoseAfterItWaitUntilEveryoneHasIt(t *testing.T) {
	s, sampler, spread := seated(nil)
	require.NoError(t, sampler.Enqueue(0, make([]byte, 5000)))
	sampler.Sample(0)
	require.NoError(t, sampler.Enqueue(0, make([]byte, 1)))
	sampler.Sample(1)
	s.Logs.SetBatchHeldByAll(0, seatlog.BatchID(0, 1))
	sampler.Sample(3)
	assert.Equal(t, [][]int{nil, nil, {5000}, {1}}, [][]int{sizes(s, 0), sizes(s, 1), sizes(s, 2), sizes(s, 3)})
	assert.Equal(t, 3, spread.calls)
}

func TestWhichCommandsAreRefused(t *testing.T) {
	_, sampler, _ := seated(nil)
	for range tandem.MaxWaitingCommands {
		require.NoError(t, sampler.Enqueue(0, nil))
	}
	assert.ErrorIs(t, sampler.Enqueue(0, nil), tandem.ErrBusy)
	assert.ErrorContains(t, sampler.Enqueue(1, nil), "not one of this peer's")
	assert.ErrorContains(t, sampler.Enqueue(2, make([]byte, tandem.MaxCommand+1)), "size of the command")
	assert.NoError(t, sampler.Enqueue(2, nil), "each seat has its own queue")
}
