package rules_test

import (
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
)

// A bot fights a player who does nothing.
func Example() {
	game, err := rules.New(tandem.Match{Seed: 1, Seats: []tandem.PeerID{0, 1}})
	if err != nil {
		log.Fatal(err)
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1, 1)
	for frame := tandem.Frame(0); !world.Over(); frame++ {
		game.Step(&tandem.Tick{Frame: frame, Inputs: []tandem.Input{
			{Present: true},
			{Present: true, Data: bot.Buttons(world).Append(nil)},
		}})
	}
	fmt.Printf("player %d wins in %d rounds\n", world.Winner, world.Round)
	// Output: player 1 wins in 2 rounds
}
