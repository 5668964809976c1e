package authority_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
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

// Snapshots come every third frame, and a remote player is drawn between them.
func ExampleBuffer() {
	positions := authority.Buffer[float64]{Extrapolate: 2}
	positions.Add(3, 30) // in ClientConfig.OnSnapshot
	positions.Add(6, 60)

	for _, viewed := range []float64{4.5, 7, 20} { // from Client.Viewed
		from, to, fraction := positions.At(viewed)
		fmt.Printf("at frame %v, draw x = %.0f\n", viewed, from+(to-from)*fraction)
	}
	// Output:
	// at frame 4.5, draw x = 45
	// at frame 7, draw x = 70
	// at frame 20, draw x = 80
}

// hunt has a target that moves by one on each frame. A shot is an input that holds
// the shooter's lag.
type hunt struct {
	Target fixed.Num
	Past   authority.History[fixed.Num]
	Seen   fixed.Num // where the last shooter saw the target
}

func (h *hunt) Step(t *tandem.Tick) {
	h.Past.Record(t.Frame, 30, h.Target)
	if shot := t.Inputs[0].Data; len(shot) > 0 {
		from, to, fraction := h.Past.Seen(authority.ReadLag(shot))
		h.Seen = from + (to - from).Mul(fraction)
	}
	h.Target += fixed.One
}

// Step judges a shot by where the target was on the shooter's screen.
func ExampleHistory() {
	var game hunt
	for f := range tandem.Frame(100) {
		game.Step(&tandem.Tick{Frame: f, Inputs: []tandem.Input{{Present: true}}})
	}

	lag := authority.Lag(104) // 6.5 frames, in sixteenths; a client's Input gets it from Client.Lag
	fmt.Println("the target is at", game.Target)
	game.Step(&tandem.Tick{Frame: 100, Inputs: []tandem.Input{{Present: true, Data: lag.Append(nil)}}})
	fmt.Println("the shooter saw it at", game.Seen)
	// Output:
	// the target is at 100
	// the shooter saw it at 93.5
}
