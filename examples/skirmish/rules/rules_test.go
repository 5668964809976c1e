package rules

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

func TestSetupsAreReadAsPeopleTypeThem(t *testing.T) {
	setup, err := ParseSetup([]byte("  SECONDS = 30\r\n\r\nArmy=50\t"))
	require.NoError(t, err)
	assert.Equal(t, "army=50 seconds=30", string(setup.Bytes()))
	for text, cause := range map[string]string{
		"army=20001": "1 to 20000", "size=31": "32 to 4096", "seconds=soon": `"soon"`,
		"army": `"army"`, "fog=1": `"fog=1"`, "army=1 army=2": "once each",
	} {
		_, err := New(tandem.Match{Seats: make([]tandem.PeerID, 2), Setup: []byte(text)})
		assert.ErrorContains(t, err, cause)
	}
	_, err = New(tandem.Match{Seats: make([]tandem.PeerID, 9)})
	assert.ErrorContains(t, err, "2 to 8 seats")
}

func (g *table) playBots(frames int) {
	var bots []*Bot
	for p := range g.tick.Inputs {
		bots = append(bots, NewBot(tandem.Player(p), g.match.Seed))
	}
	for ; frames > 0 && !g.Over(); frames-- {
		for p, bot := range bots {
			g.tick.Inputs[p].Commands = bot.Commands(g.World)
		}
		g.run(1)
	}
}

func TestBotsFightToAWinner(t *testing.T) {
	for _, players := range []int{2, 3, 8} {
		g := newTable(t, players, 1, Setup{})
		g.playBots(10 * 60 * Rate)
		t.Logf("%d players: %d s, %+v", players, g.tick.Frame/Rate, g.Players)
		require.True(t, g.Over())
		assert.NotEqualValues(t, Nobody, g.Winner)
		assert.Positive(t, g.Clock, "won by conquest")
	}
}

func TestAnAbsentPlayerKeepsItsUnitsAndTheClockEndsTheMatch(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Seconds: 30})
	g.tick.Inputs[1].Present = false
	g.run(30*Rate - 1)
	assert.False(t, g.Over() || g.Players[1].Present)
	assert.Equal(t, g.Players[0].Units, g.Players[1].Units)
	g.run(1)
	assert.True(t, g.Over())
	assert.EqualValues(t, Nobody, g.Winner)
}

func TestABattleIsTheSameOnAnyNumberOfCoresAndAfterALoad(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone, shared := newBattle(t, 3000), newTable(t, 8, 2, Setup{})
	alone.run(20)
	require.NoError(t, shared.game.LoadState(alone.game.AppendState(nil)))
	alone.run(60)
	runtime.GOMAXPROCS(5)
	shared.run(60)
	assert.Less(t, alone.Units.Len(), 3000, "units died")
	assert.Equal(t, alone.game.AppendState(nil), shared.game.AppendState(nil))
}

func TestAWarmStepDoesNotAllocate(t *testing.T) {
	g := newBattle(t, 2000)
	g.run(40)
	assert.Zero(t, testing.AllocsPerRun(20, func() { g.run(1) }))
}

func TestAPileOfUnitsCostsLittleAndSpreads(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Army: 10_000})
	for row := range g.Pos {
		g.Pos[row] = g.middle()
	}
	g.run(1)
	assert.Len(t, g.grid.AppendWithin(nil, g.middle(), fixed.Max), maxPerCell)
	assert.NotEqual(t, g.middle(), g.Pos[1])
}

// playForged loads a state, if it is well formed, and plays on.
func playForged(t testing.TB, forged []byte) (loaded bool) {
	g := newTable(t, 2, 1, Setup{Army: 1})
	if g.game.LoadState(forged) != nil {
		return false
	}
	g.playBots(Rate + 1)
	require.NoError(t, g.game.LoadState(g.game.AppendState(nil)))
	return true
}

func midgame(t testing.TB) []byte {
	g := newTable(t, 2, 1, Setup{})
	g.playBots(45 * Rate)
	require.False(t, g.Over())
	return g.game.AppendState(nil)
}

func TestForgedStatesPlay(t *testing.T) {
	saved, random, loaded := midgame(t), rng.New(1), 0
	for range 1000 {
		forged := append([]byte(nil), saved...)
		for range 4 {
			forged[random.IntN(len(forged))] = byte(random.Uint64() >> random.Range(56, 65))
		}
		if playForged(t, forged) {
			loaded++
		}
	}
	assert.Greater(t, loaded, 300)
}

func FuzzState(f *testing.F) {
	f.Add(midgame(f))
	f.Fuzz(func(t *testing.T, forged []byte) { playForged(t, forged) })
}

func FuzzSetup(f *testing.F) {
	f.Add([]byte("army=50 size=128 seconds=300"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if setup, err := ParseSetup(text); err == nil {
			again, err := ParseSetup(setup.Bytes())
			require.NoError(t, err)
			require.Equal(t, setup, again)
		}
	})
}
