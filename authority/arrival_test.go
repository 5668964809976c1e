package authority_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

func TestWhatWasSentArrivesBeforeAnyEnd(t *testing.T) {
	for name, c := range map[string]struct {
		end       func(*shootout.Table, *guest)
		event     tandem.EventKind
		err       error
		lastState bool
	}{
		"finish":         {func(table *shootout.Table, _ *guest) { _ = table.Finish() }, tandem.Finished, tandem.ErrEnded, true},
		"shutdown":       {func(table *shootout.Table, _ *guest) { table.Leave() }, tandem.ShutDown, tandem.ErrEnded, true},
		"kick":           {func(table *shootout.Table, _ *guest) { _ = table.Kick(0) }, tandem.Left, tandem.ErrDropped, false},
		"leave":          {func(_ *shootout.Table, g *guest) { g.Leave() }, tandem.Left, tandem.ErrEnded, false},
		"another device": {func(table *shootout.Table, _ *guest) { table.Join(2, withSecret) }, tandem.Left, tandem.ErrDropped, false},
	} {
		t.Run(name, func(t *testing.T) {
			table := newTable(t, 1, 100, nil)
			g := table.Join(1, withSecret)
			g.Controls.Move = 1
			table.Run(90)
			table.Net.SetLink(0, 1, netsim.Link{Delay: poor.Delay, Loss: poor.Loss, Bandwidth: 32_000})
			for range 7 { // over twice what DropAfter has time for
				require.NoError(t, table.Send(0, make([]byte, tandem.MaxCommand)))
			}
			c.end(table, g)
			table.Run(60 * 40)
			assert.ErrorIs(t, g.Err, c.err)
			assert.Len(t, g.Said, 7)
			assert.Equal(t, 1, g.Count(c.event))
			if c.lastState {
				assert.ErrorIs(t, table.Err, tandem.ErrEnded)
				assert.Equal(t, table.Game.AppendState(nil), g.Game.AppendState(nil))
			}
		})
	}
}

func TestAClientThatTakesNothingDoesNotHoldUpTheEnd(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	table.Join(1, func(cfg *clientConfig, _ *guest) { cfg.DropAfter = 1000 * 1000 * ms })
	table.Run(90)
	table.Net.Cut(0, 1)
	require.NoError(t, table.Finish())
	table.Run(5*60 - 10)
	assert.NoError(t, table.Err)
	table.Run(20)
	assert.ErrorIs(t, table.Err, tandem.ErrEnded)
}

func TestOnSnapshotGetsNoStateTwice(t *testing.T) {
	for ticks := range 3 { // between snapshots
		table := newTable(t, 1, 0, nil)
		var frames []tandem.Frame
		table.Join(1, func(cfg *clientConfig, _ *guest) {
			cfg.OnSnapshot = func(f tandem.Frame) { frames = append(frames, f) }
		})
		table.Run(second + ticks)
		require.NoError(t, table.Pause())
		table.Run(second)
		require.NoError(t, table.Finish())
		table.Run(second)
		assert.IsIncreasing(t, frames)
		assert.Equal(t, table.Frame(), frames[len(frames)-1])
	}
}

func TestEachCommandRunsOrIsRefusedAtTheEnd(t *testing.T) {
	for _, paused := range []bool{false, true} {
		table := newTable(t, 1, 0, nil)
		g := table.Join(1, nil)
		table.Run(90)
		accepted := 0
		for i := 0; g.Err == nil; i++ {
			if g.Submit(0, []byte{1}) == nil {
				accepted++
			}
			if i == 20 && paused {
				require.NoError(t, table.Pause())
			}
			if i == 40 {
				require.NoError(t, table.Finish())
			}
			table.Run(1)
		}
		assert.Positive(t, g.Count(tandem.CommandRefused))
		assert.Equal(t, accepted, int(table.World.Players[0].Commands)+g.Count(tandem.CommandRefused))
	}
}

// brittle panics in one of its methods.
type brittle struct{ in string }

func (b brittle) fail(method string) {
	if b.in == method {
		panic(errors.Join(tandem.ErrEnded, errors.New(method)))
	}
}
func (b brittle) Step(*tandem.Tick)             { b.fail("Step") }
func (b brittle) AppendState(dst []byte) []byte { b.fail("AppendState"); return dst }
func (b brittle) LoadState([]byte) error        { b.fail("LoadState"); return nil }

func TestAGameThatPanicsOnTheServersStateGivesAnError(t *testing.T) {
	for _, method := range []string{"newGame", "LoadState", "OnSnapshot", "Position", "Step", "AppendState"} {
		table, game := newTable(t, 1, 0, nil), brittle{method}
		client, err := authority.NewClient(func(tandem.Match) (tandem.Game, error) { game.fail("newGame"); return game, nil }, clientConfig{
			Match: tandem.Match{Game: "shootout", Version: "1"}, Transport: table.Net.Endpoint(1),
			OnSnapshot: func(tandem.Frame) { game.fail("OnSnapshot") },
			Position:   func(tandem.Player) (at [3]float64) { game.fail("Position"); return at },
		})
		require.NoError(t, err)
		for range 90 {
			table.Tick()
			err = client.Update(table.Net.Now())
		}
		assert.ErrorContains(t, err, method)
		assert.NotErrorIs(t, err, tandem.ErrEnded)
	}
}

func TestACommandRunsOnItsChosenFrameOrIsRefused(t *testing.T) {
	table := newTable(t, 2, 0, func(cfg *serverConfig, _ *world) { cfg.Match.Seats[1] = 0 })
	g := table.Join(1, nil)
	table.Run(90)
	now := table.Frame()
	for p, submitAt := range []func(tandem.Player, tandem.Frame, []byte) error{g.SubmitAt, table.SubmitAt} {
		for _, f := range []tandem.Frame{now + 200, now + 100, now - 1, now + 100, now + 9999} {
			require.NoError(t, submitAt(tandem.Player(p), f, make([]byte, 3000)))
		}
		assert.ErrorContains(t, submitAt(tandem.Player(p), -1, nil), "no match has a frame -1")
	}
	assert.ErrorIs(t, table.SubmitAt(1, now+100, make([]byte, 60_000)), tandem.ErrBusy)
	require.NoError(t, g.Submit(0, nil))
	table.Run(240)
	require.NoError(t, table.Finish())
	table.Run(60)

	ran := map[int32][]tandem.Frame{}
	for _, effect := range table.Log.Effects {
		if effect.Status == tandem.EffectConfirmed && effect.Frame >= now+100 {
			ran[effect.ID] = append(ran[effect.ID], effect.Frame-now)
		}
	}
	assert.Equal(t, map[int32][]tandem.Frame{0: {100, 100, 200}, 1: {100, 100, 200}}, ran)
	assert.EqualValues(t, 4, table.World.Players[0].Commands, "one without a frame does not wait behind them")
	refusal := func(peer tandem.PeerID, p tandem.Player, f tandem.Frame, cause error) tandem.Event {
		return tandem.Event{Kind: tandem.CommandRefused, Frame: now + f, Peer: peer, Player: p, Err: cause}
	}
	assert.Subset(t, g.Log.Events, []tandem.Event{refusal(1, 0, -1, tandem.ErrTooLate), refusal(1, 0, 9999, tandem.ErrEnded)})
	assert.Subset(t, table.Log.Events, []tandem.Event{refusal(0, 1, -1, tandem.ErrTooLate), refusal(0, 1, 9999, tandem.ErrEnded)})
	table.Verify()
}
