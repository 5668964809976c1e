package conformance_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/netsim"
)

func ExampleCheckGame() {
	t := &bystander{} // in a test, its own *testing.T
	conformance.CheckGame(t, conformance.GameConfig{
		Match: tandem.Match{Game: "race", Version: "1", Rate: 60, Seats: []tandem.PeerID{0, 1}},
		New:   newRace,
		Input: rapid.SliceOfN(rapid.Byte(), 2, 2), // optional
	})
	fmt.Println("failed:", t.Failed())
	// Output: failed: false
}

func ExampleCheckTransport() {
	_ = func(t *testing.T) { // TestConformance, in the transport's own package
		conformance.CheckTransport(t, func(*testing.T) conformance.Mesh {
			network := netsim.New(1, netsim.Link{Loss: 0.2})
			return conformance.Mesh{
				Transports: []tandem.Transport{network.Endpoint(0), network.Endpoint(1), network.Endpoint(2)},
				Clock:      network, // a real transport leaves this out
			}
		})
	}
}
