package netsim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem/netsim"
)

func Example() {
	network := netsim.New(1, netsim.Link{Delay: 50 * time.Millisecond})
	start := network.Now()
	if err := network.Endpoint(0).Send(1, []byte("hello")); err != nil {
		log.Fatal(err)
	}
	for frame := range 5 {
		if packet, ok := network.Endpoint(1).Recv(); ok {
			fmt.Printf("frame %d: %s from peer %d after %v\n", frame, packet.Data, packet.From, packet.At.Sub(start))
		}
		network.Advance(20 * time.Millisecond)
	}
	// Output: frame 3: hello from peer 0 after 50ms
}
