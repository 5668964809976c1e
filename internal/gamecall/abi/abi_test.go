package abi

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/state"
)

// serveFunc is a Conn without a module.
type serveFunc func(request []byte) []byte

func (f serveFunc) Call(request []byte) ([]byte, error) { return f(request), nil }
func (serveFunc) Abort(cause error) error               { return aborted{cause} }

type aborted struct{ error }

// crowd has more fields than fit a page.
type crowd struct{ Cells [5000]int16 }

func (c *crowd) Step(t *tandem.Tick) { c.Cells[uint64(t.Frame)%5000]++ }

func newCrowd(tandem.Match) (tandem.Game, error) { return state.Game(new(crowd)) }

func testGuest() *Guest {
	guest := new(Guest)
	guest.Offer("crowd", "1", newCrowd)
	guest.Offer("toy", "1", replaytest.New)
	return guest
}

func matchOf(game string) tandem.Match {
	return tandem.Match{Game: game, Version: "1", Rate: 60, Seats: []tandem.PeerID{0, tandem.NoPeer}}
}

func TestAStandInIsLikeItsGame(t *testing.T) {
	guest, trips := testGuest(), 0
	remote, err := NewGame(serveFunc(func(request []byte) []byte { trips++; return guest.Serve(request) }), matchOf("crowd"))
	require.NoError(t, err)
	local, err := newCrowd(tandem.Match{})
	require.NoError(t, err)
	first := remote.AppendState(nil)
	trips = 0
	for frame := range tandem.Frame(10) {
		local.Step(&tandem.Tick{Frame: frame})
		remote.Step(&tandem.Tick{Frame: frame})
		require.Equal(t, local.AppendState([]byte("x")), remote.AppendState([]byte("x")))
	}
	assert.Equal(t, 10, trips, "a hashed frame is one trip")

	last := remote.AppendState(nil)
	require.NoError(t, remote.LoadState(first))
	assert.Equal(t, first, remote.AppendState(nil))
	assert.EqualError(t, remote.LoadState(first[:1]), local.LoadState(first[:1]).Error())

	for _, offset := range []int{0, 4001, len(last) - 1, len(last), len(last) + 1} {
		want := slices.Collect(local.(tandem.Inspector).Fields(last, offset))
		assert.Equal(t, want, slices.Collect(remote.(tandem.Inspector).Fields(last, offset)), "from byte %d", offset)
	}
}

func TestAStandInTellsWhenItsGameIsOver(t *testing.T) {
	guest, old := testGuest(), false
	guest.Offer("ending", "1", replaytest.NewEnding)
	game, err := NewGame(serveFunc(func(request []byte) []byte {
		if old {
			request = []byte{0xff} // an operation that it does not know
		}
		return guest.Serve(request)
	}), matchOf("ending"))
	require.NoError(t, err)
	finisher := game.(tandem.Finisher)
	assert.False(t, finisher.Over())
	game.Step(&tandem.Tick{Frame: replaytest.OverFrames - 1})
	assert.True(t, finisher.Over())

	old = true
	assert.ErrorContains(t, gamecall.Guard(func() error { finisher.Over(); return nil }), "build it again")
}

type ranked struct {
	tandem.Game
	places *[]int
}

func (r ranked) Ranks() []int { return *r.places }

func TestAStandInTellsWhoWon(t *testing.T) {
	guest, places := testGuest(), []int{1, 0, 1}
	guest.Offer("plain", "1", replaytest.New)
	guest.Offer("ranked", "1", func(tandem.Match) (tandem.Game, error) { return ranked{places: &places}, nil })
	ranks := func(name string) []int {
		game, err := NewGame(serveFunc(guest.Serve), matchOf(name))
		require.NoError(t, err)
		return game.(tandem.Ranker).Ranks()
	}
	assert.Nil(t, ranks("plain"))
	assert.Equal(t, places, ranks("ranked"))
	places[0] = -1
	assert.ErrorContains(t, gamecall.Guard(func() error { ranks("ranked"); return nil }), "negative")
}

func TestAStandInPassesOnElapsedTime(t *testing.T) {
	guest, old := testGuest(), false
	guest.Offer("floating", "1", replaytest.NewFloating)
	remote, err := NewGame(serveFunc(func(request []byte) []byte {
		if old && request[0] > opOver {
			request = []byte{0xff}
		}
		return guest.Serve(request)
	}), matchOf("floating"))
	require.NoError(t, err)
	local, tick := new(replaytest.Floating), &tandem.Tick{Inputs: make([]tandem.Input, 1)}
	for ; tick.Frame < 8; tick.Frame++ {
		tick.Elapsed = replaytest.Uneven(tick.Frame)
		local.Step(tick)
		remote.Step(tick)
		require.Equal(t, local.AppendState(nil), remote.AppendState(nil))
	}

	old = true
	assert.ErrorContains(t, gamecall.Guard(func() error { remote.Step(tick); return nil }), "variable timestep needs: build it again")
	tick.Elapsed = 0
	assert.NotPanics(t, func() { remote.Step(tick) })
}

func TestAStandInClaimsNoAbilityThatItsGameLacks(t *testing.T) {
	game, err := NewGame(serveFunc(testGuest().Serve), matchOf("toy"))
	require.NoError(t, err)
	assert.NotImplements(t, (*tandem.Inspector)(nil), game)
	assert.NotImplements(t, (*tandem.CommandFormatter)(nil), game)
}

func TestAModuleWithoutGamesSaysWhatToDo(t *testing.T) {
	_, err := NewGame(serveFunc(new(Guest).Serve), matchOf("toy"))
	assert.ErrorContains(t, err, "call wasmgame.Export from init")
}

func FuzzRequests(f *testing.F) {
	tick := &tandem.Tick{Frame: 3, Inputs: []tandem.Input{{Present: true, Data: []byte{1}, Commands: [][]byte{{2}}}}}
	f.Add(appendTick([]byte{opStep, 1}, tick))
	f.Add(appendTick([]byte{opTimedStep, 99, 1}, tick))
	f.Add(appendMatch([]byte{opNew}, matchOf("toy")))
	f.Add([]byte{opFields, 2, 0, 0, 1})
	f.Fuzz(func(t *testing.T, request []byte) {
		guest := testGuest()
		require.Equal(t, done, guest.Serve(appendMatch([]byte{opNew}, matchOf("crowd")))[0])
		require.NotEqual(t, panicked, guest.Serve(request)[0])
	})
}

// FuzzReplies gives the same reply to every request for fields.
func FuzzReplies(f *testing.F) {
	field := tandem.Field{Path: "A\x1b", Offset: 2, Size: 2, Value: "\xff"}
	f.Add(appendField([]byte{done, 0}, field))
	f.Add(appendField([]byte{done, 1}, field))
	f.Add(binary.AppendUvarint([]byte{done, 0}, 1<<40))
	f.Add([]byte{refused})
	f.Fuzz(func(t *testing.T, reply []byte) {
		defer func() {
			cause := recover()
			if _, fromGame := cause.(string); cause != nil && !fromGame {
				require.True(t, errors.As(cause.(error), new(aborted)), "%v", cause)
			}
		}()
		state := make([]byte, 8)
		for field := range (inspector{&proxy{conn: serveFunc(func([]byte) []byte { return reply })}}).Fields(state, 0) {
			require.LessOrEqual(t, field.Offset+field.Size, len(state))
			require.NotRegexp(t, `\pC`, field.Path+field.Value)
		}
	})
}
