package relay_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/state"
)

type countdown struct{ Left int32 }

func (c *countdown) Step(*tandem.Tick) { c.Left-- }
func (c *countdown) Over() bool        { return c.Left == 0 }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Three players exchange packets with peer 9 only.
func Example() {
	const hub tandem.PeerID = 9
	network := netsim.New(1, netsim.Link{Delay: 20 * time.Millisecond})
	match := tandem.Match{Rate: 20, Seats: []tandem.PeerID{0, 1, 2}}
	server := must(relay.New(relay.Config{Match: match, Transport: network.Endpoint(hub)}))

	var players []*lockstep.Session
	for _, id := range match.Seats {
		cfg := lockstep.Config{Match: match, Transport: network.Endpoint(id), Options: tandem.Options{Relay: new(hub)}}
		players = append(players, must(lockstep.New(must(state.Game(&countdown{100})), cfg)))
	}
	for server.Update(network.Now()) == nil {
		network.Advance(10 * time.Millisecond)
		for _, s := range players {
			_ = s.Update(network.Now())
		}
	}
	fmt.Println(players[0].Confirmed(), players[0].Hash() == players[2].Hash())
	// Output: 100 true
}
