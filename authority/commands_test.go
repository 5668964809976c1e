package authority_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/shootout"
)

func TestCommandsAndMessagesArriveOnceAndInOrder(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) {
		cfg.AllowCommand = func(_ tandem.Player, command []byte) bool { return string(command) != "cheat" }
		cfg.AllowInput = func(_ tandem.Player, data []byte) bool { return len(data) == 0 || data[0] < 10 }
	})
	g := table.Join(1, nil)
	g.Controls.Move = 100
	table.Run(90)
	var limit *tandem.LimitError
	assert.ErrorAs(t, g.Submit(0, make([]byte, tandem.MaxCommand+1)), &limit)
	assert.ErrorAs(t, table.Send(0, make([]byte, tandem.MaxCommand+1)), &limit)
	assert.Error(t, g.Submit(1, nil))
	assert.Error(t, table.Submit(0, nil))
	assert.Error(t, table.Send(1, nil))

	var sent [][]byte
	var digest uint64
	require.NoError(t, g.Submit(0, []byte("cheat")))
	for i := range 300 {
		data := bytes.Repeat([]byte{byte(i)}, i)
		if i == 100 {
			data = make([]byte, tandem.MaxCommand)
		}
		sent, digest = append(sent, data), shootout.Fold(digest, data)
		require.NoError(t, errors.Join(g.Submit(0, data), table.Send(0, data)))
	}
	g.Leave()
	table.Run(600)
	assert.ErrorIs(t, g.Err, tandem.ErrEnded)
	assert.Equal(t, digest, table.World.Players[0].Digest)
	assert.Equal(t, bytes.Join(sent, []byte{','}), bytes.Join(g.Said, []byte{','}))
	assert.Equal(t, 1, g.Count(tandem.CommandRefused))
	assert.Zero(t, table.World.Players[0].X)
	assert.Positive(t, table.Stats().RefusedInputs)
	table.Verify()
}

func TestFullQueuesSayBusy(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Match.Seats[1] = 0 })
	g := table.Join(1, nil)
	table.Run(90)
	for want, queue := range map[int]func() error{
		16:                        func() error { return g.Submit(0, make([]byte, tandem.MaxCommand)) },
		tandem.MaxWaitingCommands: func() error { return table.Submit(1, nil) },
		8:                         func() error { return table.Send(0, make([]byte, 60_000)) },
	} {
		for range want {
			require.NoError(t, queue())
		}
		assert.ErrorIs(t, queue(), tandem.ErrBusy)
	}
	table.Run(2)
	assert.EqualValues(t, tandem.MaxWaitingCommands, table.World.Players[1].Commands)
	table.Verify()
}

func TestASteadyTrickleOfCommandsIsNeverHeldUp(t *testing.T) {
	d := newDuet(t, clean, 60, serverConfig{}, clientConfig{})
	d.run(2 * time.Second)
	ran := 0
	d.game.onStep = func(tick *tandem.Tick) { ran += len(tick.Inputs[0].Commands) }
	const commands = 200
	for range commands {
		require.NoError(t, d.client.SubmitAt(0, d.client.Frame(), nil))
		d.run(100 * ms)
	}
	d.run(time.Second)
	assert.Equal(t, commands, ran)
}
