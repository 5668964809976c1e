package rules_test

import (
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
)

// A bot hunts a player who does nothing.
func Example() {
	game, err := rules.New(tandem.Match{Seed: 1, Seats: []tandem.PeerID{0, 1}})
	if err != nil {
		log.Fatal(err)
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1)
	for frame := tandem.Frame(0); world.Fighters[0].Deaths == 0; frame++ {
		game.Step(&tandem.Tick{Frame: frame, Inputs: []tandem.Input{
			{Present: true},
			{Present: true, Data: bot.Controls(world.Fighters, 1).Append(nil)},
		}})
	}
	fmt.Println(world.Fighters[0].Kills, "to", world.Fighters[1].Kills)
	// Output: 0 to 1
}
