package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

// table plays a game by hand.
type table struct {
	*World
	t     testing.TB
	match tandem.Match
	game  tandem.Game
	tick  tandem.Tick
}

func newTable(t testing.TB, players int, seed uint64, setup Setup) *table {
	g := &table{t: t, match: tandem.Match{Game: Name, Version: Version, Rate: Rate, Seed: seed, Setup: setup.Bytes()}}
	for p := range players {
		g.match.Seats = append(g.match.Seats, tandem.PeerID(p))
		g.tick.Inputs = append(g.tick.Inputs, tandem.Input{Present: true})
	}
	var err error
	g.game, err = New(g.match)
	require.NoError(t, err)
	g.World, _ = tandem.As[*World](g.game)
	return g
}

func (g *table) run(frames int) {
	for range frames {
		g.tick.Emitted = g.tick.Emitted[:0]
		g.game.Step(&g.tick)
		g.tick.Frame++
		for p := range g.tick.Inputs {
			g.tick.Inputs[p].Commands = nil
		}
	}
}

type encoder interface{ Encode() ([]byte, error) }

func (g *table) order(p int, orders ...encoder) {
	for _, order := range orders {
		command, err := order.Encode()
		require.NoError(g.t, err)
		g.tick.Inputs[p].Commands = append(g.tick.Inputs[p].Commands, command)
	}
}

func (g *table) all(owner uint8, kind Kind) (ids []entity.ID) {
	for id, u := range g.Units.All() {
		if u.Owner == owner && u.Kind == kind {
			ids = append(ids, id)
		}
	}
	return ids
}

func (g *table) at(id entity.ID) fixed.Vec2 {
	row, ok := g.Units.Row(id)
	require.True(g.t, ok)
	return g.Pos[row]
}

func TestAGroupWalksToItsGoalAndComesToRest(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Army: 60, Size: 100})
	soldiers := g.all(0, Soldier)
	g.order(0, Move{Units: soldiers, To: g.middle()})
	g.run(30 * Rate)
	for _, id := range soldiers {
		assert.True(t, g.at(id).Within(g.middle(), 8*fixed.One))
		assert.Equal(t, Idle, g.Units.Get(id).Order)
	}
	g.order(0, Move{Units: soldiers}, Stop{Units: soldiers})
	g.run(10 * Rate)
	assert.True(t, g.at(soldiers[0]).Within(g.middle(), 8*fixed.One))
}

func TestBuildingAndTrainingCostGoldAndTime(t *testing.T) {
	g := newTable(t, 2, 1, Setup{})
	site := g.Players[0].Home.Lerp(g.middle(), fixed.Half)
	for _, worker := range g.all(0, Worker) {
		g.order(0, Build{Worker: worker, Kind: Mine, At: site})
	}
	g.run(15 * Rate)
	require.Len(t, g.all(0, Mine), 1, "the second worker finds the site taken")
	assert.Equal(t, site, g.at(g.all(0, Mine)[0]))

	gold, train := g.Players[0].Gold, Train{Building: g.all(0, Base)[0], Kind: Worker}
	g.order(0, train, train, train, train, train, train)
	g.run(3*Rate - 1)
	assert.Len(t, g.all(0, Worker), startingWorkers)
	g.run(17*Rate + 1)
	assert.Len(t, g.all(0, Worker), startingWorkers+MaxQueued)
	assert.Equal(t, gold-MaxQueued*40+20*(8+3), g.Players[0].Gold)
}

func TestRazingTheLastBuildingWins(t *testing.T) {
	g := newTable(t, 2, 1, Setup{Army: 1})
	var army []entity.ID
	for range 20 {
		army = append(army, g.spawn(1, Archer, g.middle()))
	}
	g.order(1, Attack{Units: army, Target: g.all(0, Base)[0]})
	g.run(30 * Rate)
	assert.True(t, g.Over())
	assert.EqualValues(t, 1, g.Winner)
}

func TestForbiddenOrdersChangeNothing(t *testing.T) {
	g, quiet := newTable(t, 2, 1, Setup{}), newTable(t, 2, 1, Setup{})
	soldiers, workers, base, enemy := g.all(0, Soldier), g.all(0, Worker), g.all(0, Base), g.all(1, Base)[0]
	g.order(0, Move{Units: soldiers, To: g.middle()})
	quiet.order(0, Move{Units: soldiers, To: g.middle()})
	g.order(1, Move{Units: soldiers}, Stop{Units: soldiers}, Attack{Units: soldiers, Target: base[0]},
		Build{Worker: workers[0], Kind: Mine}, Train{Building: base[0], Kind: Worker})
	g.order(0, Move{Units: append(base, entity.None, 1<<64-1)}, Attack{Units: soldiers, Target: base[0]},
		Attack{Units: workers, Target: enemy}, Build{Worker: soldiers[0], Kind: Mine}, Build{Worker: workers[0], Kind: Soldier},
		Train{Building: base[0], Kind: Soldier}, Train{Building: base[0], Kind: 200}, Train{Building: workers[0], Kind: Mine})
	g.run(1)
	quiet.run(1)
	assert.Equal(t, quiet.game.AppendState(nil), g.game.AppendState(nil))
}

func TestTheLargestSelectionFitsAndCommandsPrint(t *testing.T) {
	g := newTable(t, 2, 1, Setup{})
	g.order(0, Move{Units: make([]entity.ID, MaxSelection)}, Train{Building: g.all(0, Base)[0], Kind: Worker})
	assert.Equal(t, "train Building=0v1 Kind=worker", g.FormatCommand(g.tick.Inputs[0].Commands[1]))
}
