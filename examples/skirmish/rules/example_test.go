package rules_test

import (
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/skirmish/rules"
)

// A bot plays against a seat that gives no orders.
func Example() {
	game, err := rules.New(tandem.Match{Seed: 1, Seats: []tandem.PeerID{0, 1}, Setup: rules.Setup{Army: 10}.Bytes()})
	if err != nil {
		log.Fatal(err)
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1, 1)
	for frame := tandem.Frame(0); !world.Over(); frame++ {
		game.Step(&tandem.Tick{Frame: frame, Inputs: []tandem.Input{
			{Present: true},
			{Present: true, Commands: bot.Commands(world)},
		}})
	}
	fmt.Println("winner:", world.Winner, "by conquest:", world.Players[0].Defeated())
	// Output: winner: 1 by conquest: true
}
