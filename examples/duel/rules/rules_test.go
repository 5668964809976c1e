package rules

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
)

// spar lets two bots play until the match is over or so many frames have run,
// and counts how often they changed their buttons.
func (r *ring) spar(seed uint64, frames tandem.Frame) (changes int) {
	bots := [Players]*Bot{NewBot(0, seed), NewBot(1, seed)}
	var held [Players]Buttons
	for r.tick.Frame < frames && !r.Over() {
		for p, bot := range bots {
			if buttons := bot.Buttons(r.World); buttons != held[p] {
				held[p] = buttons
				changes++
			}
		}
		r.hold(1, held[0], held[1])
	}
	return changes
}

func TestNewRefusesOtherMatches(t *testing.T) {
	for _, seats := range []int{0, 1, 3} {
		_, err := New(tandem.Match{Seats: make([]tandem.PeerID, seats)})
		assert.EqualError(t, err, fmt.Sprintf("duel needs 2 seats, and the match has %d", seats))
	}
	_, err := New(tandem.Match{Seats: []tandem.PeerID{0, 1}, Setup: []byte("\x1b[2J")})
	assert.ErrorContains(t, err, `not "\x1b[2J"`)
}

func TestBotsFinishMatchesAndUseEveryRule(t *testing.T) {
	var wins [Players]int
	var effects []int32
	for seed := range uint64(100) {
		r := newRing(t, seed, "")
		changes := r.spar(seed, 5*60*Rate)
		finisher, _ := tandem.As[tandem.Finisher](r.game)
		require.True(t, finisher.Over(), "seed %d", seed)
		require.EqualValues(t, WinsNeeded, r.Fighters[r.Winner].Wins, "seed %d", seed)
		// People change their buttons on about one frame in seven.
		require.InDelta(t, 7, float64(Players*r.tick.Frame)/float64(changes), 2, "seed %d", seed)
		wins[r.Winner]++
		effects = append(effects, r.effects...)

		final := r.game.AppendState(nil)
		r.hold(10, Left, Fire)
		require.Equal(t, final, r.game.AppendState(nil), "a match that is over stands still")
	}
	assert.InDelta(t, wins[0], wins[1], 25)
	slices.Sort(effects)
	assert.Equal(t, []int32{Hit, Critical, Block, Launch, Clash, Heal, Knockout}, slices.Compact(effects))
}

// If this fails on one platform, the game is not deterministic. If it fails
// everywhere, a rule or the bot has changed; a rule needs a new LatestVersion.
func TestARankedMatchEndsWithItsLastBlow(t *testing.T) {
	for seed := range uint64(4) {
		usual, ranked := newRing(t, seed, ""), newRing(t, seed, Ranked)
		assert.Equal(t, []int{0, 0}, ranked.Ranks())
		usual.spar(seed, 5*60*Rate)
		ranked.spar(seed, 5*60*Rate)
		assert.GreaterOrEqual(t, usual.tick.Frame-ranked.tick.Frame, tandem.Frame(resultFrames))
		assert.Equal(t, []int{int(usual.Winner), 1 - int(usual.Winner)}, ranked.Ranks())
	}
}

func TestAnEndlessMatchIsTheSameEverywhere(t *testing.T) {
	r := newRing(t, 7, Endless)
	r.spar(7, 20_000)
	state := r.game.AppendState(nil)
	assert.Greater(t, r.Fighters[0].Wins, int32(WinsNeeded))
	assert.LessOrEqual(t, len(state), 200)
	assert.Equal(t, "69cd820be1edcbf1", fmt.Sprintf("%016x", xxh3.Hash(state)))
}

func TestAWrongGuessLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		straight, rolled := faceOff(t, 6), faceOff(t, 6)
		guesser := NewBot(0, seed)
		for _, press := range rapid.SliceOfN(rapid.Uint32(), 20, 100).Draw(t, "presses") {
			saved := rolled.game.AppendState(nil)
			rolled.hold(8, guesser.Buttons(rolled.World), Strike)
			require.NoError(t, rolled.game.LoadState(saved))
			for _, r := range []*ring{straight, rolled} {
				r.hold(5, Buttons(press), Buttons(press>>16))
			}
			require.Equal(t, *straight.World, *rolled.World)
		}
	})
}

func TestInputOfAnotherLengthIsAnIdlePad(t *testing.T) {
	idle := faceOff(t, 6)
	idle.hold(1, 0, 0)
	for _, length := range []int{0, 1, 3, 8, tandem.MaxInput} {
		r := faceOff(t, 6)
		r.tick.Inputs[0].Data = slices.Repeat([]byte{byte(Left)}, length)
		r.game.Step(&r.tick)
		assert.Equal(t, *idle.World, *r.World, "%d bytes", length)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	r := newRing(t, 3, Endless)
	r.spar(3, 1000)
	state := r.game.AppendState(nil)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for frame := range 1000 {
			r.effects = r.effects[:0]
			r.hold(1, Right|Strike*Buttons(frame&1), Left)
			state = r.game.AppendState(state[:0])
		}
	}))
}

// A state may come from a file or a peer, so none that loads may panic Step.
func FuzzStepFromAnyState(f *testing.F) {
	r := newRing(f, 1, "")
	r.spar(1, 500)
	f.Add(r.game.AppendState(nil), uint16(Strike))
	r.Fighters[0].Action, r.Phase = 200, Fighting
	f.Add(r.game.AppendState(nil), uint16(Fire))
	f.Fuzz(func(t *testing.T, state []byte, buttons uint16) {
		r := newRing(t, 1, "")
		if r.game.LoadState(state) == nil {
			r.hold(30, Buttons(buttons), Buttons(^buttons))
			require.NoError(t, r.game.LoadState(r.game.AppendState(nil)))
		}
	})
}
