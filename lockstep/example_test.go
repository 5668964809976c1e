package lockstep_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/state"
)

type army struct{ Orders []string }

func (a *army) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		for _, order := range in.Commands {
			a.Orders = append(a.Orders, fmt.Sprintf("frame %d: player %d says %s", t.Frame, p, order))
		}
	}
}

// Without a transport every seat is local. With one, the code is the same.
func Example() {
	var world army
	game, err := state.Game(&world)
	if err != nil {
		log.Fatal(err)
	}
	s, err := lockstep.New(game, lockstep.Config{Match: tandem.Match{Rate: 20, Seats: []tandem.PeerID{0, 1}}})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	now := time.Now()
	for p, order := range []string{"advance", "retreat"} {
		if err := s.Submit(tandem.Player(p), []byte(order)); err != nil {
			log.Fatal(err)
		}
		if err := s.Update(now); err != nil {
			log.Fatal(err)
		}
		now = now.Add(time.Second / 20)
	}
	fmt.Printf("%q\n", world.Orders)
	// Output: ["frame 0: player 0 says advance" "frame 1: player 1 says retreat"]
}
