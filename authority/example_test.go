package authority_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/state"
)

// race is won by holding a button for 100 frames.
type race struct{ Distance [2]int32 }

func (r *race) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		r.Distance[p] += int32(len(in.Data))
	}
}

func (r *race) Over() bool { return max(r.Distance[0], r.Distance[1]) >= 100 }

func Example() {
	network := netsim.New(1, netsim.Link{Delay: 75 * time.Millisecond, Loss: 0.05})
	game, err := state.Game(&race{})
	if err != nil {
		log.Fatal(err)
	}
	server, err := authority.NewServer(game, authority.ServerConfig{
		Match:     tandem.Match{Game: "race", Version: "1", Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}},
		Transport: network.Endpoint(0),
	})
	if err != nil {
		log.Fatal(err)
	}

	var predicted race
	client, err := authority.NewClient(func(tandem.Match) (tandem.Game, error) { return state.Game(&predicted) }, authority.ClientConfig{
		Match:     tandem.Match{Game: "race", Version: "1"},
		Transport: network.Endpoint(1),
		Input:     func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) },
	})
	if err != nil {
		log.Fatal(err)
	}

	for range 10 * 60 { // at most ten seconds
		network.Advance(time.Second / 60)
		_ = server.Update(network.Now()) // in a process of its own
		if err = client.Update(network.Now()); err != nil {
			break
		}
	}
	fmt.Println(predicted.Distance, err)
	// Output: [100 0] the session has ended
}
