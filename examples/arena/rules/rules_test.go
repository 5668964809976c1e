package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

type match struct {
	World
	frame tandem.Frame
}

func standingAt(places ...fixed.Vec2) *match {
	m := &match{World: World{rand: rng.New(1)}}
	for _, at := range places {
		m.Fighters = append(m.Fighters, Fighter{Body: Body{At: at, Alive: true}, Present: true, Health: FullHealth})
	}
	return m
}

// hold runs frames with the first players' controls, and returns the effects.
func (m *match) hold(frames int, controls ...Controls) []tandem.Effect {
	tick := tandem.Tick{Inputs: make([]tandem.Input, len(m.Fighters))}
	for p := range tick.Inputs {
		tick.Inputs[p].Present = true
	}
	for p, c := range controls {
		tick.Inputs[p].Data = c.Append(nil)
	}
	for range frames {
		tick.Frame = m.frame
		m.Step(&tick)
		m.frame++
	}
	return tick.Emitted
}

func TestAGoalEndsTheMatch(t *testing.T) {
	for setup, over := range map[string]bool{"": false, FirstTo(3): true, FirstTo(4): false} {
		game, err := New(tandem.Match{Seats: make([]tandem.PeerID, 3), Setup: []byte(setup)})
		require.NoError(t, err)
		world, _ := tandem.As[*World](game)
		world.Fighters[1].Kills = 3
		assert.Equal(t, over, world.Over(), setup)
		assert.Equal(t, []int{1, 0, 1}, world.Ranks())
	}
	for _, setup := range []string{"first to 0", "first to 3 kills", "3"} {
		_, err := New(tandem.Match{Seats: make([]tandem.PeerID, 2), Setup: []byte(setup)})
		assert.ErrorContains(t, err, `like "first to 10"`)
	}
}

func TestWallsStopFightersAndShots(t *testing.T) {
	require.Len(t, floor, Width*Height)
	m := standingAt(Tile(15, 9), Tile(22, 9))
	m.hold(Rate, Controls{Buttons: Right | Fire})
	assert.Equal(t, 17, m.Fighters[0].At.X.Floor().Int())
	assert.EqualValues(t, FullHealth, m.Fighters[1].Health)
}

func TestTheNearerFighterDiesAndComesBack(t *testing.T) {
	m := standingAt(Tile(1, 7), Tile(9, 7), Tile(5, 7))
	effects := m.hold((FullHealth-1)*reloadFrames+1, Controls{Buttons: Fire})
	assert.Equal(t, tandem.Effect{Kind: Kill, Args: [3]int32{2}}, effects[len(effects)-1])
	from, to := Path(effects[0])
	assert.Equal(t, Tile(1, 7), from)
	assert.True(t, to.Within(Tile(5, 7), radius))
	assert.EqualValues(t, FullHealth, m.Fighters[1].Health)
	assert.EqualValues(t, 1, m.Fighters[0].Kills)
	assert.False(t, m.Fighters[2].Alive)
	m.hold(respawnFrames)
	assert.True(t, m.Fighters[2].Alive)
}

func TestTheRewindIsBounded(t *testing.T) {
	for frames, hits := range map[int]int{rewindFrames: 1, rewindFrames + 10: 0} {
		m := standingAt(Tile(1, 7), Tile(10, 7))
		m.hold(frames, Controls{}, Controls{Buttons: Up})
		m.hold(1, Controls{Buttons: Fire, Lag: 0xFFFF})
		assert.EqualValues(t, FullHealth-hits, m.Fighters[1].Health, "%d frames after the target left", frames)
	}
}

func TestAViewHasOnlyWhatIsInSight(t *testing.T) {
	inSight, behindAWall, farOff := Tile(17, 7), Tile(22, 9), Tile(37, 1)
	m := standingAt(Tile(15, 9), inSight, behindAWall, farOff)
	fire := Controls{Buttons: Fire}
	shots := m.hold(1, fire, fire, fire, fire)
	assert.Equal(t, &World{partial: true, Fighters: []Fighter{
		m.Fighters[0], {Present: true, Body: Body{At: inSight, Alive: true}}, {Present: true}, {Present: true},
	}}, m.SeenBy(0))
	require.Len(t, shots, 4)
	for _, shot := range shots {
		assert.Equal(t, shot.ID < 2, m.Reveals(0, shot), "player %d's shot", shot.ID)
		assert.True(t, m.Reveals(authority.Spectator, shot))
	}
	watched := m.SeenBy(authority.Spectator)
	assert.Zero(t, watched.rand)
	for p, f := range m.Fighters {
		assert.Equal(t, Fighter{Present: true, Body: f.Body}, watched.Fighters[p])
	}
}

func FuzzControls(f *testing.F) {
	f.Add(Controls{Buttons: Fire | Down | Left, Aim: -fixed.One, Lag: 99}.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		start := Tile(1, 7)
		m := standingAt(start, Tile(2, 7))
		m.Step(&tandem.Tick{Inputs: []tandem.Input{{Present: true, Data: data}, {Present: true}}})
		assert.True(t, m.Fighters[0].At.Within(start, speed+4*fixed.Epsilon))
		if len(data) == controlsSize {
			assert.Equal(t, data, readControls(data).Append(nil))
		}
	})
}
