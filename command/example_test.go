package command_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/state"
)

type World struct{ Units []Unit }

type Unit struct {
	Owner int32
	Goal  fixed.Vec2
}

type Move struct {
	Units []uint16
	To    fixed.Vec2
}

var (
	orders = command.NewRegistry[*World]()
	move   = command.Register(orders, 1, "move", (*World).move)
)

func (w *World) move(from tandem.Player, order *Move) {
	for _, id := range order.Units {
		if int(id) < len(w.Units) && tandem.Player(w.Units[id].Owner) == from {
			w.Units[id].Goal = order.To
		}
	}
}

func (w *World) Step(t *tandem.Tick) { orders.Dispatch(w, t) }

func (w *World) FormatCommand(command []byte) string { return orders.Format(command) }

// Player 1 orders three units about, but only one of them is theirs.
func Example() {
	world := &World{Units: []Unit{{Owner: 0}, {Owner: 1}}}
	game, err := state.Game(world)
	if err != nil {
		log.Fatal(err)
	}
	session, err := lockstep.New(game, lockstep.Config{Match: tandem.Match{Rate: 20, Seats: []tandem.PeerID{0, 0}}})
	if err != nil {
		log.Fatal(err)
	}
	order := Move{Units: []uint16{0, 1, 99}, To: fixed.Vec2{X: 3 * fixed.One}}
	if err := move.Submit(session, 1, order); err != nil {
		log.Fatal(err)
	}
	for now := time.Unix(0, 0); session.Frame() < 10; now = now.Add(50 * time.Millisecond) {
		if err := session.Update(now); err != nil {
			log.Fatal(err)
		}
	}
	encoded, _ := move.Encode(order)
	fmt.Println(world.FormatCommand(encoded))
	fmt.Println(world.Units[0].Goal.X, world.Units[1].Goal.X)
	// Output:
	// move Units=[0 1 99] To.X=3 To.Y=0
	// 0 3
}
