package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// ring is a game under test.
type ring struct {
	*World
	game    tandem.Game
	tick    tandem.Tick
	effects []int32 // the kinds emitted so far
}

func newRing(t require.TestingT, seed uint64, setup string) *ring {
	game, err := New(tandem.Match{Seed: seed, Seats: []tandem.PeerID{0, 1}, Setup: []byte(setup)})
	require.NoError(t, err)
	world, _ := tandem.As[*World](game)
	return &ring{World: world, game: game, tick: tandem.Tick{Inputs: []tandem.Input{{Present: true}, {Present: true}}}}
}

// faceOff starts the fight with the fighters so far apart. With its seed, no
// early blow is critical.
func faceOff(t require.TestingT, distance int) *ring {
	r := newRing(t, 1, "")
	r.hold(readyFrames, 0, 0)
	r.Fighters[1].Pos.X = fixed.Ratio(distance, 2)
	r.Fighters[0].Pos.X = r.Fighters[1].Pos.X.Neg()
	return r
}

func (r *ring) hold(frames int, a, b Buttons) {
	for p, buttons := range [Players]Buttons{a, b} {
		r.tick.Inputs[p].Data = buttons.Append(r.tick.Inputs[p].Data[:0])
	}
	for range frames {
		r.tick.Emitted = r.tick.Emitted[:0]
		r.game.Step(&r.tick)
		r.tick.Frame++
		for _, effect := range r.tick.Emitted {
			r.effects = append(r.effects, effect.Kind)
		}
	}
}

func (r *ring) damage() [Players]int16 {
	return [Players]int16{FullHealth - r.Fighters[0].Health, FullHealth - r.Fighters[1].Health}
}

func TestWhatBeatsWhat(t *testing.T) {
	for _, c := range []struct {
		name     string
		distance int
		a, b     Buttons
		damage   [Players]int16
		effects  []int32
	}{
		{"a held button jabs once", 6, Strike, 0, [2]int16{0, 6}, []int32{Hit}},
		{"a jab falls short", 8, Strike, 0, [2]int16{}, nil},
		{"jabs trade", 6, Strike, Strike, [2]int16{6, 6}, []int32{Hit, Hit}},
		{"a block stops a jab", 6, Strike, Guard, [2]int16{}, []int32{Block}},
		{"L blocks too", 6, Strike, otherGuard, [2]int16{}, []int32{Block}},
		{"a crouch ducks a jab", 6, Strike, Down, [2]int16{}, nil},
		{"a sweep ducks a jab and outreaches it", 6, Down | Strike, Strike, [2]int16{0, 11}, []int32{Hit}},
		{"a jump clears a sweep", 6, Down | Strike, Up, [2]int16{}, nil},
		{"a throw breaks a block", 5, Grab, Guard, [2]int16{0, 14}, []int32{Hit}},
		{"a jab beats a throw", 5, Grab, Strike, [2]int16{6, 0}, []int32{Hit}},
		{"a fireball flies", 30, Fire, 0, [2]int16{0, 8}, []int32{Launch, Hit}},
		{"a blocked fireball chips", 30, Fire, Guard, [2]int16{0, 1}, []int32{Launch, Block}},
		{"a crouch ducks a fireball", 30, Fire, Down, [2]int16{}, []int32{Launch}},
		{"fireballs cancel", 30, Fire, Fire, [2]int16{}, []int32{Launch, Launch, Clash}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := faceOff(t, c.distance)
			r.hold(70, c.a, c.b)
			assert.Equal(t, c.damage, r.damage())
			assert.Equal(t, c.effects, r.effects)
		})
	}
}

func TestAJabCancelsIntoASweepThatCannotBeBlocked(t *testing.T) {
	r := faceOff(t, 5)
	r.hold(6, Strike, 0)
	r.hold(1, 0, Guard)
	r.hold(20, Down|Strike, Guard)
	assert.Equal(t, [Players]int16{0, 6 + 11}, r.damage())
	assert.EqualValues(t, 2, r.Fighters[1].Combo)
}

func TestAJumpCrossesOverAndBothTurn(t *testing.T) {
	r := faceOff(t, 6)
	r.hold(1, Up|Right, 0)
	r.hold(60, 0, 0)
	assert.Greater(t, r.Fighters[0].Pos.X, r.Fighters[1].Pos.X)
	assert.Equal(t, [2]int8{-1, 1}, [2]int8{r.Fighters[0].Facing, r.Fighters[1].Facing})
}

func TestAHeartHealsUpToFull(t *testing.T) {
	r := faceOff(t, 30)
	r.Fighters[0].Health, r.Heart = FullHealth-5, Heart{Live: true, Pos: r.Fighters[0].chest()}
	r.hold(1, 0, 0)
	assert.Zero(t, r.damage())
	assert.Equal(t, []int32{Heal}, r.effects)
}

func TestTimeGivesTheRoundToTheHealthier(t *testing.T) {
	r := faceOff(t, 30)
	r.hold(roundFrames, 0, 0)
	assert.Equal(t, [2]int{int(Result), Nobody}, [2]int{int(r.Phase), int(r.Winner)})

	r.hold(resultFrames+readyFrames+roundFrames-1, 0, 0)
	r.Fighters[0].Health = 50
	r.hold(1, 0, 0)
	assert.Equal(t, [2]int32{0, 1}, [2]int32{r.Fighters[0].Wins, r.Fighters[1].Wins})
}

func TestAnEmptySeatHoldsTheFightAndThenForfeits(t *testing.T) {
	r := faceOff(t, 6)
	r.tick.Inputs[0].Present = false
	r.hold(forfeitFrames-1, 0, Strike)
	assert.Zero(t, r.damage())

	r.tick.Inputs[0].Present = true
	r.hold(1, 0, 0)
	r.tick.Inputs[0].Present = false
	r.hold(forfeitFrames-1, 0, 0)
	require.False(t, r.Over(), "a return starts the count again")
	r.hold(1, 0, 0)
	assert.True(t, r.Over())
	assert.EqualValues(t, 1, r.Winner)
}

func TestAWinStandsWhoeverLeavesAfterTheLastBlow(t *testing.T) {
	for _, present := range [][Players]bool{{false, true}, {true, false}, {false, false}} {
		for _, stayed := range []int{0, 1, resultFrames - 1} {
			r := faceOff(t, 6)
			r.Fighters[0].Wins, r.Fighters[1].Health = WinsNeeded-1, 1
			for r.Phase == Fighting {
				r.hold(1, Strike, 0)
			}
			r.hold(stayed, 0, 0)
			r.tick.Inputs[0].Present, r.tick.Inputs[1].Present = present[0], present[1]
			r.hold(2*resultFrames, 0, 0)
			assert.True(t, r.Over() && !r.Forfeited(), "present %v after %d frames", present, stayed)
			assert.EqualValues(t, 0, r.Winner, "present %v after %d frames", present, stayed)
		}
	}
}

func TestALeadIsNoWin(t *testing.T) {
	r := faceOff(t, 6)
	r.Fighters[1].Health = 0
	r.hold(1, 0, 0)
	require.Equal(t, Result, r.Phase)
	r.tick.Inputs[0].Present = false
	r.hold(forfeitFrames, 0, 0)
	assert.True(t, r.Forfeited())
	assert.EqualValues(t, 1, r.Winner)
}
