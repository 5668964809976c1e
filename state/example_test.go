package state_test

import (
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/state"
)

type Race struct {
	Runners [2]struct {
		Distance int32
		Running  bool
	}
	CameraZoom float64 `state:"-"`
}

func (r *Race) Step(t *tandem.Tick) {
	for p, input := range t.Inputs {
		r.Runners[p].Running = len(input.Data) > 0
		if r.Runners[p].Running {
			r.Runners[p].Distance += int32(input.Data[0])
		}
	}
}

func Example() {
	var race Race
	game, err := state.Game(&race)
	if err != nil {
		log.Fatal(err)
	}
	tick := &tandem.Tick{Inputs: []tandem.Input{{}, {Data: []byte{3}}}}
	game.Step(tick)
	saved := game.AppendState(nil)
	game.Step(tick)
	if err := game.LoadState(saved); err != nil {
		log.Fatal(err)
	}
	fmt.Println(race.Runners[1].Distance)

	inspector, _ := tandem.As[tandem.Inspector](game)
	for field := range inspector.Fields(saved, 9) {
		fmt.Println(field.Path, "=", field.Value)
	}
	// Output:
	// 3
	// Runners[1].Distance = 3
	// Runners[1].Running = true
}

func ExampleCodec() {
	type Move struct {
		Units []uint16
		Queue bool
	}
	codec, err := state.NewCodec[Move]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", codec.Append(nil, &Move{Units: []uint16{7, 9}, Queue: true}))
	// Output: 02 00 00 00 07 00 09 00 01
}
