package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
)

// runClear fails if a unit ever stands in a wall, or has passed one.
func (g *table) runClear(t *testing.T, frames int) {
	for range frames {
		before := append([]fixed.Vec2(nil), g.Pos...)
		g.run(1)
		for row, at := range g.Pos {
			if g.Walled(at, at) || len(before) == len(g.Pos) && !g.walls.sees(before[row], fixed.Vec2{X: at.X, Y: before[row].Y}) {
				t.Fatalf("frame %d: a unit is at %v", g.tick.Frame, at)
			}
		}
	}
}

func TestAnArmyFindsItsWayThroughTheDoors(t *testing.T) {
	for seed, setup := range []Setup{{Walls: 1}, {Walls: 4, Size: 32}, {Walls: 3, Army: 150}, {Walls: 2, Size: 301}} {
		g := newTable(t, 2, uint64(seed), setup)
		var army []int
		for row := range g.Units.Values() {
			if u := &g.Units.Values()[row]; u.Owner == 1 && !u.Kind.IsBuilding() {
				u.Health = 0
			}
		}
		g.run(1)
		goal := g.Players[1].Home.Lerp(g.middle(), fixed.Half)
		require.False(t, g.walls.sees(g.Players[0].Home, goal))
		g.orderMove(0, &Move{Units: g.Units.IDs(), To: goal})
		for row, u := range g.Units.Values() {
			if u.Order == Moving {
				army = append(army, row)
			}
		}
		require.Greater(t, len(army), 6)
		g.runClear(t, 3*g.Size.Int()*Rate/4+15*Rate)
		for _, row := range army {
			assert.Less(t, g.Pos[row].Dist(g.Units.Values()[row].Goal), 4*fixed.One, "%+v", setup)
		}
	}
}

func TestNobodyShootsThroughAWall(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Walls: 1, Army: 1})
	crossing := fixed.Vec2{X: fixed.FromInt(int(g.walls.lines[0])), Y: fixed.FromInt(int(g.walls.lines[0]))}.Add(fixed.Vec2{X: fixed.Half, Y: fixed.Half})
	first, second := g.spawn(0, Tower, crossing), g.spawn(1, Tower, crossing.Add(fixed.Vec2{X: fixed.One, Y: fixed.One}))
	g.Units.Get(first).Order, g.Units.Get(first).Target = Attacking, second
	g.run(3 * Rate)
	towers := [2]*Unit{g.Units.Get(first), g.Units.Get(second)}
	assert.Equal(t, []int16{Tower.Spec().Health, Tower.Spec().Health}, []int16{towers[0].Health, towers[1].Health})
	assert.Zero(t, towers[1].Target)
}

func TestBotsFightToAWinnerBetweenWalls(t *testing.T) {
	for players := 2; players <= 4; players++ {
		g := newTable(t, players, 1, Setup{Walls: players})
		g.playBots(10 * 60 * Rate)
		assert.NotEqualValues(t, Nobody, g.Winner)
		assert.Positive(t, g.Clock, "won by conquest")
	}
}

func TestAWarmStepBetweenWallsDoesNotAllocate(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Walls: 2, Army: 100})
	g.orderMove(0, &Move{Units: g.Units.IDs(), To: g.Players[1].Home, Fight: true})
	g.run(40)
	assert.Zero(t, testing.AllocsPerRun(20, func() { g.run(1) }))
}
