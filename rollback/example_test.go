package rollback_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

type race struct{ Steps [2]int32 }

func (r *race) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		r.Steps[p] += int32(len(in.Data))
	}
}

func (r *race) Over() bool { return max(r.Steps[0], r.Steps[1]) >= 100 }

// Two peers race over a simulated link with a round trip of 100 ms and 10% loss.
func Example() {
	network := netsim.New(1, netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.1})
	match := tandem.Match{Game: "race", Rate: 60, Seats: []tandem.PeerID{0, 1}}
	tap := func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
		if f%tandem.Frame(2+p) == 0 {
			return append(dst, 1)
		}
		return dst
	}

	var worlds [2]race
	var sessions [2]*rollback.Session
	for i := range sessions {
		game, err := state.Game(&worlds[i])
		if err != nil {
			log.Fatal(err)
		}
		sessions[i], err = rollback.New(game, rollback.Config{Match: match, Transport: network.Endpoint(tandem.PeerID(i)), Input: tap})
		if err != nil {
			log.Fatal(err)
		}
	}
	var errs [2]error
	for errs[0] == nil || errs[1] == nil {
		network.Advance(time.Second / 60)
		for i, s := range sessions {
			errs[i] = s.Update(network.Now())
		}
	}
	fmt.Println(worlds, errs[0])
	// Output: [{[100 67]} {[100 67]}] the session has ended
}
