package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

func matchOf(seconds int, seats ...tandem.PeerID) tandem.Match {
	return tandem.Match{Game: Name, Version: Version, Seed: 1, Rate: Rate, Seats: seats, Setup: Setup(seconds)}
}

func newWorld(t testing.TB, match tandem.Match) *World {
	game, err := New(match)
	require.NoError(t, err)
	w, _ := tandem.As[*World](game)
	return w
}

// hold runs frames on which all are present and hold these buttons, and returns the effects.
func hold(w *World, frames int, held ...Buttons) []tandem.Effect {
	tick := tandem.Tick{Inputs: make([]tandem.Input, w.seats)}
	for p := range tick.Inputs {
		tick.Inputs[p].Present = true
		if p < len(held) {
			tick.Inputs[p].Data = []byte{byte(held[p])}
		}
	}
	for range frames {
		w.Step(&tick)
	}
	return tick.Emitted
}

// standing returns a fight in which a fighter stands at or under each place, facing right.
func standing(t *testing.T, places ...fixed.Vec2) *World {
	w := newWorld(t, matchOf(60, []tandem.PeerID{0, 1, 2, 3}[:len(places)]...))
	w.Phase = Fighting
	for p, place := range places {
		w.Fighters[p].Pos, w.Fighters[p].FacesRight, w.Fighters[p].Shield = place, true, 0
	}
	hold(w, 20)
	for p := range places {
		require.True(t, w.Fighters[p].Floor, "fighter %d", p)
	}
	return w
}

var aside = vec(250, 336)

func TestNewRefuses(t *testing.T) {
	otherVersion, noSetup := matchOf(60, 0, 1), matchOf(60, 0, 1)
	otherVersion.Version, noSetup.Setup = "0", nil
	for want, match := range map[string]tandem.Match{
		`version "0"`:          otherVersion,
		`not ""`:               noSetup,
		`not "601"`:            matchOf(601, 0, 1),
		"1 players in 2 seats": matchOf(60, 0, tandem.NoPeer),
		"5 players in 5 seats": matchOf(60, 0, 1, 2, 3, 4),
	} {
		_, err := New(match)
		assert.ErrorContains(t, err, want)
	}
}

func TestTwoJumpsAndNoThird(t *testing.T) {
	w := standing(t, vec(-270, 336), aside)
	for press, jumps := range []int{1, 1, 0} {
		assert.Len(t, append(hold(w, 5, Jump), hold(w, 1)...), jumps, "press %d", press)
	}
	hold(w, 2*Rate)
	assert.Len(t, hold(w, 2*Rate, Jump), 1, "landing restores the jump, and holding does not repeat it")
}

func TestJumpingAndDroppingThroughAPlatform(t *testing.T) {
	w := standing(t, vec(-180, 336), aside)
	hold(w, Rate, Jump)
	assert.Equal(t, vec(-180, 240), w.Fighters[0].Pos)
	hold(w, Rate, Down)
	assert.Equal(t, vec(-180, 336), w.Fighters[0].Pos)
}

func TestRunningOverTheHill(t *testing.T) {
	w := standing(t, vec(-150, 336), aside)
	f, highest := &w.Fighters[0], fixed.Max
	for range 75 {
		hold(w, 1, Right)
		require.True(t, f.Floor)
		highest = min(highest, f.Pos.Y)
	}
	assert.Equal(t, ground-tileSize, highest)
	assert.Equal(t, ground, f.Pos.Y)
}

func TestALiftCarries(t *testing.T) {
	w := standing(t, vec(-390, 280), aside)
	for range liftFrames {
		hold(w, 1)
		require.Equal(t, w.Lifts()[0].Rect.Min.Y, w.Fighters[0].Pos.Y)
	}
}

func TestFightersDoNotStandInEachOther(t *testing.T) {
	w := standing(t, vec(-200, 336), vec(-200, 336))
	assert.Equal(t, 2*halfWidth, w.Fighters[0].Pos.Dist(w.Fighters[1].Pos))
}

func TestEachMoveHitsOnce(t *testing.T) {
	for buttons, damage := range map[Buttons]uint16{Strike: 5, Right | Strike: 15, Up | Strike: 11, Down | Strike: 9, Shoot: 6, Left | Strike: 0} {
		w := standing(t, vec(-270, 336), vec(-243, 336))
		hold(w, 1, buttons)
		hold(w, Rate)
		assert.Equal(t, damage, w.Fighters[1].Damage, "buttons %07b", buttons)
		assert.Zero(t, w.Fighters[0].Damage)
	}
}

func TestBlowsOnOneFrameTrade(t *testing.T) {
	w := standing(t, vec(-20, 312), vec(20, 312))
	hold(w, 15, Right|Strike, Left|Strike)
	assert.EqualValues(t, 15, w.Fighters[0].Damage)
	assert.EqualValues(t, 15, w.Fighters[1].Damage)
}

func TestABoltStopsAtTheFirstRivalOrSlope(t *testing.T) {
	w := standing(t, vec(-280, 336), vec(-160, 336), vec(-190, 336))
	hold(w, Rate, Shoot)
	assert.Zero(t, w.Fighters[1].Damage)
	assert.EqualValues(t, 6, w.Fighters[2].Damage)

	w = standing(t, vec(-150, 336), vec(150, 336))
	effects := hold(w, Rate, Shoot)
	require.Len(t, effects, 1)
	assert.Equal(t, Fizzled, effects[0].Kind)
	assert.Negative(t, effects[0].Args[0], "on this side of the hill")
}

func TestDamageMakesABlowCostAStock(t *testing.T) {
	for damage, stocks := range map[uint16]uint8{0: Stocks, 150: Stocks - 1} {
		w := standing(t, vec(-20, 312), vec(20, 312))
		w.Fighters[1].Damage = damage
		hold(w, 1, Right|Strike)
		hold(w, 3*Rate)
		assert.Equal(t, stocks, w.Fighters[1].Stocks)
		assert.True(t, w.Fighters[1].OnStage())
	}
}

func TestAShieldProtects(t *testing.T) {
	w := standing(t, vec(-20, 312), vec(20, 312))
	w.Fighters[1].Shield = shieldFrames
	assert.Empty(t, hold(w, 20, Strike))
}

func TestAnAbsentPlayerForfeitsUnlessItReturns(t *testing.T) {
	w := standing(t, vec(-200, 336), aside)
	away := func(frames int) {
		for range frames {
			w.Step(&tandem.Tick{Inputs: []tandem.Input{{}, {Present: true}}})
		}
	}
	away(forfeitFrames - 1)
	hold(w, 1)
	away(forfeitFrames - 1)
	assert.EqualValues(t, Stocks, w.Fighters[0].Stocks)
	away(1 + resultFrames)
	assert.True(t, w.Over())
	assert.Equal(t, []int{1, 0}, w.Ranks())
}

func TestRanksWhenTimeIsUp(t *testing.T) {
	w := newWorld(t, matchOf(1, 0, tandem.NoPeer, 1, 2))
	hold(w, countdownFrames+Rate+resultFrames-1)
	assert.False(t, w.Over())
	hold(w, 1)
	assert.True(t, w.Over())
	assert.Equal(t, []int{0, 3, 0, 0}, w.Ranks())
	w.Fighters[0].Damage, w.Fighters[2].Stocks = 10, 1
	assert.Equal(t, []int{1, 3, 2, 0}, w.Ranks())
}
