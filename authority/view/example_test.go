package view_test

import (
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/view"
	"github.com/tandem/tandem/state"
)

type Ship struct {
	X, Y, Heading float32
	Alive         bool
}

func (s *Ship) Place() [3]float64 { return [3]float64{float64(s.X), float64(s.Y)} }

type World struct {
	Frames int64
	Ships  []Ship // player p flies Ships[p]
}

func (w *World) Step(*tandem.Tick) {
	w.Frames++
	w.Ships[1].X += 15
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A whole View: each player is shown the ships near its own, rounded.
func Example() {
	world := &World{Ships: []Ship{{Alive: true}, {X: 80.01, Heading: 450.2, Alive: true}}}

	codec := must(state.NewFloatCodec[World]())
	metres := must(view.NewRange[float32, int16](-500, 500, 1.0/64))
	degrees := must(view.NewCircle[float32, uint8](360, 8))
	near := must(view.NewNear(100, 120))
	var shown World
	placed := int64(-1)

	cfg := authority.ServerConfig{View: func(p tandem.Player, dst []byte) []byte {
		if placed != world.Frames {
			placed = world.Frames
			near.Place(len(world.Ships), func(i int) ([3]float64, bool) { return world.Ships[i].Place(), world.Ships[i].Alive })
		}
		var seen []int
		if p >= 0 { // it has a seat
			seen = near.See(p, world.Ships[p].Place())
		}
		shown.Frames, shown.Ships = world.Frames, view.Slots(shown.Ships, world.Ships, seen)
		for _, i := range seen {
			if s := &shown.Ships[i]; i != int(p) { // a player's own ship stays exact, for prediction
				s.X, s.Y, s.Heading = metres.Round(s.X), metres.Round(s.Y), degrees.Round(s.Heading)
			}
		}
		return codec.Append(dst, &shown)
	}}

	// What player 0's client loads, as the other ship flies off.
	var loaded World
	client := must(state.FloatGame(&loaded))
	for range 3 {
		world.Step(nil)
		if err := client.LoadState(cfg.View(0, nil)); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%+v\n", loaded.Ships[1])
	}
	// Output:
	// {X:95.015625 Y:0 Heading:90 Alive:true}
	// {X:110.015625 Y:0 Heading:90 Alive:true}
	// {X:0 Y:0 Heading:0 Alive:false}
}

func ExampleCircle_Lerp() {
	degrees := must(view.NewCircle[float64, uint8](360, 8))
	fmt.Println(degrees.Lerp(350, 30, 0.5))
	// Output: 10
}
