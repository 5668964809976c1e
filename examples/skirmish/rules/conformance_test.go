package rules

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
)

func TestConformance(t *testing.T) {
	// A small map and a short clock bring fights and the match's end within reach.
	for _, walls := range []string{"walls=0", "walls=2"} {
		t.Run(walls, func(t *testing.T) {
			match := tandem.Match{Game: Name, Version: Version, Seed: 1, Rate: Rate, Seats: []tandem.PeerID{0, 1}, Setup: []byte("army=3 size=32 seconds=9 " + walls)}
			conformance.CheckGame(t, conformance.GameConfig{
				Match: match, New: New, Frames: 200,
				Command: rapid.OneOf(rapid.SampledFrom(botCommands(t, match)), rapid.SliceOf(rapid.Byte())),
			})
		})
	}
}

// botCommands collects what bots submit in match, since random bytes hardly ever
// name a live unit. Bots are slow to attack, so the first command is a charge.
func botCommands(t *testing.T, match tandem.Match) [][]byte {
	game, err := New(match)
	require.NoError(t, err)
	world, _ := tandem.As[*World](game)
	charge, err := Move{Units: world.Units.IDs(), To: world.middle(), Fight: true}.Encode()
	require.NoError(t, err)

	commands, bots := [][]byte{charge}, []*Bot{NewBot(0, 1), NewBot(1, 2)}
	for tick := (tandem.Tick{Inputs: make([]tandem.Input, len(bots))}); !world.Over(); tick.Frame++ {
		for p, bot := range bots {
			tick.Inputs[p] = tandem.Input{Present: true, Commands: bot.Commands(world)}
			commands = append(commands, tick.Inputs[p].Commands...)
		}
		game.Step(&tick)
	}
	return commands
}
